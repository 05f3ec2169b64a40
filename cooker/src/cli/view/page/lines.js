// What is drawn over the level as lines: markers, joints, leaks, the selection and the walker.

/** @import { Leak, Player } from './api.js' */
/** @import { Level } from './level.js' */
/** @import { Bounds, Vec3 } from './math.js' */
import { add, center, column, normalize, subtract, vec3 } from './math.js';

export const COLORS = { marker: 0x6fe08f, joint: 0xe07bf0, leak: 0xff4f4a, selection: 0xffc266, walker: 0xffffff };
/** The kind of marker that is a box around ledges which are meant to be open. */
const OPEN_LEDGE = 'open_ledge';

export class Lines {
  /** @type {number[]} For each line, its start, its colour, its end and its width in pixels. */
  numbers = [];

  /** @type {(points: Vec3[], color: number, width?: number) => void} */
  path(points, color, width = 2) {
    for (let at = 1; at < points.length; at++) this.numbers.push(...points[at - 1], color, ...points[at], width);
  }

  /** @type {(middle: Vec3, axes: Vec3[], radius: number, color: number) => void} */
  ring(middle, [x, y], radius, color) {
    const angles = Array.from({ length: 25 }, (_, step) => (step * Math.PI) / 12);
    this.path(
      angles.map((angle) => add(add(middle, x, radius * Math.cos(angle)), y, radius * Math.sin(angle))),
      color,
    );
  }

  /** @type {(corner: (signs: Vec3) => Vec3, color: number, width?: number) => void} */
  #cube(corner, color, width) {
    const corners = Array.from({ length: 8 }, (_, bits) => corner(vec3((axis) => ((bits >> axis) & 1) * 2 - 1)));
    for (const [bits, from] of corners.entries()) {
      for (const bit of [1, 2, 4]) if (!(bits & bit)) this.path([from, corners[bits | bit]], color, width);
    }
  }

  /** @param {Bounds} bounds */
  selection([min, max]) {
    this.#cube((signs) => vec3((axis) => (signs[axis] < 0 ? min : max)[axis]), COLORS.selection, 1.5);
  }

  /** @type {(point: Vec3, normal: Vec3, size: number) => void} */
  pin(point, normal, size) {
    this.path([point, add(point, normal, size)], COLORS.walker);
    this.path([point, point], COLORS.walker, 6);
  }

  /** @param {Level} level */
  markers(level) {
    for (const { kind, rows } of level.drawing.markers) {
      const [x, y, z, origin] = [0, 1, 2, 3].map((at) => column(rows, at));
      if (kind === OPEN_LEDGE) {
        this.#cube((signs) => add(add(add(origin, x, signs[0]), y, signs[1]), z, signs[2]), COLORS.marker);
        continue;
      }
      // A glTF node faces +Z.
      const [side, up, front] = [x, y, z].map(normalize);
      const outline = [
        add(origin, front, 0.5),
        add(origin, side, 0.25),
        add(origin, front, -0.25),
        add(origin, side, -0.25),
      ];
      this.path([...outline, outline[0]], COLORS.marker);
      this.path([origin, add(origin, up)], COLORS.marker);
    }
  }

  /** @param {Level} level */
  joints(level) {
    for (const { rows, bodies } of level.drawing.joints) {
      const [x, y, z, origin] = [0, 1, 2, 3].map((at) => column(rows, at));
      for (const axes of [
        [x, y],
        [y, z],
        [z, x],
      ])
        this.ring(origin, axes, 0.14, COLORS.joint);
      for (const index of bodies) {
        if (index !== null) this.path([origin, center(level.boundsOf({ type: 'body', index }))], COLORS.joint, 1);
      }
    }
  }

  /** @type {(leak: Leak, origin: Vec3, isChosen: boolean) => void} */
  leak({ position, path, rim }, origin, isChosen) {
    const color = isChosen ? COLORS.selection : COLORS.leak;
    this.path(
      path.map((point) => subtract(point, origin)),
      color,
      isChosen ? 4 : 2,
    );
    for (const point of rim) this.path([subtract(point, origin), subtract(point, origin)], COLORS.leak, 6);
    const exit = subtract(position, origin);
    this.ring(
      exit,
      [
        [1, 0, 0],
        [0, 0, 1],
      ],
      0.5,
      color,
    );
    this.path([add(exit, [0, 1, 0]), add(exit, [0, -3, 0])], color, 3);
  }

  /** @type {(feet: Vec3, player: Player) => void} */
  walker(feet, { radius, height }) {
    const [low, high] = [radius, height - radius].map((y) => add(feet, [0, y, 0]));
    for (const middle of [low, high])
      this.ring(
        middle,
        [
          [1, 0, 0],
          [0, 0, 1],
        ],
        radius,
        COLORS.walker,
      );
    const angles = Array.from({ length: 27 }, (_, step) => ((step % 26) - Number(step % 26 > 12)) * (Math.PI / 12));
    for (const side of /** @type {Vec3[]} */ ([
      [1, 0, 0],
      [0, 0, 1],
    ])) {
      const outline = angles.map((angle, step) =>
        add(add(step % 26 > 12 ? low : high, side, radius * Math.cos(angle)), [0, radius * Math.sin(angle), 0]),
      );
      this.path(outline, COLORS.walker);
    }
  }
}
