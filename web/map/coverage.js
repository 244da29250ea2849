// Radar coverage with its terrain shadows, draped over the map.
import { arrival, pathOf, send } from "../lib/api.js";
import { debounce, fill, h } from "../lib/dom.js";
import { Form } from "../lib/fields.js";
import { readNumber } from "../lib/numbers.js";
import { Terrain } from "./terrain.js";

/** @import {Viewer} from "./viewer.js" */

const TEXTURE_SIDE = 1024;
const RADARS_PER_CALL = 64;

/** All the radars' grids as one image: red is seen, green is shadowed from all, and blue is the strength. @param {RadarCoverage[]} grids */
function combine(grids) {
  const origin = [0, 1].map((axis) => Math.min(...grids.map((grid) => grid.origin[axis])));
  const spans = [0, 1].map(
    (axis) => Math.max(...grids.map((grid) => grid.origin[axis] + grid.step * (grid.size[axis] - 1))) - origin[axis],
  );
  const step = Math.max(Math.min(...grids.map((grid) => grid.step)), Math.max(...spans) / TEXTURE_SIDE);
  const size = spans.map((span) => Math.floor(span / step) + 1);
  const pixels = new Uint8Array(4 * size[0] * size[1]);
  for (const grid of grids) {
    /** For each pixel along an axis that the grid covers, its own index there. */
    const [columns, rows] = [0, 1].map((axis) =>
      Array.from({ length: size[axis] }, (_, pixel) => [
        pixel,
        Math.round((origin[axis] + pixel * step - grid.origin[axis]) / grid.step),
      ]).filter(([, index]) => index >= 0 && index < grid.size[axis]),
    );
    for (const [pixelRow, row] of rows)
      for (const [pixelColumn, column] of columns) {
        const strength = grid.seen.charCodeAt(row * grid.size[0] + column) - "0".charCodeAt(0);
        const at = 4 * (pixelRow * size[0] + pixelColumn);
        if (strength < 0) continue;
        if (strength > 0) pixels[at] = 255;
        pixels[at + 1] = 255 - pixels[at];
        pixels[at + 2] = Math.max(pixels[at + 2], (255 * strength * strength) / 81);
      }
  }
  return { size, origin, step: [step, step], pixels };
}

/**
 * Adds the coverage's key to the legend, with the height that it is drawn for.
 * @param {Viewer} viewer @param {number} agl @param {AbortSignal} signal
 * @returns {(radars: Json[]) => void} to call with the radars, at first and when they change
 */
export function radarCoverage(viewer, agl, signal) {
  const { surface } = viewer;
  if (!(surface instanceof Terrain)) return () => {};
  const view = new Form({ agl: Math.round(agl) }, () => update());
  const height = view.parsed(
    "/agl",
    () => view.values.agl,
    (text) => view.put("/agl", text ? readNumber(text) : 0),
    { "aria-label": "Height above ground of the coverage" },
  );
  const failure = h("span", { class: "slot" });
  const key = h(
    "div",
    { class: "key", hidden: true },
    h("label", {}, "Radar at", height, "m AGL"),
    h("span", {}, h("i", { class: "swatch seen" }), "Seen"),
    h("span", {}, h("i", { class: "swatch shadowed" }), "Shadow"),
    failure,
  );
  viewer.legend.append(key);
  let [wanted, shown, fetching] = [/** @type {Json[]} */ ([]), "", new AbortController()];

  const update = debounce(async () => {
    const state = JSON.stringify([wanted, view.values.agl]);
    if (signal.aborted || state === shown) return;
    shown = state;
    fetching.abort();
    const own = (fetching = new AbortController()).signal;
    key.hidden = wanted.length === 0;
    /** @type {RadarCoverage[]} */
    const grids = [];
    try {
      for (let first = 0; first < wanted.length; first += RADARS_PER_CALL) {
        const body = {
          radars: wanted.slice(first, first + RADARS_PER_CALL),
          agl: view.values.agl,
          size: wanted.length > 12 ? 160 : 320,
        };
        const response = await send("POST", `${pathOf("maps", surface.map.id)}/coverage`, { body, signal: own });
        const answer = await arrival(response.json(), own);
        grids.push(...answer.radars.filter((/** @type {RadarCoverage} */ grid) => grid.size[0] > 0));
      }
      fill(failure);
    } catch (error) {
      if (!own.aborted) fill(failure, /** @type {Failure} */ (error).message);
    }
    if (own.aborted || signal.aborted) return;
    surface.drape(grids.length > 0 ? combine(grids) : null);
    key.dataset.radars = String(grids.length);
    viewer.redraw();
  }, 150);

  return (radars) => {
    wanted = radars;
    update();
  };
}

/** A height in the middle of what a mission's limits allow. @param {Json} limits */
export const cruisingAgl = ({ min_agl, max_agl }) =>
  max_agl == null ? (min_agl ?? 0) + 50 : ((min_agl ?? 0) + max_agl) / 2;
