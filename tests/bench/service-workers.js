// Throughput of one and of two worker processes on PostgreSQL. It needs two cores that are otherwise idle.
import { startDaemon, startWorker } from "../api/support/daemon.js";
import { longMission } from "../api/support/jobs.js";
import { startPostgres } from "../api/support/postgres.js";
import { runJobs } from "./support/load.js";
import { quantile, row, section } from "./support/table.js";

const JOBS = 16;

section("Service: several machines");
const { url } = startPostgres({ durable: true });
const front = await startDaemon({ store: ["--database", url], args: ["--workers", "0"] });
const request = longMission(600, { options: { generations: 100 } });
request.map = (await front.addMap(request.map)).id;
const jobsPerSecond = () => runJobs(front, JOBS, 4, () => request);

const first = await startWorker(url, ["--workers", "1"]);
const [alone, together] = [[], []];
for (let round = 0; round < 3; round++) {
  alone.push(await jobsPerSecond());
  const second = await startWorker(url, ["--workers", "1"]);
  together.push(await jobsPerSecond());
  await second.stop();
}
const peer = { name: "one process", value: quantile(alone, 0.5), moreIsBetter: true };
row("terrain missions, two worker processes of one thread each", quantile(together, 0.5), "/s", peer);
await Promise.all([first.stop(), front.stop()]);
