// The tab that searches for leaks.

/** @import { Leak } from './api.js' */
/** @import { Vec3 } from './math.js' */
import * as api from './api.js';
import { byId, coordinates, counted, fill, find, make } from './dom.js';

const INTRODUCTION =
  'A character walks and jumps everywhere from the spawn markers, and reports where it falls out of the level.';

export class LeakList {
  /** @type {Leak[]} */
  leaks = [];
  /** @type {?Leak} */
  chosen = null;
  /** @type {?AbortController} */
  #search = null;
  #on;

  /** @param {{start(): ?{at: ?Vec3}, found(): void, chose(leak: Leak): void}} on `start` gives nothing if there is nowhere to start. */
  constructor(on) {
    this.#on = on;
    byId('find-leaks').onclick = () => (this.#search ? this.#search.abort() : this.#find());
    this.#show([], INTRODUCTION);
  }

  /** Says that the level is no longer the one that was searched. */
  outdate() {
    this.#search?.abort();
    const remark = this.leaks.length > 0 ? 'The level has changed since these were found.' : INTRODUCTION;
    this.#show(this.leaks, remark);
  }

  async #find() {
    const start = this.#on.start();
    if (!start) return this.#show([], 'The level has no spawn marker. Click on a floor to start from there.');
    const [button, bar] = [byId('find-leaks'), find('#leak-progress', HTMLProgressElement)];
    const poll = async () => Object.assign(bar, { value: Math.max(bar.value, await api.searched().catch(() => 0)) });
    const timer = setInterval(poll, 200);
    this.#search = new AbortController();
    const { signal } = this.#search;
    Object.assign(bar, { hidden: false, value: 0 });
    fill(button, 'Stop');
    try {
      const { leaks, area } = await api.leaks(start.at, signal);
      const ground = `in the ${area.toLocaleString('en')} m² that the player reaches.`;
      this.#show(leaks, `${leaks.length > 0 ? counted(leaks.length, 'leak') : 'No leak'} ${ground}`);
    } catch (error) {
      if (!signal.aborted) this.#show([], `The search failed: ${error instanceof Error ? error.message : error}`);
    }
    clearInterval(timer);
    this.#search = null;
    bar.hidden = true;
    fill(button, 'Find leaks');
    this.#on.found();
  }

  /** @type {(leaks: Leak[], summary: string) => void} */
  #show(leaks, summary) {
    this.leaks = leaks;
    const rows = leaks.map((leak, index) => {
      const way = `${leak.jumps ? 'With a jump' : 'On foot'}, at ${counted(leak.rim.length, 'spot')}`;
      const title = make('b', '', `Leak ${index + 1} at ${coordinates(leak.position, 1)}`);
      const row = make('button', 'finding', title, make('bdi', '', leak.bodies.join(', ')), make('small', '', way));
      row.dataset.state = 'error';
      row.onclick = () => {
        this.chosen = leak;
        for (const other of rows) other.ariaCurrent = String(other === row);
        this.#on.chose(leak);
      };
      return row;
    });
    fill(byId('leak-rows'), ...rows);
    fill(byId('leak-summary'), summary);
    fill(byId('leaks-count'), leaks.length > 0 && String(leaks.length));
  }
}
