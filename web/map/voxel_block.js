// One grid of cells, drawn. The shaders cut it at the slice and cap the cut, so that moving the slice meshes nothing.
import {
  Box3,
  Data3DTexture,
  DoubleSide,
  Group,
  LinearFilter,
  Mesh,
  PlaneGeometry,
  RedFormat,
  ShaderMaterial,
  Vector3,
  Vector4,
} from "../vendor/three.module.js";
import { spanWithin } from "./surface.js";
import { meshVoxels, OCCUPIED } from "./voxel_mesh.js";

/** @import {IUniform, Ray} from "../vendor/three.module.js" */
/** @import {Geometry} from "./geometry.js" */

/** Near zero, so that unknown space casts no shade. */
export const UNKNOWN = 2;

const vertexShader = `
  attribute float face;
  varying vec3 cell;
  flat varying int side;
  void main() {
    cell = position;
    side = int(face);
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

const common = `
  uniform mediump sampler3D cells, sightings;
  uniform vec3 size, spacing, corner, deep, near, cap, found, plane;
  uniform vec4 hole;
  uniform float slice, depth, moment;
  varying vec3 cell;
  flat varying int side;

  bool inHole(vec2 place) {
    return all(greaterThan(place, hole.xy)) && all(lessThan(place, hole.zw));
  }

  // In a replay, what the aircraft has seen by now stands out from the rest.
  vec3 discovered(vec3 colour, vec3 inside) {
    if (moment < 0.0) return colour;
    float first = 255.0 * texture(sightings, inside / size).r;
    return first > 0.5 && first < moment + 0.5 ? found * (0.6 + 0.4 * colour / near) : mix(colour, near, 0.6);
  }`;

const solidShader = `${common}
  const vec3 COOL = vec3(1.1, 0.95, 0.72);
  const float LIGHT[6] = float[](0.72, 0.64, 0.82, 0.6, 0.5, 1.0);
  void main() {
    vec3 outward = vec3(equal(ivec3(side / 2), ivec3(0, 1, 2))) * (side % 2 == 1 ? 0.5 : -0.5);
    vec3 place = corner + cell * spacing, front = (cell + outward) / size;
    if (place.z > slice || inHole((corner + (cell - outward) * spacing).xy)) discard;
    // The filtered occupancy just in front of a face darkens its inner corners.
    bool indoors = all(greaterThan(front, vec3(0.0))) && all(lessThan(front, vec3(1.0))) && place.z + outward.z * spacing.z <= slice;
    float crowding = indoors ? texture(cells, front).r : 0.0;
    vec3 colour = mix(near, deep, clamp((slice - place.z) / depth, 0.0, 1.0));
    gl_FragColor = vec4(discovered(colour, cell - outward) * pow(vec3(LIGHT[side] * (1.0 - 0.45 * crowding)), COOL), 1.0);
  }`;

const capShader = `${common}
  float contentAt(vec3 inside) {
    return 255.0 * texelFetch(cells, ivec3(clamp(inside, vec3(0.0), size - 0.5)), 0).r;
  }

  void main() {
    vec3 inside = vec3(cell.xy, (slice - corner.z) / spacing.z), right = dFdx(inside) / 8.0, up = dFdy(inside) / 8.0;
    if (inHole(corner.xy + cell.xy * spacing.xy)) discard;
    // Four samples in the pixel smooth the edges.
    vec4 content = vec4(contentAt(inside + 3.0 * right + up), contentAt(inside - right + 3.0 * up),
                        contentAt(inside - 3.0 * right - up), contentAt(inside + right - 3.0 * up));
    float solid = dot(step(${UNKNOWN}.5, content), vec4(0.25));
    float hatch = step(6.5, mod(gl_FragCoord.x + gl_FragCoord.y, 8.0));
    if (solid > 0.0) gl_FragColor = vec4(discovered(cap, inside), solid);
    else if (content.x > 0.5) gl_FragColor = vec4(cap, 0.08 + 0.24 * hatch);
    else gl_FragColor = vec4(plane, 0.04);
  }`;

/** @param {Uint8Array} bits @param {Uint8Array} cells @param {number} value */
function unpack(bits, cells, value) {
  for (let byte = 0; byte < bits.length; byte++) {
    if (bits[byte] === 255) cells.fill(value, 8 * byte, 8 * byte + 8);
    else for (let rest = bits[byte], at = 8 * byte; rest > 0; rest >>= 1, at++) if (rest & 1) cells[at] = value;
  }
}

/** @param {Uint8Array} bytes @param {number[]} size */
const volumeTexture = (bytes, size) =>
  Object.assign(new Data3DTexture(bytes, ...size), { format: RedFormat, needsUpdate: true });

export class VoxelBlock {
  group = new Group();
  hole = new Vector4();

  /** @param {Geometry} geometry @param {number[]} corner of the whole map @param {Record<string, IUniform>} shared */
  constructor({ size, origin, step, arrays }, corner, shared) {
    this.size = size;
    this.origin = origin;
    this.step = step;
    this.cells = new Uint8Array(size[0] * size[1] * size[2]);
    const planeBytes = Math.ceil(this.cells.length / 8);
    unpack(new Uint8Array(arrays, planeBytes, planeBytes), this.cells, UNKNOWN);
    unpack(new Uint8Array(arrays, 0, planeBytes), this.cells, OCCUPIED);
    const [least, spacing] = [new Vector3(...origin), new Vector3(...step)];
    this.box = new Box3(least, new Vector3(...size).multiply(spacing).add(least));

    const cells = Object.assign(volumeTexture(this.cells, size), { magFilter: LinearFilter, minFilter: LinearFilter });
    const own = {
      cells,
      sightings: null,
      spacing,
      hole: this.hole,
      size: new Vector3(...size),
      corner: least.clone().sub(new Vector3(...corner)),
    };
    /** @type {Record<string, IUniform>} */
    const uniforms = {
      ...shared,
      ...Object.fromEntries(Object.entries(own).map(([name, value]) => [name, { value }])),
    };
    this.uniforms = uniforms;
    this.solid = new Mesh(
      meshVoxels(this.cells, size),
      new ShaderMaterial({ uniforms, vertexShader, fragmentShader: solidShader }),
    );
    this.cap = new Mesh(
      new PlaneGeometry(size[0], size[1]).translate(size[0] / 2, size[1] / 2, 0),
      new ShaderMaterial({ uniforms, vertexShader, fragmentShader: capShader, transparent: true, side: DoubleSide }),
    );
    this.solid.frustumCulled = false;
    this.group.add(this.solid, this.cap).position.copy(least);
    this.group.scale.copy(spacing);
  }

  /** @param {number} z */
  cutAt(z) {
    this.cap.position.z = (z - this.origin[2]) / this.step[2];
  }

  /** The index of the cell at a point, or -1 outside. @param {Point} point */
  indexAt({ x, y, z }) {
    const { origin, step, size } = this;
    const i = Math.floor((x - origin[0]) / step[0]);
    const j = Math.floor((y - origin[1]) / step[1]);
    const k = Math.floor((z - origin[2]) / step[2]);
    return i >= 0 && j >= 0 && k >= 0 && i < size[0] && j < size[1] && k < size[2]
      ? i + size[0] * (j + size[1] * k)
      : -1;
  }

  /** The distance along a ray to the first occupied cell below a height, or Infinity. @param {Ray} ray @param {number} topZ */
  trace(ray, topZ) {
    const box = this.box.clone();
    box.max.z = Math.min(box.max.z, topZ);
    const [enter, leave] = spanWithin(ray, box);
    const [start, rates] = [ray.origin.toArray(), ray.direction.toArray()];
    const nudge = 1e-4 * this.step[0];
    const point = new Vector3();
    for (let distance = enter; distance + nudge < leave;) {
      if (this.cells[this.indexAt(ray.at(distance + nudge, point))] === OCCUPIED) return distance;
      let next = Infinity;
      for (let axis = 0; axis < 3; axis++) {
        if (rates[axis] === 0) continue;
        const wall =
          Math.floor((point.getComponent(axis) - this.origin[axis]) / this.step[axis]) + (rates[axis] > 0 ? 1 : 0);
        next = Math.min(next, (this.origin[axis] + wall * this.step[axis] - start[axis]) / rates[axis]);
      }
      distance = Math.max(next, distance + nudge);
    }
    return Infinity;
  }

  /** @param {{point: Point, moment: number}[]} sightings each with a moment from 1 to 255 */
  setSightings(sightings) {
    this.uniforms.sightings.value?.dispose();
    this.uniforms.sightings.value = null;
    if (sightings.length === 0) return;
    const moments = new Uint8Array(this.cells.length);
    for (const { point, moment } of sightings) {
      const at = this.indexAt(point);
      if (at >= 0) moments[at] = Math.min(moments[at] || 255, moment);
    }
    this.uniforms.sightings.value = volumeTexture(moments, this.size);
  }

  dispose() {
    this.setSightings([]);
    for (const part of [
      this.solid.geometry,
      this.solid.material,
      this.cap.geometry,
      this.cap.material,
      this.uniforms.cells.value,
    ])
      part.dispose();
    this.group.removeFromParent();
  }
}
