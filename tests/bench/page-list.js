// The page's list of missions, when 100,000 are stored.
import { startDaemon } from "../api/support/daemon.js";
import { room, smallMission } from "../api/support/jobs.js";
import { firstSight } from "./support/first-sight.js";
import { runJobs } from "./support/load.js";
import { row, section } from "./support/table.js";

const MISSIONS = 100000;

async function search(page) {
  const began = performance.now();
  await page.getByLabel("Search by name").fill("patrol 12345");
  await page.getByRole("link", { name: "Patrol 12345" }).waitFor();
  row("search, with its pause of 0.2 s after typing", (performance.now() - began) / 1000, "s");
}

const daemon = await startDaemon();
try {
  section("The page with 100,000 stored missions");
  const { id: map } = await daemon.addMap(room);
  await runJobs(daemon, MISSIONS, 64, (number) => smallMission({ map, name: `Patrol ${number}` }));
  await firstSight(daemon, "first rows", "/", (page) => page.getByRole("table").waitFor(), search);
} finally {
  await daemon.stop();
}
