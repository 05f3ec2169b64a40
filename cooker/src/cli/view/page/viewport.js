// The canvas: its size, its context, and a picture whenever one is asked for.

/** @import { Camera } from './camera.js' */
/** @import { Vec3 } from './math.js' */
import { byId, fill, make, notify } from './dom.js';
import { Renderer } from './renderer.js';

const MOST_LABELS = 24;

export class Viewport {
  /** @type {?Renderer} There is none without WebGL 2. */
  renderer = null;
  #isDue = false;
  /** @type {?number} When the last picture was drawn, if it asked for another. */
  #last = null;
  #canvas;
  #camera;
  #draw;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {(seconds: number) => boolean} draw Draws, and says whether anything still moves.
   */
  constructor(canvas, camera, draw) {
    this.#canvas = canvas;
    this.#camera = camera;
    this.#draw = draw;
    const gl = canvas.getContext('webgl2');
    if (gl) this.renderer = new Renderer(gl);
    else {
      const help =
        'Turn on hardware acceleration, or try another browser. The lists still work, and `hullpack render` draws a picture.';
      notify('webgl', 'This browser has no WebGL 2, so the level cannot be drawn.', help);
    }
    canvas.addEventListener('webglcontextlost', () => {
      this.renderer = null;
      notify('webgl', 'The browser has taken the graphics card from this page.', 'Reload the page to draw again.');
    });
    this.#fit();
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  #fit() {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
      (side) => Math.round(side * devicePixelRatio) || 1,
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#camera.aspect = width / height;
  }

  /** Nothing is drawn while nothing changes, so an open page costs the artist's machine nothing. */
  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame((now) => {
      this.#isDue = false;
      this.#fit();
      const goesOn = this.#draw(Math.min((now - (this.#last ?? now)) / 1000, 0.25));
      this.#last = goesOn ? now : null;
      if (goesOn) this.redraw();
    });
  }

  /** @param {{text: string, point: Vec3}[]} labels The nearest of them are shown. */
  label(labels) {
    const { clientWidth, clientHeight } = this.#canvas;
    const placed = labels
      .map(({ text, point }) => ({ text, place: this.#camera.project(point) }))
      .filter(({ place: [x, y, depth] }) => depth > 0 && Math.abs(x) < 1 && Math.abs(y) < 1)
      .sort((a, b) => a.place[2] - b.place[2]);
    const elements = placed.slice(0, MOST_LABELS).map(({ text, place: [x, y] }) => {
      const element = make('bdi', '', text);
      element.style.translate = `calc(${((1 + x) * clientWidth) / 2}px - 50%) calc(${((1 - y) * clientHeight) / 2}px - 120%)`;
      return element;
    });
    fill(byId('labels'), ...elements);
  }
}
