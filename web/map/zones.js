// The outlines of zones and radars.
import { locate, referenceOf, zeroOf } from "./positions.js";
import { subdivide } from "./overlay.js";
import { Voxels } from "./voxels.js";

/** @import {Shape} from "./overlay.js" */
/** @import {Surface} from "./surface.js" */

/** A zone's floor, ceiling, keep or frame, wherever GeoJSON lets it stand. @param {Json} zone @param {string} name */
export const termOf = (zone, name) => zone[name] ?? zone.properties?.[name] ?? zone.geometry?.[name];

/** The corners of every ring, as the request holds them. @param {Json} zone @returns {number[][][]} */
export function ringsOf(zone) {
  const { type, coordinates = [] } = zone.geometry ?? zone;
  return type === "MultiPolygon" ? coordinates.flat() : coordinates;
}

/** @param {Surface} surface @param {Json} zone */
export const isGeographic = (surface, zone) => surface.earth !== null && termOf(zone, "frame") !== "map";

/** @param {Surface} surface @param {Json} zone @param {number[]} corner */
export const locateCorner = (surface, zone, [a, b]) =>
  locate(surface, isGeographic(surface, zone) ? { lon: a, lat: b } : { x: a, y: b });

/** @param {Point} centre @param {number} radius */
export const circleAround = ({ x, y, z }, radius, sides = 96) =>
  Array.from({ length: sides }, (_, side) => {
    const angle = (2 * Math.PI * side) / sides;
    return { x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle), z };
  });

/** A ring laid on the terrain. Past the map's edge it keeps the height of the edge. @param {Surface} surface @param {Point[]} ring */
export const draped = (surface, ring) =>
  subdivide([...ring, ring[0]], 96).map((point) =>
    point.setZ(zeroOf(surface, "agl", point.clone().clamp(surface.bounds.min, surface.bounds.max))),
  );

/** The height at which a zone is drawn and handled on a voxel map. @param {Voxels} voxels @param {Json} zone */
export const zoneTop = (voxels, zone) => boundOf(voxels, termOf(zone, "ceiling")) ?? voxels.sliceZ;

/** @param {Surface} surface @param {Position | null | undefined} height */
function boundOf(surface, height) {
  const reference = referenceOf(height);
  return reference && zeroOf(surface, reference, surface.bounds.min) + (height?.[reference] ?? 0);
}

/** @param {Surface} surface @param {Json} zone @param {string} style @returns {Shape[]} */
export function zoneShapes(surface, zone, style) {
  const centre = locate(surface, zone.center);
  const rings = centre
    ? [circleAround(centre, zone.radius ?? 0)]
    : ringsOf(zone).map((ring) =>
        ring.map((corner) => locateCorner(surface, zone, corner)).filter((point) => point !== null),
      );
  const outlines = rings.filter((ring) => ring.length > 0);
  const area = { class: `zone keep-${termOf(zone, "keep") === "in" ? "in" : "out"} ${style}`, closed: true };
  if (!(surface instanceof Voxels)) return [{ ...area, lines: outlines.map((ring) => draped(surface, ring)) }];

  const [floor, top] = [boundOf(surface, termOf(zone, "floor")) ?? surface.bounds.min.z, zoneTop(surface, zone)];
  const level = (/** @type {number} */ z) => outlines.map((ring) => ring.map((point) => ({ ...point, z })));
  const uprights = outlines.flatMap((ring) =>
    ring
      .filter((_, index) => index % Math.ceil(ring.length / 12) === 0)
      .map((point) => [floor, top].map((z) => ({ ...point, z }))),
  );
  return [
    { class: "zone-edge", closed: true, lines: [...level(floor), ...uprights] },
    { ...area, lines: level(top) },
  ];
}
