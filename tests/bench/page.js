// Time and bytes from an empty browser cache to the first picture of a large map.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { realData, startDaemon, temporaryFolder } from "../api/support/daemon.js";
import { mapDrawn } from "../browser/support/browser.js";
import { firstSight } from "./support/first-sight.js";
import { section } from "./support/table.js";

const DEM_SIDE = 10000;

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
const firstPicture = (what, map) => firstSight(daemon, what, `/#/plan?map=${map.id}`, mapDrawn);
try {
  section("The page's first picture of a map, in Chromium with WebGL drawn in software");
  const dem = await daemon.addMap(writeDem(temporaryFolder()));
  await firstPicture("demo mountains", { id: "demo-mountains" });
  await firstPicture("10,000 x 10,000 DEM", dem);
  if (realData) await firstPicture("fr_campus.bt", await daemon.addMap(join(realData, "voxels/fr_campus.bt")));
} finally {
  await daemon.stop();
}
