// Requests and small helpers for the tests and benchmarks of the service itself.
import assert from "node:assert/strict";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export const room = { kind: "voxels", size: [20, 20, 10], boxes: [[10, 0, 0, 10, 14, 9]] };

/** Plans in microseconds. */
export const smallMission = (more = {}) => ({
  map: room,
  start: { voxel: [1, 1, 1] },
  goal: { voxel: [18, 1, 8] },
  ...more,
});

const hills = {
  kind: "terrain",
  resolution: 100,
  origin: [0, 0],
  heights: Array.from({ length: 40 }, (_, y) => Array.from({ length: 40 }, (_, x) => 100 + ((x * y) % 7) * 5)),
};

/** Keeps one worker busy for this long and then succeeds, with progress and events on the way. */
export const longMission = (seconds, more = {}) => ({
  map: hills,
  start: { x: 100, y: 100, agl: 80 },
  goal: { x: 3800, y: 3700, agl: 80 },
  radars: [{ position: { x: 2000, y: 2000, agl: 10 }, inner_radius: 300, outer_radius: 1500 }],
  time_limit: seconds,
  options: { generations: 1_000_000 },
  ...more,
});

export async function submit(daemon, request, headers) {
  const { status, body } = await daemon.call("POST", "/v1/jobs", request, headers);
  assert.equal(status, 201, JSON.stringify(body));
  return body;
}

export const read = async (daemon, job) => (await daemon.call("GET", `/v1/jobs/${job.id}`)).body;

/** Polls until the condition gives something, and returns that. */
export async function until(condition, seconds = 60) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(10)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`never happened: ${condition}`);
}

export const untilStatus = (daemon, job, status) => until(async () => (await read(daemon, job)).status === status);

/** Every job's summary, page by page. */
export async function allJobs(daemon, query = "", limit = 500) {
  const jobs = [];
  for (let cursor = ""; cursor !== null; ) {
    const { body } = await daemon.call("GET", `/v1/jobs?limit=${limit}&cursor=${cursor}&${query}`);
    jobs.push(...body.jobs);
    cursor = body.next;
  }
  return jobs;
}

export function assertProblem({ status, headers, body }, expectedStatus, code) {
  assert.deepEqual([status, body.code], [expectedStatus, code], JSON.stringify(body));
  assert.equal(headers.get("content-type"), "application/problem+json");
  assert.ok(body.detail);
}

/** Sends bytes as they are. `answer` is all that the daemon sends until it closes the connection. */
export function rawRequest(daemon, text) {
  const socket = connect(new URL(daemon.url).port, "127.0.0.1");
  let received = "";
  socket.on("data", (data) => (received += data)).on("error", () => {});
  socket.write(text);
  return { socket, answer: new Promise((resolve) => socket.on("close", () => resolve(received))) };
}

export async function metric(daemon, name) {
  const lines = String((await daemon.call("GET", "/metrics")).body).split("\n");
  return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
}
