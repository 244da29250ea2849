// Time and bytes from an empty browser cache to the first picture of a large map, and to the first rows of a long list.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { realData, startDaemon, temporaryFolder } from "../api/support/daemon.js";
import { smallMission, room } from "../api/support/jobs.js";
import { launchBrowser, mapDrawn, openPage } from "../browser/support/browser.js";
import { runJobs } from "./support/load.js";
import { row, section } from "./support/table.js";

const DEM_SIDE = 10000;
const MISSIONS = 100000;

/** Hills of several sizes, in cells of 10 m, as a GeoTIFF. */
function writeDem(folder) {
  const wave = (...periods) =>
    Float32Array.from({ length: 2 * DEM_SIDE }, (_, at) =>
      periods.reduce((sum, period) => sum + period * Math.sin(at / period), 0),
    );
  const [across, up, diagonal] = [wave(410, 97, 13), wave(330, 71, 17), wave(190, 41, 7)];
  const heights = new Int16Array(DEM_SIDE * DEM_SIDE);
  for (let y = 0; y < DEM_SIDE; y++)
    for (let x = 0; x < DEM_SIDE; x++) heights[y * DEM_SIDE + x] = 1500 + across[x] + up[y] + diagonal[x + y];
  writeFileSync(join(folder, "hills.bil"), heights);
  const header = {
    NROWS: DEM_SIDE,
    NCOLS: DEM_SIDE,
    NBITS: 16,
    PIXELTYPE: "SIGNEDINT",
    BYTEORDER: "I",
    ULXMAP: 450000,
    ULYMAP: 5200000,
    XDIM: 10,
    YDIM: 10,
  };
  writeFileSync(
    join(folder, "hills.hdr"),
    Object.entries(header)
      .map((pair) => `${pair.join(" ")}\n`)
      .join(""),
  );
  execFileSync("gdal_translate", ["-q", "-a_srs", "EPSG:32632", "hills.bil", "hills.tif"], { cwd: folder });
  return join(folder, "hills.tif");
}

const daemon = await startDaemon({ args: ["--demo"] });
const browser = await launchBrowser();

/** Bytes are counted as the page receives them, before any saving by compression. */
async function firstSight(what, address, shown) {
  const page = await openPage(browser, daemon, { viewport: { width: 1440, height: 900 } });
  const began = performance.now();
  await page.goto(address);
  await shown(page);
  await page.screenshot({ clip: { x: 700, y: 400, width: 8, height: 8 } });
  row(`${what}: time`, (performance.now() - began) / 1000, "s");
  const sizes = await page.evaluate(() => performance.getEntries().map((entry) => entry.decodedBodySize ?? 0));
  row(`${what}: fetched`, sizes.reduce((a, b) => a + b) / 1e6, "MB");
  if (page.faults.length > 0) throw new Error(page.faults.join("\n"));
  return page;
}

async function firstPicture(what, map) {
  await (await firstSight(what, `/#/plan?map=${map.id}`, mapDrawn)).close();
}

try {
  section("The page, in Chromium with WebGL drawn in software");
  await firstPicture("demo mountains", { id: "demo-mountains" });
  await firstPicture("10,000 x 10,000 DEM", await daemon.addMap(writeDem(temporaryFolder())));
  if (realData) await firstPicture("fr_campus.bt", await daemon.addMap(join(realData, "voxels/fr_campus.bt")));

  const { id: map } = await daemon.addMap(room);
  await runJobs(daemon, MISSIONS, 64, (number) => smallMission({ map, name: `Patrol ${number}` }));
  const page = await firstSight("list of 100,000 missions", "/", (tab) => tab.getByRole("table").waitFor());
  const began = performance.now();
  await page.getByLabel("Search by name").fill("patrol 12345");
  await page.getByRole("link", { name: "Patrol 12345" }).waitFor();
  row("list of 100,000 missions: search, with its 0.2 s pause", (performance.now() - began) / 1000, "s");
} finally {
  await browser.close();
  await daemon.stop();
}
