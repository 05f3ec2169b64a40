// Walk mode. The command moves the runtime's own character, and this keeps its state and its time.

/** @import { Footing } from './api.js' */
/** @import { Controls } from './controls.js' */
/** @import { Vec3 } from './math.js' */
import * as api from './api.js';
import { byId, coordinates, fill, find } from './dom.js';
import { add, mix } from './math.js';

const TICK = 1 / 60;
const MOST_TICKS = 30;

export class Walker {
  /** Where it is drawn, which follows where it is smoothly. */
  feet;
  /** @type {Pick<Footing, 'feet'> & Partial<Footing>} */
  #footing;
  #start;
  #owed = 0;
  #isWaiting = false;

  /** @param {Vec3} start */
  constructor(start) {
    this.#start = this.feet = start;
    this.#footing = { feet: start };
  }

  restart() {
    this.#footing = { feet: this.#start };
    this.feet = this.#start;
  }

  /** @param {Vec3} offset By how much the page's coordinates of everything have changed. */
  shift(offset) {
    this.#start = add(this.#start, offset);
    this.feet = add(this.feet, offset);
    this.#footing = { feet: this.feet };
  }

  /** @type {(seconds: number, controls: Controls, origin: Vec3) => Promise<void>} */
  async advance(seconds, controls, origin) {
    this.feet = mix(this.feet, this.#footing.feet, 1 - Math.exp(-40 * seconds));
    this.#owed = Math.min(this.#owed + seconds, MOST_TICKS * TICK);
    const [ticks, before] = [Math.floor(this.#owed / TICK), this.#footing];
    if (this.#isWaiting || ticks === 0) return;
    this.#owed -= ticks * TICK;
    this.#isWaiting = true;
    const passes_dynamic = find('#passes-dynamic', HTMLInputElement).checked;
    const stride = { state: before.state ?? null, feet: before.feet, ticks, passes_dynamic, ...controls.takeWish() };
    const footing = await api.walk(stride).finally(() => {
      this.#isWaiting = false;
    });
    if (this.#footing !== before) return;
    this.#footing = footing;
    const { ground, isSteep, wall, feet } = footing;
    const below = ground === null ? 'In the air' : `${isSteep ? 'Sliding on' : 'On'} ${ground}`;
    fill(byId('footing'), `${below}${wall === null ? '' : `, against ${wall}`}, at ${coordinates(add(origin, feet))}`);
  }
}
