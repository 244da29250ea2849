// Loads of clients that send a request and never read its answer.
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { longMission, metric, smallMission, submit, until, untilStatus } from "./jobs.js";

export const statusMegabytes = ({ child }, name) =>
  readFileSync(`/proc/${child.pid}/status`, "utf8").match(`${name}:\\s*(\\d+)`)[1] / 1024;

/** Resolves once the request is sent. */
export function stalledClient(daemon, line, body = "", wait = 600) {
  const socket = connect(new URL(daemon.url).port, "127.0.0.1").pause().on("error", () => {});
  const headers = `Host: localhost\r\nPrefer: wait=${wait}\r\nContent-Type: application/json\r\nContent-Length: ${body.length}`;
  return new Promise((resolve) => socket.write(`${line} HTTP/1.1\r\n${headers}\r\n\r\n${body}`, () => resolve(socket)));
}

/** A check whose request has about 20 bytes for each waypoint. */
export const longCheck = (waypoints) => ({
  kind: "check",
  map: smallMission().map,
  waypoints: Array.from({ length: waypoints }, (_, i) => ({ x: 1.5 + (i % 1000) / 1000, y: 1.5, z: 1.5 })),
});

async function stall(daemon, count, line, body) {
  const sockets = [];
  while (sockets.length < count) sockets.push(await stalledClient(daemon, line, body));
  return sockets;
}

const answered = (method, route, status) => `sortie_http_requests_total{method="${method}",route="${route}",status="${status}"}`;
const untilFollowers = (daemon, count) => until(async () => (await metric(daemon, "sortie_http_followers")) === count);

/** Each has the daemon's options, and a function that makes the clients and returns their sockets. */
export const stalledLoads = {
  "streams of one job's fronts": {
    async run(daemon, count) {
      const job = await submit(daemon, longMission(600));
      await untilStatus(daemon, job, "running");
      const sockets = await stall(daemon, count, `GET /v1/jobs/${job.id}/events`);
      let fronts = 0;
      for await (const { name } of daemon.events(job.id)) if (name === "front" && ++fronts === 12) break;
      return sockets;
    },
  },
  "waits for one large job": {
    args: ["--workers", "0"],
    async run(daemon, count) {
      const job = await submit(daemon, longCheck(25_000));
      const sockets = await stall(daemon, count, `GET /v1/jobs/${job.id}`);
      await untilFollowers(daemon, count);
      await daemon.call("POST", `/v1/jobs/${job.id}/cancel`);
      await untilFollowers(daemon, 0);
      return sockets;
    },
  },
  "waits for a large job each": {
    args: ["--workers", "0"],
    async run(daemon, count) {
      const sockets = await stall(daemon, count, "POST /v1/jobs", JSON.stringify(longCheck(8000)));
      const refused = async () => (await metric(daemon, answered("POST", "/v1/jobs", "4xx"))) || 0;
      await until(async () => (await metric(daemon, "sortie_jobs_waiting")) + (await refused()) === count);
      return sockets;
    },
  },
  "answers that all differ, to reads and to changes": {
    args: ["--workers", "0"],
    async run(daemon, count) {
      const { id } = await submit(daemon, longCheck(25_000));
      const sockets = [];
      while (sockets.length < count) {
        sockets.push(await stalledClient(daemon, `PATCH /v1/jobs/${id}`, `{"name": "${sockets.length}"}`));
        sockets.push(await stalledClient(daemon, `GET /v1/jobs/${id}`, "", 0));
      }
      await until(async () => (await metric(daemon, answered("PATCH", "/v1/jobs/{id}", "2xx"))) === count / 2);
      return sockets;
    },
  },
};
