// A simulated quadrotor and its landing pad, as outlines.
import { Euler, MathUtils, Vector3 } from "../vendor/three.module.js";
import { circleAround } from "./zones.js";

/** @import {Shape} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */

const ARM_M = 0.23;
const LEAST_ARM_PIXELS = 13;
const PAD_RADIUS_M = 0.5;

/** From far away it is drawn larger than it is. @param {Viewer} viewer @param {TrackSample} sample @returns {Shape[]} */
export function aircraftShapes(viewer, sample) {
  const armM = Math.max(ARM_M, LEAST_ARM_PIXELS * viewer.camera.metresPerPixel);
  const [roll, pitch, yaw] = [sample.roll, sample.pitch, sample.yaw].map(MathUtils.degToRad);
  const attitude = new Euler(roll, pitch, yaw, "ZYX");
  const toWorld = (/** @type {Point} */ { x, y, z }) => new Vector3(x, y, z).applyEuler(attitude).add(sample);
  const hubs = circleAround({ x: 0, y: 0, z: 0 }, armM, 4);
  const [front, ...others] = hubs.map((hub) => circleAround(hub, 0.52 * armM, 16).map(toWorld));
  const foot = { ...sample, z: viewer.surface.groundUnder(sample) };
  const pad = sample.pad && { ...sample.pad, z: 0 };
  return [
    ...(pad
      ? [{ class: "pad", closed: true, lines: [1, 0.4].map((share) => circleAround(pad, share * PAD_RADIUS_M, 32)) }]
      : []),
    { class: "drop-line", lines: [[sample, foot]] },
    { class: "foot", dots: true, lines: [[foot]] },
    { class: "arms", lines: hubs.map((hub) => [sample, toWorld(hub)]) },
    { class: "rotor", closed: true, lines: others },
    { class: "rotor front", closed: true, lines: [front] },
  ];
}

/** A grid on level ground. @param {Viewer} viewer @param {number} stepM @returns {Shape} */
export function groundGrid({ surface }, stepM) {
  const { min, max } = surface.bounds;
  const marks = (/** @type {number} */ from, /** @type {number} */ to) =>
    Array.from(
      { length: Math.ceil(to / stepM) - Math.floor(from / stepM) + 1 },
      (_, index) => (Math.floor(from / stepM) + index) * stepM,
    );
  const [xs, ys] = [marks(min.x, max.x), marks(min.y, max.y)];
  const rows = ys.map((y) => xs.map((x) => ({ x, y, z: min.z })));
  return { class: "grid", lines: [...rows, ...xs.map((_, column) => rows.map((row) => row[column]))] };
}
