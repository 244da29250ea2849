// Kills a daemon under load again and again, and then accounts for every job.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startDaemon, temporaryFolder } from "./daemon.js";
import { allJobs, metric, smallMission, submit, until } from "./jobs.js";

const CLIENTS = 8;

/** A client that gets no answer sends the same request, with the same key, after the restart. */
export async function killRounds(rounds, longestRoundMs) {
  const options = { data: temporaryFolder(), args: ["--lease", "1", "--log-level", "error"] };
  const acknowledged = new Map();
  const unanswered = [];
  let sent = 0;
  const send = async (daemon, name) =>
    acknowledged.set(name, (await submit(daemon, smallMission({ name }), { "Idempotency-Key": name })).id);

  async function client(daemon) {
    for (;;) {
      const name = unanswered.pop() ?? `job ${sent++}`;
      try {
        await send(daemon, name);
      } catch (error) {
        if (error instanceof assert.AssertionError) throw error;
        return name;
      }
    }
  }

  for (let round = 0; round < rounds; round++) {
    const daemon = await startDaemon(options);
    const clients = Promise.all(Array.from({ length: CLIENTS }, () => client(daemon)));
    // Most rounds wait until jobs flow, so that a slow machine is killed under load too.
    const before = acknowledged.size;
    if (round % 4) await until(() => acknowledged.size > before + CLIENTS);
    await sleep(((round * 0.618034 + 0.5) % 1) * longestRoundMs);
    await daemon.stop("SIGKILL");
    unanswered.push(...(await clients));
  }

  const daemon = await startDaemon(options);
  for (const name of unanswered) await send(daemon, name);
  await until(async () => !(await metric(daemon, "sortie_jobs_running")) && !(await metric(daemon, "sortie_jobs_waiting")));
  for (const job of await allJobs(daemon, "status=running")) await daemon.wait(job);
  const jobs = await allJobs(daemon);
  assert.equal(jobs.length, sent, "each request made exactly one job");
  for (const job of jobs) assert.deepEqual([job.id, job.status], [acknowledged.get(job.name), "successful"]);
  await daemon.stop();
  return { data: options.data, jobs: sent };
}
