// The daemon's memory with 900 clients that do not read.
import { startDaemon } from "../api/support/daemon.js";
import { stalledLoads, statusMegabytes } from "../api/support/stalled-clients.js";
import { row, section } from "./support/table.js";

section("Service: peak memory with 900 clients that do not read, and --memory 200");
for (const [name, { args = [], run }] of Object.entries(stalledLoads)) {
  const daemon = await startDaemon({ args: ["--memory", "200", ...args] });
  const sockets = await run(daemon, 900);
  row(name, statusMegabytes(daemon, "VmHWM"), "MB");
  for (const socket of sockets) socket.destroy();
  await daemon.stop();
}
