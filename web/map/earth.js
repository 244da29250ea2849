// Latitude and longitude of a map's x and y, close enough to draw. Routes are converted exactly, by the service.
import { clamp } from "../lib/format.js";

/** @import {Geometry} from "./geometry.js" */
/** @typedef {{lat: number, lon: number}} Place */

const RADIANS = Math.PI / 180;
const EQUATOR_RADIUS_M = 6378137;
const ECCENTRICITY_SQUARED = 0.00669438;

/** @param {number} degrees */
const wrap = (degrees) => degrees - 360 * Math.round(degrees / 360);

export class Earth {
  /** @param {(x: number, y: number) => Place} locate @param {number[]} near an x and y inside the map @param {number} zeroAmsl the height of z = 0 */
  constructor(locate, near, zeroAmsl) {
    this.locate = locate;
    this.near = near;
    this.zeroAmsl = zeroAmsl;
  }

  /** @param {{x: number, y: number}} point */
  toPlace({ x, y }) {
    const { lat, lon } = this.locate(x, y);
    return { lat, lon: wrap(lon) };
  }

  /** By Newton's method. @param {Place} place */
  toPoint(place) {
    let [x, y] = this.near;
    for (let round = 0; round < 5; round++) {
      const [here, east, north] = [this.locate(x, y), this.locate(x + 1, y), this.locate(x, y + 1)];
      const [latByX, lonByX, latByY, lonByY] = [
        east.lat - here.lat,
        east.lon - here.lon,
        north.lat - here.lat,
        north.lon - here.lon,
      ];
      const [lat, lon] = [place.lat - here.lat, wrap(place.lon - here.lon)];
      if (Math.hypot(lat, lon) < 1e-9) break;
      const determinant = lonByX * latByY - lonByY * latByX;
      x += (lon * latByY - lat * lonByY) / determinant;
      y += (lat * lonByX - lon * latByX) / determinant;
    }
    return { x, y };
  }
}

/** @param {Geometry} geometry of a terrain */
export function earthOfLattice({ lattice: side, arrays, origin, step, size }) {
  if (!side) return null;
  const places = new Float64Array(arrays, 0, 2 * side * side);
  const spans = [0, 1].map((axis) => step[axis] * (size[axis] - 1));
  const locate = (/** @type {number} */ x, /** @type {number} */ y) => {
    const [u, v] = [x, y].map((value, axis) => ((value - origin[axis]) / spans[axis]) * (side - 1));
    const [column, row] = [u, v].map((value) => clamp(Math.floor(value), 0, side - 2));
    const along = (/** @type {number} */ at) => places[at] + (u - column) * (places[at + 2] - places[at]);
    const blend = (/** @type {number} */ at) => along(at) + (v - row) * (along(at + 2 * side) - along(at));
    const corner = 2 * (row * side + column);
    return { lat: blend(corner), lon: blend(corner + 1) };
  };
  return new Earth(
    locate,
    spans.map((span, axis) => origin[axis] + span / 2),
    0,
  );
}

/** @param {StoredMap} map of voxels */
export function earthOfVoxels({ anchor: given, centre, north = 0, bounds: { min, max } }) {
  // A map with a coordinate system of its own is placed by its middle, and its z is the height above sea level.
  const anchor = given ?? (centre && { ...centre, amsl: 0, heading: -north });
  if (!anchor) return null;
  const [anchorX, anchorY] = [0, 1].map((axis) => (given ? 0 : (min[axis] + max[axis]) / 2));
  const flattening = 1 - ECCENTRICITY_SQUARED * Math.sin(anchor.lat * RADIANS) ** 2;
  const metresPerLat = (RADIANS * EQUATOR_RADIUS_M * (1 - ECCENTRICITY_SQUARED)) / flattening ** 1.5;
  const metresPerLon = (RADIANS * EQUATOR_RADIUS_M * Math.cos(anchor.lat * RADIANS)) / Math.sqrt(flattening);
  const [sine, cosine] = [Math.sin, Math.cos].map((of) => of((anchor.heading ?? 0) * RADIANS));
  const locate = (/** @type {number} */ x, /** @type {number} */ y) => ({
    lat: anchor.lat + ((y - anchorY) * cosine - (x - anchorX) * sine) / metresPerLat,
    lon: anchor.lon + ((x - anchorX) * cosine + (y - anchorY) * sine) / metresPerLon,
  });
  return new Earth(locate, [anchorX, anchorY], anchor.amsl);
}
