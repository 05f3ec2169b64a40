// Surfaces and instances on the GPU.

/** @import { Form, Patch } from './api.js' */
/** @import { Bounds } from './math.js' */
import * as api from './api.js';

/** @typedef {{array: WebGLVertexArrayObject, buffers: WebGLBuffer[], indices: number, patches: Patch[], bounds: Bounds}} Mesh */

/** In texels, of which each instance has four. Every WebGL 2 allows this many. */
export const TEXTURE_WIDTH = 2048;

/**
 * @param {WebGL2RenderingContext} gl
 * @param {{vertices: Float32Array, indices: Uint32Array, distances?: Float32Array, patches: Patch[], bounds: Bounds}} surface
 * @returns {Mesh}
 */
export function upload(gl, { vertices, indices, distances, patches, bounds }) {
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  const buffers = [indices, vertices, ...(distances?.length ? [distances] : [])].map((data, at) => {
    const [buffer, target] = [gl.createBuffer(), at === 0 ? gl.ELEMENT_ARRAY_BUFFER : gl.ARRAY_BUFFER];
    gl.bindBuffer(target, buffer);
    gl.bufferData(target, data, gl.STATIC_DRAW);
    if (at > 0) {
      gl.enableVertexAttribArray(at - 1);
      gl.vertexAttribPointer(at - 1, data === vertices ? 3 : 1, gl.FLOAT, false, 0, 0);
    }
    return buffer;
  });
  return { array, buffers, indices: indices.length, patches, bounds };
}

/** @type {(gl: WebGL2RenderingContext, texture: WebGLTexture, instances: Float32Array) => void} */
export function uploadInstances(gl, texture, instances) {
  const rows = Math.ceil(instances.length / (4 * TEXTURE_WIDTH)) || 1;
  const texels = new Float32Array(4 * TEXTURE_WIDTH * rows);
  texels.set(instances);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, TEXTURE_WIDTH, rows, 0, gl.RGBA, gl.FLOAT, texels);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
}

/** One form of the level's surfaces. A key is a hash of the shape, so what is here never goes stale. */
export class Meshes {
  /** @type {Map<string, Mesh>} */
  #held = new Map();
  #gl;
  #form;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Form} form
   */
  constructor(gl, form) {
    this.#gl = gl;
    this.#form = form;
  }

  /** @param {string} key */
  get(key) {
    return this.#held.get(key);
  }

  /** @param {string[]} keys Those of them that are missing are fetched. */
  async fetch(keys) {
    const missing = keys.filter((key) => !this.#held.has(key));
    if (missing.length === 0) return;
    const { header, floats, words } = await api.surfaces(this.#form, missing);
    for (const { key, vertices, indices, distances, patches, bounds } of header) {
      const arrays = { vertices: floats(vertices), indices: words(indices), distances: floats(distances) };
      this.#held.set(key, upload(this.#gl, { ...arrays, patches, bounds }));
    }
  }

  /** @param {string[]} keys All others are freed. */
  keep(keys) {
    const kept = new Set(keys);
    for (const [key, { array, buffers }] of this.#held) {
      if (kept.has(key)) continue;
      this.#gl.deleteVertexArray(array);
      for (const buffer of buffers) this.#gl.deleteBuffer(buffer);
      this.#held.delete(key);
    }
  }
}
