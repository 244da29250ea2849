// The exposed faces of occupied cells, merged into rectangles, so that a wall costs two triangles.
import { BufferAttribute, BufferGeometry } from "../vendor/three.module.js";

export const OCCUPIED = 255;

/**
 * Positions are in cells. A face's number is twice its axis, plus one if it looks along that axis.
 * @param {Uint8Array} cells @param {number[]} size
 */
export function meshVoxels(cells, size) {
  const strides = [1, size[0], size[0] * size[1]];
  const meshed = new Uint8Array(cells.length);
  /** Face, plane, then the least and greatest of the other two coordinates. @type {number[]} */
  const rectangles = [];

  /** @param {number} first @param {number[]} cell @param {number} face */
  function grow(first, cell, face) {
    const axis = face >> 1;
    const forward = face & 1;
    const u = (axis + 1) % 3;
    const v = (axis + 2) % 3;
    const atEdge = cell[axis] === (forward ? size[axis] - 1 : 0);
    const outward = forward ? strides[axis] : -strides[axis];
    const isOpen = (/** @type {number} */ at) =>
      cells[at] === OCCUPIED && !(meshed[at] & (1 << face)) && (atEdge || cells[at + outward] !== OCCUPIED);
    const run = (/** @type {number} */ from, /** @type {number} */ most) => {
      let length = 0;
      while (length < most && isOpen(from + length * strides[u])) length++;
      return length;
    };
    const width = run(first, size[u] - cell[u]);
    if (width === 0) return;
    let height = 1;
    while (cell[v] + height < size[v] && run(first + height * strides[v], width) === width) height++;
    for (let b = 0; b < height; b++)
      for (let a = 0; a < width; a++) meshed[first + a * strides[u] + b * strides[v]] |= 1 << face;
    rectangles.push(face, cell[axis] + forward, cell[u], cell[v], cell[u] + width, cell[v] + height);
  }

  for (let at = cells.indexOf(OCCUPIED); at >= 0; at = cells.indexOf(OCCUPIED, at + 1)) {
    const cell = [at % size[0], Math.floor(at / strides[1]) % size[1], Math.floor(at / strides[2])];
    for (let face = 0; face < 6; face++) if (!(meshed[at] & (1 << face))) grow(at, cell, face);
  }
  return triangles(rectangles);
}

const CORNERS = [
  [2, 3],
  [4, 3],
  [4, 5],
  [2, 5],
];
const WINDINGS = [
  [0, 2, 1, 0, 3, 2],
  [0, 1, 2, 0, 2, 3],
];

/** @param {number[]} rectangles */
function triangles(rectangles) {
  const count = rectangles.length / 6;
  const positions = new Uint16Array(12 * count);
  const faces = new Uint8Array(4 * count);
  const indices = new Uint32Array(6 * count);
  for (let number = 0; number < count; number++) {
    const face = rectangles[6 * number];
    const axis = face >> 1;
    for (let corner = 0; corner < 4; corner++) {
      const vertex = 4 * number + corner;
      faces[vertex] = face;
      positions[3 * vertex + axis] = rectangles[6 * number + 1];
      positions[3 * vertex + ((axis + 1) % 3)] = rectangles[6 * number + CORNERS[corner][0]];
      positions[3 * vertex + ((axis + 2) % 3)] = rectangles[6 * number + CORNERS[corner][1]];
    }
    for (let index = 0; index < 6; index++) indices[6 * number + index] = 4 * number + WINDINGS[face & 1][index];
  }
  return new BufferGeometry()
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("face", new BufferAttribute(faces, 1))
    .setIndex(new BufferAttribute(indices, 1));
}
