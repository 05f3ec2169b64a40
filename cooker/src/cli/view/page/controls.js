// The mouse and the keyboard.

/** @import { Camera } from './camera.js' */
/** @import { Vec3 } from './math.js' */
import { add, clamp, normalize } from './math.js';

/** @typedef {'orbit' | 'fly' | 'walk'} Mode */

/** In radians for each pixel. */
const TURN = 0.005;
/** A press that moves by fewer pixels is a click. */
const CLICK = 4;
const MOVING_KEYS = /^(Key[WASDQE]|Arrow|Space|Shift)/;

export const HINTS = {
  orbit: 'Drag to orbit · Right-drag to pan · Scroll to zoom · Click to inspect · F to frame',
  fly: 'Drag to look · W A S D to fly · Q E for down and up · Shift for speed · Click to inspect',
  walk: 'Click to take the mouse · W A S D to walk · Space to jump · Scroll to see yourself · R to restart · Esc to let go',
};

export class Controls {
  /** @type {Mode} */
  mode = 'orbit';
  /** @type {Set<string>} By position, so that they are the same on any layout. */
  #keys = new Set();
  #dragged = 0;
  #hasJumped = false;
  #camera;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {{moved(): void, clicked(x: number, y: number): void, pressed(code: string): void}} on
   */
  constructor(canvas, camera, on) {
    this.#camera = camera;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      this.#dragged = 0;
      if (!document.pointerLockElement) canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId) && !document.pointerLockElement) return;
      this.#drag(event, canvas.clientHeight);
      on.moved();
    };
    canvas.onclick = ({ offsetX, offsetY }) => {
      if (this.#dragged > CLICK) return;
      // Where the lock is refused, dragging still turns the head.
      if (this.mode === 'walk') Promise.resolve(canvas.requestPointerLock()).catch(() => {});
      else on.clicked((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#zoom(clamp(event.deltaY, -200, 200) / 600);
      on.moved();
    };
    addEventListener('keydown', (event) => {
      const isTyping = event.target instanceof Element && event.target.matches('select, [type=search]');
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target === canvas && MOVING_KEYS.test(event.code)) {
        event.preventDefault();
        this.#keys.add(event.code);
        this.#hasJumped ||= event.code === 'Space';
        on.moved();
      } else if (!event.repeat) on.pressed(event.code);
    });
    addEventListener('keyup', (event) => this.#keys.delete(event.code));
    canvas.onblur = () => this.#keys.clear();
  }

  /** @type {(event: PointerEvent, height: number) => void} */
  #drag({ movementX, movementY, buttons, shiftKey }, height) {
    const camera = this.#camera;
    this.#dragged += Math.abs(movementX) + Math.abs(movementY);
    if (this.mode === 'fly') camera.look(movementX * TURN, movementY * TURN);
    else if (this.mode === 'walk' || (buttons === 1 && !shiftKey)) camera.orbit(movementX * TURN, movementY * TURN);
    else {
      const [{ right, up }, metres] = [camera.axes, (2 * camera.distance * camera.spread) / height];
      camera.shift(add(add([0, 0, 0], right, -movementX * metres), up, movementY * metres));
    }
  }

  /** @param {number} amount */
  #zoom(amount) {
    const camera = this.#camera;
    if (this.mode === 'walk') camera.distance = clamp(camera.distance + 4 * amount, 0, 12);
    else if (this.mode === 'fly') camera.shift(add([0, 0, 0], camera.axes.back, camera.distance * amount));
    else camera.distance = clamp(camera.distance * Math.exp(amount), 0.2, 1e6);
  }

  /** @type {(positive: string[], negative: string[]) => number} */
  #axis(positive, negative) {
    const [forth, back] = [positive, negative].map((codes) => Number(codes.some((code) => this.#keys.has(code))));
    return forth - back;
  }

  /** @type {(back: Vec3) => Vec3} Where the keys point, for someone whose back is to a direction. */
  #heading(back) {
    const sideways = add([0, 0, 0], this.#camera.axes.right, this.#axis(['KeyD', 'ArrowRight'], ['KeyA', 'ArrowLeft']));
    return add(sideways, back, this.#axis(['KeyS', 'ArrowDown'], ['KeyW', 'ArrowUp']));
  }

  /** What a walker is asked to do. A jump counts even if its key was let go between two calls. */
  takeWish() {
    const [x, , z] = this.#camera.axes.back;
    const jump = this.#hasJumped || this.#keys.has('Space');
    this.#hasJumped = false;
    return { wish: normalize(this.#heading(normalize([x, 0, z]))), jump };
  }

  /** @type {(seconds: number) => boolean} Moves the camera by the keys, and says whether any is down. */
  fly(seconds) {
    const camera = this.#camera;
    const heading = add(this.#heading(camera.axes.back), [0, this.#axis(['KeyE'], ['KeyQ']), 0]);
    if (heading.every((part) => part === 0)) return false;
    const haste = 1 + 3 * this.#axis(['ShiftLeft', 'ShiftRight'], []);
    camera.shift(add([0, 0, 0], normalize(heading), Math.max(camera.distance / 2, 3) * haste * seconds));
    return true;
  }
}
