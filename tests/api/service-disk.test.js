// SQLite's folder on a disk that is really full, and the files that killed processes leave behind.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, statSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, sortie, startDaemon, temporaryFolder } from "./support/daemon.js";
import { allJobs, assertProblem, longMission, rawRequest, read, smallMission } from "./support/jobs.js";
import { submit, until, untilStatus } from "./support/jobs.js";
import { sqlite } from "./support/sqlite.js";

const unshare = ["--map-root-user", "--mount"];
const canMount = spawnSync("unshare", [...unshare, "mount", "-t", "tmpfs", "tmpfs", temporaryFolder()]).status === 0;
const needsMount = { skip: canMount ? false : "this user cannot mount a file system" };

/** A file system that only processes started `through` its namespace see at `data`. Others use `outside`. */
async function smallDisk(context, megabytes) {
  const data = temporaryFolder();
  const script = `mount -t tmpfs -o size=${megabytes}m tmpfs "$0" && echo mounted && exec cat`;
  const owner = spawn("unshare", [...unshare, "sh", "-c", script, data]);
  context.after(() => owner.kill());
  await once(owner.stdout, "data");
  const outside = `/proc/${owner.pid}/root${data}`;
  const through = ["nsenter", "--target", String(owner.pid), "--user", "--mount", "--preserve-credentials", `--wd=${process.cwd()}`];
  const fill = () => assert.throws(() => writeFileSync(join(outside, "filler"), Buffer.alloc(megabytes << 20), { flag: "a" }), /ENOSPC/);
  return { data, outside, through, fill, freeBytes: () => statfsSync(outside).bavail * statfsSync(outside).bsize };
}

/** Heights that do not compress, in a body that is small enough to need no file. */
function noisyMission(more) {
  const heights = Array.from({ length: 100 }, () => Array.from(randomBytes(100), (byte) => 100 + byte / 64));
  const [start, goal] = [100, 900].map((at) => ({ x: at, y: at, agl: 80 }));
  return { kind: "check", map: { kind: "terrain", resolution: 10, origin: [0, 0], heights }, waypoints: [start, goal], ...more };
}

async function fillWithJobs(daemon) {
  for (let count = 0; count < 2000; count++) {
    const answer = await daemon.call("POST", "/v1/jobs", noisyMission({ name: randomBytes(20).toString("hex") }));
    if (answer.status !== 201) return assertProblem(answer, 507, "storage_full");
  }
  assert.fail("the disk never filled");
}

async function deleteChecks(daemon, most = Infinity) {
  for (const { id, map } of (await allJobs(daemon, "kind=check")).slice(0, most))
    for (const path of [`/v1/jobs/${id}`, `/v1/maps/${map}`]) assert.equal((await daemon.call("DELETE", path)).status, 204);
}

/** Fills the store while a job runs, and then holds the next daemon to starting, deleting and going on. */
async function assertRecovers(options, signal, afterStop = () => {}) {
  const first = await startDaemon(options);
  const running = await submit(first, longMission(600));
  await untilStatus(first, running, "running");
  await fillWithJobs(first);
  await first.stop(signal);
  afterStop();
  const daemon = await startDaemon(options);
  for (let round = 0; round < 10; round++) {
    await deleteChecks(daemon, 1);
    await fillWithJobs(daemon);
  }
  await deleteChecks(daemon);
  assert.equal((await daemon.run(smallMission())).status, "successful");
  await until(() => daemon.log.includes(`"job_started","job":"${running.id}"`));
  assert.equal((await read(daemon, running)).error, null);
  return daemon;
}

const args = ["--workers", "2", "--log-level", "debug"];

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`after ${signal} on a full disk, the daemon starts and deleting gives space back`, needsMount, async (context) => {
    const disk = await smallDisk(context, 6);
    const daemon = await assertRecovers({ data: disk.data, through: disk.through, args }, signal, disk.fill);
    assert.ok(disk.freeBytes() > 1 << 20, `${disk.freeBytes()} bytes are free`);
    const backup = temporaryFolder();
    disk.fill();
    await daemon.stop();
    disk.fill();
    assert.equal(sortie(["backup", join(backup, "sortie.db"), "--data", disk.data], disk).status, 0);
    assert.equal(sqlite(backup, "PRAGMA integrity_check"), "ok");
  });
}

