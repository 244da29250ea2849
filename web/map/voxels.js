// A voxel map cut at a height: an overview, and a finer block let into it where the user has zoomed in.
import { Ray, Vector3 } from "../vendor/three.module.js";
import { clamp } from "../lib/format.js";
import { earthOfVoxels } from "./earth.js";
import { fetchGeometry } from "./geometry.js";
import { atHeight, shaderColour, Surface, vector } from "./surface.js";
import { UNKNOWN, VoxelBlock } from "./voxel_block.js";
import { OCCUPIED } from "./voxel_mesh.js";

/** @import {IUniform} from "../vendor/three.module.js" */
/** @import {Area, Geometry} from "./geometry.js" */

const MAX_CELLS = 8000000;
/** The longest side of a 3D texture that WebGL 2 devices take. */
const MAX_SIDE = 2048;
const DOWN = new Vector3(0, 0, -1);

/** @param {StoredMap} map @param {Area | null} area @param {AbortSignal} signal */
async function fetchCells(map, area, signal) {
  let geometry = await fetchGeometry(map, MAX_CELLS, area, signal);
  while (Math.max(...geometry.size) > MAX_SIDE)
    geometry = await fetchGeometry(map, Math.ceil(geometry.size.reduce((a, b) => a * b) / 4), area, signal);
  return geometry;
}

export class Voxels extends Surface {
  /** @type {VoxelBlock | null} */
  #detail = null;
  /** @type {{point: Point, moment: number}[]} */
  #sightings = [];
  sliceZ = 0;

  /** @param {StoredMap} map @param {AbortSignal} signal */
  static async load(map, signal) {
    return new Voxels(map, await fetchCells(map, null, signal));
  }

  /** @param {StoredMap} map @param {Geometry} geometry */
  constructor(map, geometry) {
    super(map.bounds);
    this.map = map;
    this.earth = earthOfVoxels(map);
    this.exact = geometry.exact;
    this.voxelSize = Array.isArray(map.resolution) ? map.resolution : Array(3).fill(map.resolution);
    this.cellM = Math.min(...this.voxelSize);
    /** @type {Record<string, IUniform>} */
    this.uniforms = {
      slice: { value: 0 },
      depth: { value: this.bounds.max.z - this.bounds.min.z },
      moment: { value: -1 },
    };
    for (const name of ["deep", "near", "cap", "found", "plane"])
      this.uniforms[name] = { value: shaderColour(`voxel-${name}`) };
    this.overview = new VoxelBlock(geometry, map.bounds.min, this.uniforms);
    this.group.add(this.overview.group);
    this.cutAt(this.#openHeight());
  }

  /** A height that shows the inside: the middle of what is occupied, or a metre above the floor there. */
  #openHeight() {
    const { cells, size, origin, step } = this.overview;
    const layers = Array(size[2]).fill(0);
    for (let at = cells.indexOf(OCCUPIED); at >= 0; at = cells.indexOf(OCCUPIED, at + 1))
      layers[Math.floor(at / (size[0] * size[1]))]++;
    const [total, fullest] = [layers.reduce((a, b) => a + b), Math.max(...layers)];
    let sum = 0;
    const median = layers.findIndex((count) => (sum += count) >= total / 2);
    const reach = Math.max(2, Math.round(1 / step[2]));
    const isOpen = (/** @type {number} */ k) =>
      k >= reach && layers.slice(k - reach, k + 2).every((count) => count < 0.6 * fullest);
    const open = layers
      .map((_, k) => k)
      .filter(isOpen)
      .sort((a, b) => Math.abs(a - median) - Math.abs(b - median));
    const layer = open[0] ?? Math.floor(size[2] / 2);
    const floor = layers.findLastIndex((count, k) => k < layer && count >= 0.6 * fullest);
    const isInRoom = open.length > 0 && floor >= 0 && layer - floor < 3 * reach;
    return origin[2] + ((isInRoom ? floor + reach + 1 : layer) + 0.5) * step[2];
  }

  /** The centre of a voxel. @param {number[]} voxel */
  centreOf(voxel) {
    return new Vector3(...voxel.map((index, axis) => this.map.origin[axis] + (index + 0.5) * this.voxelSize[axis]));
  }

