// The cost of the service around a plan: small missions end to end, and reads while every worker is busy.
import { availableParallelism } from "node:os";
import { sortie, startDaemon, temporaryFolder } from "../api/support/daemon.js";
import { longMission, room, smallMission, submit, untilStatus } from "../api/support/jobs.js";
import { sqlite } from "../api/support/sqlite.js";
import { openClient, requestBytes, runJobs } from "./support/load.js";
import { quantile, row, section, timed } from "./support/table.js";

const ROUNDS = 3;
const median = (values) => quantile(values, 0.5);

/** Rows of a request's size, each in a transaction of its own, as durable as Sortie's. */
function bareInsertsPerSecond(count = 4000) {
  const folder = temporaryFolder();
  sqlite(folder, "PRAGMA journal_mode = WAL; CREATE TABLE job (id INTEGER PRIMARY KEY, request TEXT)");
  const insert = `INSERT INTO job (request) VALUES ('${JSON.stringify(smallMission())}');\n`;
  const began = performance.now();
  sqlite(folder, `PRAGMA synchronous = FULL;\n${insert.repeat(count)}`);
  return (1000 * count) / (performance.now() - began);
}

section("Service");
const daemon = await startDaemon();
const { id: map } = await daemon.addMap(room);
const varied = (number) => smallMission({ map, goal: { voxel: [18, number % 20, number % 10] } });
const loads = [
  ["small missions planned and stored, 32 clients", 6000, 32, varied],
  ["  each with a name to index", 6000, 32, (number) => ({ ...varied(number), name: `Inspection round ${number}` })],
  ["  one client, one at a time", 1000, 1, varied],
];
const bare = [];
const rates = loads.map(() => []);
await runJobs(daemon, 1000, 32, varied);
for (let round = 0; round < ROUNDS; round++) {
  bare.push(bareInsertsPerSecond());
  for (const [i, [, ...load]] of loads.entries()) rates[i].push(await runJobs(daemon, ...load));
}
const peer = { name: "bare durable inserts", value: median(bare), moreIsBetter: true };
for (const [i, [what]] of loads.entries()) row(what, median(rates[i]), "/s", peer);

const small = await daemon.run(varied(0));
const waypoints = Array.from({ length: 24_000 }, (_, i) => ({ x: 1 + (i % 7) / 7, y: 1 + (i % 11) / 11, z: 1 + i / 3333 }));
const large = await daemon.run({ kind: "check", map, waypoints, limits: { max_waypoints: null } });
const occupy = async () => {
  const job = await submit(daemon, longMission(600));
  await untilStatus(daemon, job, "running");
  return job;
};
let busy;
for (let i = 0; i < availableParallelism(); i++) busy = await occupy();
const client = await openClient(daemon);
for (const [job, count] of [[small, 5000], [large, 200]]) {
  const read = requestBytes("GET", `/v1/jobs/${job.id}`);
  const times = [];
  while (times.length < count) times.push(await timed(() => client.ask(read), 1));
  row(`reading a job of ${Math.round(JSON.stringify(job).length / 1000)} kB, all workers busy: median`, median(times), "ms");
  row("  99th percentile", quantile(times, 0.99), "ms");
}
client.close();

const freed = [];
while (freed.length < 10) {
  const next = await submit(daemon, varied(0));
  freed.push(await timed(() => Promise.all([daemon.call("POST", `/v1/jobs/${busy.id}/cancel`), daemon.wait(next)]), 1));
  busy = await occupy();
}
row("from a cancel to the next small mission's result, worst of 10", Math.max(...freed), "ms");
await daemon.stop();

const input = JSON.stringify(smallMission());
row("`sortie run` of a small mission, start to exit", await timed(() => sortie(["run", "-"], { input }), 11), "ms");
