// Checks that includes point one way, as docs/architecture.md describes.
import { readFileSync, readdirSync } from "node:fs";

const world = ["models/base/", "models/world/"];
const route = [...world, "models/vehicle/", "models/route/"];
const planning = [...route, "models/learning/", "planners/planner.h", "planners/training.h"];
const core = ["models/", "planners/"];
// The first row that a file's path begins with applies: its folder, the folders that it may include, and the
// libraries that it may use.
const layers = [
  ["models/base/", [], []],
  ["models/world/earth/", ["models/base/"], ["proj"]],
  ["models/world/terrain/", ["models/base/", "models/world/earth/"], ["proj"]],
  ["models/world/voxels/", ["models/base/"], []],
  ["models/world/airspace/", world, ["geos"]],
  ["models/world/", world, []],
  ["models/vehicle/", world, []],
  ["models/route/", route, []],
  ["models/autopilot/", route, []],
  ["models/learning/", ["models/base/"], []],
  ["planners/nsga2/", ["models/base/"], []],
  ["planners/terrain/", [...planning, "planners/nsga2/"], []],
  ["planners/voxel/", planning, []],
  ["planners/mission/", [...planning, "planners/nsga2/"], []],
  ["planners/simulation/", [...planning, "planners/voxel/", "planners/mission/"], []],
  ["planners/", planning, []],
  ["storage/", ["models/base/"], ["sqlite", "libpq"]],
  ["api/formats/raster/", ["models/", "api/formats/"], ["gdal", "proj", "jansson"]],
  ["api/formats/", ["models/"], ["jansson", "proj"]],
  ["api/mavlink/", ["models/", "api/formats/"], ["jansson", "libuv"]],
  ["api/jobs/", [...core, "api/formats/", "api/mavlink/"], ["jansson"]],
  ["api/http/", [...core, "api/", "storage/"], ["jansson", "libuv", "microhttpd"]],
  ["service/", [...core, "api/", "storage/"], ["jansson", "libuv"]],
];
const libraries = {
  blas: /blas/,
  gdal: /^(gdal|ogr_|cpl_)/,
  geos: /^geos/,
  jansson: /^jansson/,
  libpq: /^libpq/,
  libuv: /^uv\.h/,
  microhttpd: /^microhttpd/,
  proj: /^(proj|geodesic)/,
  sqlite: /^sqlite/,
};

function* faultsOf(file) {
  const layer = layers.find(([folder]) => file.startsWith(folder));
  if (!layer) return yield `${file} is in no layer`;
  const [folder, below, allowed] = layer;
  for (const [, mark, name] of readFileSync(file, "utf8").matchAll(/^#include ([<"])(.+?)[>"]/gm)) {
    const library = Object.keys(libraries).find((key) => libraries[key].test(name));
    const fits =
      mark === "<" ? !library || allowed.includes(library) : [folder, ...below].some((start) => name.startsWith(start));
    if (!fits) yield `${file} may not include ${name}`;
  }
}

const faults = ["api", "models", "planners", "service", "storage"]
  .flatMap((top) => readdirSync(top, { recursive: true }).map((name) => `${top}/${name}`))
  .filter((file) => /\.[ch]$/.test(file))
  .flatMap((file) => [...faultsOf(file)]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
