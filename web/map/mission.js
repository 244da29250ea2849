// Draws what a mission asks for: its points, radars and zones.
import { isWithin } from "../lib/fields.js";
import { locate } from "./positions.js";
import { circleAround, draped, zoneShapes } from "./zones.js";

/** @import {Marker} from "./markers.js" */
/** @import {Shape} from "./overlay.js" */
/** @import {Viewer} from "./viewer.js" */

/** @typedef {{pointer: string, position: Position, title: string, class: string, text?: string, symbol?: "radar"}} Stop */

/** The start, the via points and the goal, in the order flown. @param {Json} request @returns {Stop[]} */
export const stopsOf = (request) => [
  { pointer: "/start", position: request.start, title: "Start", class: "start", text: "S" },
  ...(request.via ?? []).map((/** @type {Position} */ position, /** @type {number} */ index) => ({
    pointer: `/via/${index}`,
    position,
    title: `Via point ${index + 1}`,
    class: "via",
    text: `${index + 1}`,
  })),
  { pointer: "/goal", position: request.goal, title: "Goal", class: "goal", text: "G" },
];

/** @param {Json} request @returns {Stop[]} */
export const antennasOf = (request) =>
  (request.radars ?? []).map((/** @type {Json} */ { position, name }, /** @type {number} */ index) => ({
    pointer: `/radars/${index}/position`,
    position,
    title: name || `Radar ${index + 1}`,
    class: "radar",
    symbol: "radar",
  }));

/** @param {Viewer} viewer @param {Json} request */
export const pointsOf = (viewer, request) =>
  stopsOf(request)
    .map(({ position }) => locate(viewer.surface, position))
    .filter((point) => point !== null);

/** Whether a part of a request is one that a problem or a violation is about. @param {Partial<Problem> | null | undefined} problem @param {string} part its pointer */
export function isBlamed(problem, part) {
  const { pointer = "", zone, radar, via } = problem ?? {};
  return [pointer, `/zones/${zone}`, `/radars/${radar}`, `/via/${via}`].some((blamed) => isWithin(blamed, part));
}

/**
 * @param {Viewer} viewer @param {Json} request
 * @param {{problem?: Partial<Problem> | null, handle?: (stop: Stop) => Partial<Marker>}} [options] handle makes a point movable
 */
export function drawMission(viewer, request, { problem, handle } = {}) {
  const { surface } = viewer;
  const blamed = (/** @type {string} */ pointer) =>
    isBlamed(problem, pointer.replace("/position", "")) ? "blamed" : "";
  /** @type {Shape[]} */
  const shapes = [];
  /** @type {Marker[]} */
  const markers = [];

  for (const [index, zone] of (request.zones ?? []).entries())
    shapes.push(...zoneShapes(surface, zone, blamed(`/zones/${index}`)));
  for (const [index, radar] of (request.radars ?? []).entries()) {
    const centre = locate(surface, radar.position);
    for (const ring of ["outer", "inner"])
      if (centre)
        shapes.push({
          class: `radar-${ring} ${blamed(`/radars/${index}`)}`,
          closed: true,
          lines: [draped(surface, circleAround(centre, radar[`${ring}_radius`] ?? 0))],
        });
  }
  for (const stop of [...antennasOf(request), ...stopsOf(request)]) {
    const at = locate(surface, stop.position);
    if (!at) continue;
    const foot = { ...at, z: surface.groundUnder(at) };
    if (foot.z < at.z)
      shapes.push({ class: "drop-line", lines: [[at, foot]] }, { class: "foot", dots: true, lines: [[foot]] });
    markers.push({ ...stop, key: stop.pointer, at, class: `${stop.class} ${blamed(stop.pointer)}`, ...handle?.(stop) });
  }
  const isShown = markers.some((marker) => isWithin(problem?.pointer ?? "", marker.key));
  if (problem?.position && !isShown)
    markers.push({ key: "problem", at: problem.position, class: "fault", title: problem.detail ?? "", text: "!" });
  const { nearest_free: free, nearest_free_unreachable: cutOff } = problem ?? {};
  if (free)
    markers.push({
      key: "free",
      at: free,
      class: "free",
      title: "The nearest free place",
      caption: cutOff && "Reached",
    });
  if (cutOff)
    markers.push({
      key: "unreachable",
      at: cutOff,
      class: "free unreachable",
      title: "A free place that no route reaches",
      caption: "Cut off",
    });
  viewer.overlay.draw("mission", shapes);
  viewer.markers.show("mission", markers);
}
