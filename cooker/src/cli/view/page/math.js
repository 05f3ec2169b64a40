// Vectors and boxes.

/** @typedef {[number, number, number]} Vec3 */
/** @typedef {[min: Vec3, max: Vec3]} Bounds */

/** @type {(make: (axis: number) => number) => Vec3} */
export const vec3 = (make) => [make(0), make(1), make(2)];

/** @type {(a: Vec3, b: Vec3, times?: number) => Vec3} */
export const add = (a, b, times = 1) => vec3((axis) => a[axis] + b[axis] * times);

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** @type {(a: Vec3) => Vec3} Zero stays zero. */
export const normalize = (a) => vec3((axis) => a[axis] / (Math.hypot(...a) || 1));

/** @type {(a: Vec3, b: Vec3, share: number) => Vec3} */
export const mix = (a, b, share) => add(a, subtract(b, a), share);

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(bounds: Bounds) => Vec3} */
export const center = ([min, max]) => mix(min, max, 0.5);

/** @type {(point: Vec3, reach: number) => Bounds} */
export const around = (point, reach) => [add(point, [1, 1, 1], -reach), add(point, [1, 1, 1], reach)];

/** @type {(a: Bounds, b: Bounds) => Bounds} */
export const union = (a, b) => [
  vec3((axis) => Math.min(a[0][axis], b[0][axis])),
  vec3((axis) => Math.max(a[1][axis], b[1][axis])),
];

/** @type {(point: Vec3, bounds: Bounds) => number} */
export const distanceToBox = (point, [min, max]) =>
  distance(
    point,
    vec3((axis) => clamp(point[axis], min[axis], max[axis])),
  );

/** @type {(rows: number[][], column: number) => Vec3} Columns 0 to 2 are a transform's axes, and 3 is its origin. */
export const column = (rows, column) => vec3((axis) => rows[axis][column]);
