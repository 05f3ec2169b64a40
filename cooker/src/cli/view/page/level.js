// One version of the level, as the command has drawn it.

/** @import { Bundle, Drawing } from './api.js' */
/** @import { Bounds } from './math.js' */
import { around, column, union, vec3 } from './math.js';

/** @typedef {{type: 'body' | 'marker' | 'joint', index: number}} Member */

/** The words of a body's record, and of an instance's. */
const BODY = { size: 9, cost: 6, signature: 7, sort: 8 };
const INSTANCE = { size: 16, body: 12, hasChanged: 15 };

export class Level {
  #floats;
  #words;
  /** @type {?Map<string, number>} */
  #indices = null;

  /** @param {Bundle<Drawing>} bundle */
  constructor({ header, floats, words }) {
    this.drawing = header;
    this.instances = floats(header.instances);
    this.#floats = floats(header.bodies);
    this.#words = words(header.bodies);
    this.surfaces = [...new Set(header.batches.map((batch) => batch.surface))];
    this.bounds = this.#measure();
    this.highestCost = header.names.reduce((most, _, body) => Math.max(most, this.cost(body)), 2);
  }

  /** @returns {Bounds} */
  #measure() {
    const floats = this.#floats;
    if (floats.length === 0) return around([0, 0, 0], 1);
    const [min, max] = this.boundsOf({ type: 'body', index: 0 });
    for (let at = 0; at < floats.length; at += BODY.size) {
      for (let axis = 0; axis < 3; axis++) {
        min[axis] = Math.min(min[axis], floats[at + axis]);
        max[axis] = Math.max(max[axis], floats[at + 3 + axis]);
      }
    }
    return [min, max];
  }

  /** @param {number} body */
  sort(body) {
    return this.drawing.sorts[this.#words[body * BODY.size + BODY.sort]];
  }

  /** @param {number} body */
  cost(body) {
    return this.#floats[body * BODY.size + BODY.cost];
  }

  /** @param {Member} member */
  nameOf({ type, index }) {
    return type === 'body' ? this.drawing.names[index] : this.drawing[`${type}s`][index].name;
  }

  /** @type {(member: Member) => Bounds} */
  boundsOf({ type, index }) {
    if (type !== 'body') return around(column(this.drawing[`${type}s`][index].rows, 3), 1.2);
    const at = index * BODY.size;
    return [vec3((axis) => this.#floats[at + axis]), vec3((axis) => this.#floats[at + 3 + axis])];
  }

  /** @type {(type: Member['type'], name: string) => ?Member} */
  find(type, name) {
    this.#indices ??= new Map(this.drawing.names.map((name, body) => [name, body]));
    const index =
      type === 'body' ? this.#indices.get(name) : this.drawing[`${type}s`].findIndex((it) => it.name === name);
    return index === undefined || index < 0 ? null : { type, index };
  }

  /** @type {(node: string) => ?Bounds} Around all the bodies below a node. */
  boundsBelow(node) {
    const below = this.drawing.names.flatMap((name, index) => (name.startsWith(`${node}/`) ? index : []));
    return below.length > 0 ? below.map((index) => this.boundsOf({ type: 'body', index })).reduce(union) : null;
  }

  /**
   * Marks the instances of the bodies that are new or differ, and counts the changes.
   * @param {Level} earlier
   */
  compare(earlier) {
    let added = 0;
    const hasChanged = this.drawing.names.map((name, body) => {
      // Most bodies keep their place in the list, which spares looking up their names.
      const was = earlier.drawing.names[body] === name ? body : earlier.find('body', name)?.index;
      added += Number(was === undefined);
      return (
        was === undefined ||
        earlier.#words[was * BODY.size + BODY.signature] !== this.#words[body * BODY.size + BODY.signature]
      );
    });
    for (let at = 0; at < this.instances.length; at += INSTANCE.size) {
      this.instances[at + INSTANCE.hasChanged] = Number(hasChanged[this.instances[at + INSTANCE.body]]);
    }
    const removed = earlier.drawing.names.length + added - hasChanged.length;
    return { added, changed: hasChanged.filter(Boolean).length - added, removed };
  }
}
