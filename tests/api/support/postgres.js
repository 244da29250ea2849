// A PostgreSQL server of the tests' own. It listens only on a socket in a temporary folder.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chownSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const INSTALLED = "/usr/lib/postgresql";

function program(name) {
  const newest = Math.max(...readdirSync(INSTALLED).map(Number));
  return join(INSTALLED, String(newest), "bin", name);
}

/** PostgreSQL refuses to run as root. */
function owner() {
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {};
}

/** Returns {url, stop(mode), start(), remove()}. Unless it is durable, it skips fsync, which tests do not need. */
export function startPostgres({ durable = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "sortie-postgres-"));
  const user = owner();
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const run = (name, ...args) => execFileSync(program(name), args, { ...user, cwd: folder, stdio: "pipe" });
  const settings = `-k ${folder} -c listen_addresses= -c max_connections=200 -c fsync=${durable}`;
  let isRunning = false;
  const server = {
    url: `postgresql://sortie@/postgres?host=${folder}`,
    start() {
      run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", settings);
      isRunning = true;
    },
    stop(mode = "immediate") {
      if (isRunning) run("pg_ctl", "stop", "--wait", "-D", "data", "-m", mode);
      isRunning = false;
    },
    remove() {
      server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  process.on("exit", server.remove);
  run("initdb", "-D", "data", "-U", "sortie", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync");
  server.start();
  return server;
}

/** The rows as text, one a line. */
export const psql = (url, statement) =>
  execFileSync(program("psql"), ["-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement, url], { encoding: "utf8" }).trim();

const created = new Set();

/** The URL of the database that stands for a key. It is made when the key is first seen. */
export function databaseFor(serverUrl, key) {
  const name = `test_${createHash("sha1").update(key).digest("hex")}`;
  const url = serverUrl.replace("/postgres?", `/${name}?`);
  if (!created.has(url)) psql(serverUrl, `CREATE DATABASE ${name}`);
  created.add(url);
  return url;
}
