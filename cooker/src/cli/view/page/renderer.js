// Drawing one picture.

/** @import { Batch } from './api.js' */
/** @import { Camera } from './camera.js' */
/** @import { Level } from './level.js' */
/** @import { Lines } from './lines.js' */
/** @import { Mesh } from './meshes.js' */
/** @import { Program } from './shaders.js' */
import { center, clamp, distance, distanceToBox, subtract } from './math.js';
import { Meshes, upload, uploadInstances } from './meshes.js';
import { linkPrograms, PAINT } from './shaders.js';

/** @typedef {'kind' | 'material' | 'layer' | 'cost' | 'distance'} Coloring */
/**
 * @typedef {object} Look
 * @property {Coloring} coloring
 * @property {boolean} ghost
 * @property {boolean} edges
 * @property {boolean} triggers
 * @property {number} ceiling All above this height is cut away.
 * @property {number} selected The index of a body, or -1.
 * @property {number} flash How brightly the bodies that have changed glow, from 0 to 1.
 * @property {boolean} isMoving
 */
/** @typedef {{level: Level, texture: WebGLTexture}} Layer */
/** @typedef {{batch: Batch, mesh: Mesh, isBoxed: boolean}} Visible */

/** Once this many triangles are drawn, the farther instances are drawn as their boxes. */
const TRIANGLES = { moving: 3e6, still: 30e6 };
/** So are those that cover less than this share of the picture's height. */
const SPECK = 0.004;
const COLORS = { bare: 0xb8b8b8, trigger: 0xffe04a, edge: 0xff3d7f, ghost: 0xc9a8ff };
const CUBE = {
  vertices: Float32Array.from({ length: 24 }, (_, at) => (Math.floor(at / 3) >> (at % 3)) & 1),
  indices: Uint32Array.from('021123456576014154263673042246135375', Number),
};

