// Starts the real daemon on loopback, in a data folder of its own, and talks to it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";

export const binary = process.env.SORTIE ?? "build/sortie";
export const realData = process.env.SORTIE_TEST_DATA || null;
/** Test options that report a skip where the folder of real data is absent. */
export const needsRealData = { skip: realData ? false : "no folder of real data" };

export async function startDaemon({ args = [], data, env = {} } = {}) {
  const folder = data ?? mkdtempSync(join(tmpdir(), "sortie-"));
  const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0", "--data", folder, ...args], {
    env: { ...process.env, ...env },
  });
  const daemon = { child, data: folder, log: "", url: "" };
  const closed = once(child, "close");
  child.stderr.on("data", (text) => (daemon.log += text));
  for await (const line of createInterface(child.stdout)) {
    daemon.url = line.match(/^listening on (\S+)/)?.[1];
    if (daemon.url) break;
  }
  if (!daemon.url) {
    await closed;
    throw new Error(`the daemon did not start: ${daemon.log}`);
  }

  /** Returns {status, headers, body}: JSON parsed, anything else as a Buffer. */
  daemon.call = async (method, path, body, headers = {}) => {
    const raw = body instanceof Uint8Array;
    const type = body === undefined ? {} : { "Content-Type": raw ? "application/octet-stream" : "application/json" };
    const response = await fetch(daemon.url + path, {
      method,
      headers: { ...type, ...headers },
      body: raw || typeof body === "string" ? body : JSON.stringify(body),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = /^application\/(problem\+)?json/.test(response.headers.get("content-type"));
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(bytes) : bytes };
  };

  /** Adds a file by its path, or an inline map, and returns the map. */
  daemon.addMap = async (source, options = {}) => {
    const isFile = typeof source === "string";
    const query = new URLSearchParams({ ...(isFile && { filename: basename(source) }), ...options });
    const { status, body } = await daemon.call("POST", `/v1/maps?${query}`, isFile ? readFileSync(source) : source);
    if (status >= 400) throw new Error(`the map was refused: ${JSON.stringify(body)}`);
    return body;
  };

  daemon.wait = async (job) => {
    while (job.status === "accepted" || job.status === "running")
      job = (await daemon.call("GET", `/v1/jobs/${job.id}`, undefined, { Prefer: "wait=30" })).body;
    return job;
  };

  /** Returns the finished job. A refused request looks like a job with the status "refused". */
  daemon.run = async (request) => {
    const { status, body } = await daemon.call("POST", "/v1/jobs", request, { Prefer: "wait=30" });
    return status >= 400 ? { status: "refused", error: body } : daemon.wait(body);
  };

  daemon.stop = async (signal = "SIGTERM") => {
    child.kill(signal);
    const [code] = await closed;
    if (!data) rmSync(folder, { recursive: true, force: true });
    if (signal === "SIGTERM" && code !== 0) throw new Error(`the daemon ended with ${code}: ${daemon.log}`);
  };
  return daemon;
}