  /** The slice goes through the middle of the layer at that height. @param {number} z */
  cutAt(z) {
    const layer = clamp(Math.floor((z - this.bounds.min.z) / this.voxelSize[2]), 0, this.map.size[2] - 1);
    this.sliceZ = this.centreOf([0, 0, layer]).z;
    this.uniforms.slice.value = this.sliceZ - this.bounds.min.z;
    for (const block of [this.overview, this.#detail]) block?.cutAt(this.sliceZ);
  }

  /** @param {Point} point */
  #blockAt(point) {
    return this.#detail?.box.containsPoint(vector(point)) ? this.#detail : this.overview;
  }

  /** @param {Point} point */
  contentAt(point) {
    const block = this.#blockAt(point);
    const cell = block.cells[block.indexAt(point)];
    return cell === OCCUPIED ? "occupied" : cell === UNKNOWN ? "unknown" : "free";
  }

  /** @param {Point} point */
  groundUnder(point) {
    return Math.max(point.z - this.#blockAt(point).trace(new Ray(vector(point), DOWN), Infinity), this.bounds.min.z);
  }

  /** @param {Ray} ray */
  hit(ray) {
    const entry = atHeight(ray, this.sliceZ);
    const distance = (entry ? this.#blockAt(entry) : this.overview).trace(ray, this.sliceZ);
    return distance < Infinity ? ray.at(distance, new Vector3()) : null;
  }

  /** Points are placed on the slice: straight above a floor that was clicked, or else under the cursor. @param {Ray} ray */
  place(ray) {
    const floor = this.hit(ray);
    const above = floor && new Vector3(floor.x, floor.y, this.sliceZ);
    const isFloor = floor && above && Math.abs(this.groundUnder(above) - floor.z) < this.cellM / 100;
    const point = isFloor ? above : atHeight(ray, this.sliceZ);
    return point && this.covers(point) ? point : null;
  }

  /** @param {Ray} ray @param {Point} from */
  drag(ray, from) {
    return atHeight(ray, from.z)?.clamp(this.bounds.min, this.bounds.max) ?? null;
  }

  /** @param {Ray} ray */
  hides(ray) {
    return this.#blockAt(ray.origin).trace(ray, this.sliceZ) < Infinity;
  }

  /** @param {Area} area @param {AbortSignal} signal */
  async refine(area, signal) {
    const geometry = await fetchCells(this.map, area, signal);
    if (geometry.step[0] >= this.overview.step[0]) return;
    this.#detail?.dispose();
    this.#detail = new VoxelBlock(geometry, this.map.bounds.min, this.uniforms);
    this.#detail.setSightings(this.#sightings);
    const { min, max } = this.#detail.box.clone().translate(this.bounds.min.clone().negate());
    this.overview.hole.set(min.x, min.y, max.x, max.y);
    this.group.add(this.#detail.group);
    this.cutAt(this.sliceZ);
  }

  /** What an aircraft saw, and when, as a fraction of its flight. @param {{point: Point, fraction: number}[]} sightings */
  setSightings(sightings) {
    this.#sightings = sightings.map(({ point, fraction }) => ({ point, moment: momentOf(fraction) }));
    for (const block of [this.overview, this.#detail]) block?.setSightings(this.#sightings);
    this.uniforms.moment.value = sightings.length > 0 ? 0 : -1;
  }

  /** Shows what was seen by a fraction of the flight. Returns whether the picture changes. @param {number} fraction */
  revealUntil(fraction) {
    const { moment } = this.uniforms;
    if (moment.value < 0 || moment.value === momentOf(fraction)) return false;
    moment.value = momentOf(fraction);
    return true;
  }

  prepare() {
    return this.map.unknown_count ? "Hatched space is unseen, so blocked" : "";
  }

  restyle() {
    for (const [name, uniform] of Object.entries(this.uniforms))
      if (uniform.value?.isColor) uniform.value = shaderColour(`voxel-${name}`);
  }

  reset() {
    this.setSightings([]);
  }

  dispose() {
    this.overview.dispose();
    this.#detail?.dispose();
  }
}

/** @param {number} fraction */
const momentOf = (fraction) => 1 + Math.round(254 * clamp(fraction, 0, 1));