export class Renderer {
  #gl;
  #programs;
  #cube;
  #lines;
  /** @type {Partial<Record<'collision' | 'ghost', Layer>>} */
  #layers = {};

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#programs = linkPrograms(gl);
    this.#cube = upload(gl, {
      ...CUBE,
      patches: [],
      bounds: [
        [0, 0, 0],
        [1, 1, 1],
      ],
    });
    this.faces = new Meshes(gl, 'faces');
    this.edges = new Meshes(gl, 'edges');
    this.measured = new Meshes(gl, 'measured');
    this.ghosts = new Meshes(gl, 'ghost');

    this.#lines = { array: gl.createVertexArray(), buffer: gl.createBuffer() };
    gl.bindVertexArray(this.#lines.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#lines.buffer);
    for (const end of [0, 1]) {
      gl.enableVertexAttribArray(end);
      gl.vertexAttribPointer(end, 4, gl.FLOAT, false, 32, 16 * end);
      gl.vertexAttribDivisor(end, 1);
    }
  }

  /** @type {(name: 'collision' | 'ghost', level: Level) => void} */
  show(name, level) {
    const texture = this.#layers[name]?.texture ?? this.#gl.createTexture();
    uploadInstances(this.#gl, texture, level.instances);
    this.#layers[name] = { level, texture };
  }

  /** @type {(camera: Camera, look: Look, lines: Lines) => void} */
  draw(camera, look, lines) {
    const [gl, { collision, ghost }] = [this.#gl, this.#layers];
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (!collision) return;
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    // Faces give way to the lines that lie on them.
    gl.enable(gl.POLYGON_OFFSET_FILL);
    gl.polygonOffset(1, 1);

    const { bounds, highestCost } = collision.level;
    const far = distance(camera.eye, center(bounds)) + 3 * distance(...bounds) + 200;
    const matrix = camera.matrix(clamp(camera.distance / 100, 0.05, far / 100), far);
    const { at } = this.#use(this.#programs.surface, camera, matrix);
    gl.uniform1f(at.ceiling, Math.min(look.ceiling, 1e30));
    gl.uniform1f(at.selected, look.selected);
    gl.uniform1f(at.flash, look.flash);
    gl.uniform1f(at.highestCost, highestCost);
    this.#drawCollision(this.#visible(collision, this.faces, camera, look), look);

    if (look.ghost && ghost) {
      gl.uniform1f(at.selected, -1);
      this.#drawGhost(this.#visible(ghost, this.ghosts, camera, look));
    }
    this.#use(this.#programs.line, camera, matrix);
    this.#drawLines(lines);
  }

  /** @type {(program: Program, camera: Camera, matrix: number[]) => Program} */
  #use(program, camera, matrix) {
    this.#gl.useProgram(program.program);
    this.#gl.uniformMatrix4fv(program.at.toClip, false, matrix);
    this.#gl.uniform3fv(program.at.eye, camera.eye);
    return program;
  }

  /** @type {(layer: Layer, meshes: Meshes, camera: Camera, look: Look) => Visible[]} Binds a layer, and culls its batches. */
  #visible({ level, texture }, meshes, camera, look) {
    this.#gl.bindTexture(this.#gl.TEXTURE_2D, texture);
    const [isInSight, eye] = [camera.sight(), camera.eye];
    const nearestFirst = level.drawing.batches
      .filter(({ bounds, trigger }) => bounds[0][1] <= look.ceiling && (look.triggers || !trigger) && isInSight(bounds))
      .map((batch) => ({ batch, away: distanceToBox(eye, batch.bounds) }))
      .sort((a, b) => a.away - b.away);
    let budget = look.isMoving ? TRIANGLES.moving : TRIANGLES.still;
    return nearestFirst.flatMap(({ batch, away }) => {
      const mesh = meshes.get(batch.surface);
      if (!mesh) return [];
      const isSpeck = batch.size < SPECK * 2 * away * camera.spread;
      // One large mesh, such as the ground, would hide the level inside its box.
      const isBoxed = mesh.indices > CUBE.indices.length && (isSpeck || (budget < 0 && batch.count > 1));
      budget -= isBoxed ? 0 : (batch.count * mesh.indices) / 3;
      return { batch, mesh, isBoxed };
    });
  }

  /** @type {(paint: number, opacity: number) => void} */
  #paint(paint, opacity) {
    const [gl, { at }] = [this.#gl, this.#programs.surface];
    gl.uniform1i(at.paint, paint);
    gl.uniform1f(at.opacity, opacity);
    gl.depthMask(opacity === 1);
    if (opacity === 1) gl.disable(gl.BLEND);
    else gl.enable(gl.BLEND);
  }

  /** @type {(visible: Visible, color: ?number, mode?: number) => void} Without a colour, each material has its own. */
  #drawBatch({ batch, mesh, isBoxed }, color, mode = this.#gl.TRIANGLES) {
    const [gl, { at }, drawn] = [this.#gl, this.#programs.surface, isBoxed ? this.#cube : mesh];
    gl.bindVertexArray(drawn.array);
    gl.uniform1i(at.first, batch.first);
    gl.uniform3fv(at.corner, isBoxed ? mesh.bounds[0] : [0, 0, 0]);
    gl.uniform3fv(at.size, isBoxed ? subtract(mesh.bounds[1], mesh.bounds[0]) : [1, 1, 1]);
    const whole = /** @type {const} */ ([drawn.indices, color ?? mesh.patches[0]?.[1]]);
    let start = 0;
    for (const [count, own] of color === null && !isBoxed ? mesh.patches : [whole]) {
      gl.uniform1f(at.color, own ?? batch.inherited ?? COLORS.bare);
      gl.drawElementsInstanced(mode, count, gl.UNSIGNED_INT, 4 * start, batch.count);
      start += count;
    }
  }

  /** @type {(visible: Visible[], look: Look) => void} */
  #drawCollision(visible, { coloring, edges }) {
    const solid = visible.filter(({ batch }) => !batch.trigger);
    this.#paint(coloring === 'kind' || coloring === 'material' ? PAINT.given : PAINT[coloring], 1);
    for (const { batch, mesh, isBoxed } of solid) {
      const measured = coloring === 'distance' ? this.measured.get(batch.surface) : undefined;
      this.#drawBatch({ batch, mesh: measured ?? mesh, isBoxed }, coloring === 'material' ? null : batch.color);
    }
    this.#paint(PAINT.unlit, 1);
    for (const { batch, isBoxed } of edges ? solid : []) {
      const mesh = this.edges.get(batch.surface);
      if (mesh && !isBoxed) this.#drawBatch({ batch, mesh, isBoxed }, COLORS.edge, this.#gl.LINES);
    }
    this.#paint(PAINT.given, 0.2);
    for (const trigger of visible) if (trigger.batch.trigger) this.#drawBatch(trigger, COLORS.trigger);
  }

  /** @param {Visible[]} visible It mostly lies inside the collision, so its nearest surface shows through that. */
  #drawGhost(visible) {
    const gl = this.#gl;
    this.#paint(PAINT.given, 1);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.colorMask(false, false, false, false);
    for (const batch of visible) this.#drawBatch(batch, COLORS.ghost);
    gl.colorMask(true, true, true, true);
    this.#paint(PAINT.given, 0.5);
    for (const batch of visible) this.#drawBatch(batch, COLORS.ghost);
  }

  /** @param {Lines} lines They are faint where something hides them. */
  #drawLines({ numbers }) {
    const [gl, { at }] = [this.#gl, this.#programs.line];
    gl.bindVertexArray(this.#lines.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#lines.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(numbers), gl.STREAM_DRAW);
    gl.uniform2f(
      at.pixelSize,
      (2 * devicePixelRatio) / gl.drawingBufferWidth,
      (2 * devicePixelRatio) / gl.drawingBufferHeight,
    );
    gl.polygonOffset(-4, -400);
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    for (const [test, opacity] of [
      [gl.GREATER, 0.4],
      [gl.LEQUAL, 1],
    ]) {
      gl.depthFunc(test);
      gl.uniform1f(at.opacity, opacity);
      gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, numbers.length / 8);
    }
  }
}
