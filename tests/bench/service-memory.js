// The daemon's memory over 100,000 jobs.
import { startDaemon } from "../api/support/daemon.js";
import { metric, room, smallMission } from "../api/support/jobs.js";
import { runJobs } from "./support/load.js";
import { row, section } from "./support/table.js";

section("Service: memory");
const daemon = await startDaemon();
const { id: map } = await daemon.addMap(room);
let total = 0;
for (const count of [10_000, 40_000, 50_000]) {
  await runJobs(daemon, count, 32, (number) => smallMission({ map, name: `Round ${total + number}` }));
  total += count;
  row(`resident after ${total} jobs`, (await metric(daemon, "process_resident_memory_bytes")) / 2 ** 20, "MB");
}
await daemon.stop();
