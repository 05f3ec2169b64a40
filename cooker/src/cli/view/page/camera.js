// Where the eye is. Orbiting, flying and walking all move this one camera.

/** @import { Bounds, Vec3 } from './math.js' */
import { add, center, clamp, dot, mix, normalize, subtract, vec3 } from './math.js';

const STEEPEST = 1.55;
const GLIDE_MS = 350;
/** What is framed has this much room, and is no nearer than this many metres, so that its surroundings show. */
const [MARGIN, NEAREST] = [1.08, 4];

export class Camera {
  /** @type {Vec3} */
  target = [0, 0, 0];
  /** From the eye to the target. It is 0 in the first person. */
  distance = 10;
  bearing = 0.6;
  elevation = 0.6;
  /** The tangent of half the vertical field of view. */
  spread = 0.42;
  aspect = 1;
  /** @type {?{start: number, from: Vec3, to: Vec3, distances: [number, number]}} */
  #glide = null;

  /** @returns {{right: Vec3, up: Vec3, back: Vec3}} */
  get axes() {
    const [sin, cos] = [Math.sin(this.bearing), Math.cos(this.bearing)];
    const [rise, run] = [Math.sin(this.elevation), Math.cos(this.elevation)];
    return { right: [cos, 0, -sin], up: [-sin * rise, run, -cos * rise], back: [sin * run, rise, cos * run] };
  }

  get eye() {
    return add(this.target, this.axes.back, this.distance);
  }

  /** @type {(across: number, down: number) => void} Turns about the target, by angles. */
  orbit(across, down) {
    this.bearing -= across;
    this.elevation = clamp(this.elevation + down, -STEEPEST, STEEPEST);
  }

  /** @type {(across: number, down: number) => void} Turns about the eye. */
  look(across, down) {
    const eye = this.eye;
    this.orbit(across, down);
    this.target = add(eye, this.axes.back, -this.distance);
  }

  /** @param {Vec3} offset */
  shift(offset) {
    this.#glide = null;
    this.target = add(this.target, offset);
  }

  /** @type {(bounds: Bounds, isAtOnce?: boolean) => void} */
  frame(bounds, isAtOnce = false) {
    const [{ right, up, back }, middle] = [this.axes, center(bounds)];
    const needs = Array.from({ length: 8 }, (_, bits) => {
      const corner = subtract(
        vec3((axis) => bounds[(bits >> axis) & 1][axis]),
        middle,
      );
      const aside = Math.max(Math.abs(dot(corner, right)) / this.aspect, Math.abs(dot(corner, up)));
      return dot(corner, back) + (MARGIN * aside) / this.spread;
    });
    const start = performance.now() - (isAtOnce ? GLIDE_MS : 0);
    this.#glide = { start, from: this.target, to: middle, distances: [this.distance, Math.max(...needs, NEAREST)] };
    this.glide();
  }

  /** Goes on to what was framed, and says whether it moved. */
  glide() {
    if (!this.#glide) return false;
    const { start, from, to, distances } = this.#glide;
    const share = 1 - (1 - Math.min((performance.now() - start) / GLIDE_MS, 1)) ** 3;
    this.target = mix(from, to, share);
    this.distance = distances[0] + (distances[1] - distances[0]) * share;
    if (share === 1) this.#glide = null;
    return true;
  }

  /** @type {(x: number, y: number) => Vec3} Through a point of the picture, from -1 to 1 with y up. */
  direction(x, y) {
    const { right, up, back } = this.axes;
    return normalize(add(add(subtract([0, 0, 0], back), right, x * this.spread * this.aspect), up, y * this.spread));
  }

  /** @type {(point: Vec3) => Vec3} A point's place in the picture, and its depth, which is negative behind the eye. */
  project(point) {
    const [{ right, up, back }, offset] = [this.axes, subtract(point, this.eye)];
    const depth = -dot(offset, back);
    return [dot(offset, right) / (depth * this.spread * this.aspect), dot(offset, up) / (depth * this.spread), depth];
  }

  /** @returns {(bounds: Bounds) => boolean} Whether any of a box may be in the picture. */
  sight() {
    const [{ right, up, back }, eye] = [this.axes, this.eye];
    const outward = [-1, 1].flatMap((side) => [
      add(back, right, side / (this.spread * this.aspect)),
      add(back, up, side / this.spread),
    ]);
    const limits = outward.map((normal) => dot(normal, eye));
    return ([min, max]) =>
      outward.every(
        ([x, y, z], side) =>
          x * (x > 0 ? min : max)[0] + y * (y > 0 ? min : max)[1] + z * (z > 0 ? min : max)[2] <= limits[side],
      );
  }

  /** @type {(near: number, far: number) => number[]} By columns, from an offset from the eye to clip space. */
  matrix(near, far) {
    const { right, up, back } = this.axes;
    const [scaleX, scaleY, scaleZ] = [1 / (this.spread * this.aspect), 1 / this.spread, (far + near) / (near - far)];
    const axes = [0, 1, 2].flatMap((axis) => [
      right[axis] * scaleX,
      up[axis] * scaleY,
      back[axis] * scaleZ,
      -back[axis],
    ]);
    return [...axes, 0, 0, (2 * far * near) / (near - far), 0];
  }
}