test("a file that cannot shrink, as older versions made it, uses its deleted pages again", needsMount, async (context) => {
  const old = await startDaemon();
  await old.stop();
  assert.equal(sqlite(old.data, "PRAGMA auto_vacuum = NONE; VACUUM; PRAGMA auto_vacuum"), "0");
  const disk = await smallDisk(context, 6);
  copyFileSync(join(old.data, "sortie.db"), join(disk.outside, "sortie.db"));
  await (await assertRecovers({ data: disk.data, through: disk.through, args }, "SIGKILL", disk.fill)).stop();
  const backup = temporaryFolder();
  assert.equal(sortie(["backup", join(backup, "sortie.db"), "--data", old.data]).status, 0);
  assert.equal(sqlite(backup, "PRAGMA auto_vacuum"), "2");
});

test("at a limit on file size, the daemon starts and deleting makes room", async () => {
  const options = { data: temporaryFolder(), through: ["prlimit", "--fsize=3000000"], args };
  await (await assertRecovers(options, "SIGKILL")).stop();
  assert.equal(sqlite(options.data, "PRAGMA integrity_check"), "ok");
});

test("a daemon that cannot requeue a job at its start serves, and requeues it when it can", async () => {
  const first = await startDaemon();
  const running = await submit(first, longMission(600));
  await untilStatus(first, running, "running");
  await first.stop("SIGKILL");
  const through = ["prlimit", "--fsize=32768:unlimited"];
  const daemon = await startDaemon({ data: first.data, through, args: [...args, "--demo"] });
  await until(() => daemon.log.includes("store_fails"));
  assert.equal((await read(daemon, running)).status, "running");
  spawnSync("prlimit", ["--pid", String(daemon.child.pid), "--fsize=unlimited"]);
  assert.equal((await daemon.run(smallMission())).status, "successful");
  await until(() => daemon.log.includes(`"job_started","job":"${running.id}"`));
  await daemon.stop();
});

test("a backup removes the partial files of killed backups, and no others", async (context) => {
  const daemon = await startDaemon();
  await daemon.stop();
  sqlite(daemon.data, "CREATE TABLE ballast AS SELECT zeroblob(1000000) FROM generate_series(1, 100)");
  const folder = temporaryFolder();
  const command = (name) => ["backup", join(folder, name), "--data", daemon.data];
  async function pausedBackup(name) {
    const child = spawn(binary, command(name));
    context.after(() => child.kill("SIGKILL"));
    const isPartial = (file) => file.startsWith(`${name}.partial`) && statSync(join(folder, file)).size;
    for (const deadline = Date.now() + 60_000; !readdirSync(folder).some(isPartial); ) assert.ok(Date.now() < deadline);
    child.kill("SIGSTOP");
    return child;
  }
  const killed = await pausedBackup("monday.db");
  const slow = await pausedBackup("tuesday.db");
  killed.kill("SIGKILL");
  await once(killed, "close");
  writeFileSync(join(folder, "notes.partial-abcdef"), "Somebody else's.");
  assert.equal(sortie(command("wednesday.db")).status, 0);
  slow.kill("SIGCONT");
  assert.deepEqual(await once(slow, "close"), [0, null]);
  assert.deepEqual(readdirSync(folder).sort(), ["notes.partial-abcdef", "tuesday.db", "wednesday.db"]);
});

test("the next daemon removes the upload that a killed one was receiving", async () => {
  const first = await startDaemon();
  const head = "POST /v1/maps HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999\r\n\r\n";
  rawRequest(first, head + " ".repeat(500_000));
  const upload = await until(() => readdirSync(first.data).find((name) => name.includes("upload")));
  await first.stop("SIGKILL");
  const daemon = await startDaemon({ data: first.data });
  assert.ok(!existsSync(join(first.data, upload)));
  await daemon.stop();
});
