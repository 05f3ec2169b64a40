// The calls to `hullpack view`, and the types of their answers.

/** @import { Bounds, Vec3 } from './math.js' */
/** @typedef {[start: number, length: number]} Span Where an array lies in a bundle, in words of four bytes. */
/** @typedef {[name: string, color: number]} Swatch */
/** @typedef {[number, number, number, number][]} Rows The three rows of an affine transform. */
/** @typedef {{severity: 'note' | 'warning' | 'error', code: string, line: ?number, node: ?string, message: string, help: string}} Finding */
/** @typedef {{radius: number, height: number}} Player */
/** @typedef {{revision: number, name: string, level: ?string, isBroken: boolean, hasGhost: boolean, diagnostics: Finding[], player: Player}} News */
/** @typedef {{kind: string, color: number, motion: ?string, layer: string, trigger: boolean}} Sort */
/** @typedef {{name: string, kind: string, rows: Rows, properties: Record<string, unknown>}} Marker */
/** @typedef {{name: string, rows: Rows, bodies: (number | null)[]}} Joint */
/** @typedef {{surface: string, first: number, count: number, bounds: Bounds, size: number, color: number, inherited: ?number, trigger: boolean}} Batch */
/**
 * @typedef {object} Drawing
 * @property {Vec3} origin All else is relative to this point of the level.
 * @property {string[]} names
 * @property {Sort[]} sorts
 * @property {Span} bodies
 * @property {Span} instances
 * @property {Batch[]} batches
 * @property {Marker[]} markers
 * @property {Joint[]} joints
 * @property {Swatch[]} materials
 * @property {Swatch[]} layers
 * @property {Swatch[]} kinds
 * @property {number} undrawn
 */
/** @typedef {'faces' | 'edges' | 'measured' | 'ghost'} Form */
/** @typedef {[indices: number, color: ?number]} Patch */
/** @typedef {{key: string, bounds: Bounds, vertices: Span, indices: Span, distances: Span, patches: Patch[]}} Surface */
/** @typedef {{name: string, friction: number, restitution: number}} Material */
/** @typedef {{body: string, part: ?string, kind: string, triangle: ?number, material: ?Material, point: Vec3, normal: Vec3}} Hit */
/** @typedef {{value: unknown, source: string, origin: string}} Claim */
/** @typedef {{node: string, outcome: string, body: ?string, settings: (Claim & {key: string, faces: ?string, overruled: Claim[]})[]}} Explanation */
/** @typedef {{shape?: ?string, parts?: number, properties?: Record<string, unknown>, explanation?: ?Explanation}} Description */
/** @typedef {{state: ?number[], feet: Vec3, ticks: number, wish: Vec3, jump: boolean, passes_dynamic: boolean}} Stride */
/** @typedef {{state: number[], feet: Vec3, ground: ?string, isSteep: boolean, wall: ?string}} Footing */
/** @typedef {{position: Vec3, bodies: string[], path: Vec3[], jumps: boolean, rim: Vec3[]}} Leak In the level's coordinates. */
/**
 * @template Header
 * @typedef {{header: Header, floats(span: Span): Float32Array, words(span: Span): Uint32Array}} Bundle
 */

/** The command is there, and has said why it cannot answer. Any other failure of a call means that it has stopped. */
export class Refusal extends Error {}

/** @type {(route: string, question: unknown, signal?: AbortSignal) => Promise<Response>} */
async function call(route, question, signal) {
  const headers = { 'Content-Type': 'application/json' };
  const response = await fetch(`/api/${route}`, { method: 'POST', headers, body: JSON.stringify(question), signal });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/**
 * @template Header
 * @param {Response} response
 * @returns {Promise<Bundle<Header>>}
 */
async function unbundle(response) {
  const buffer = await response.arrayBuffer();
  const [jsonLength] = new Uint32Array(buffer, 0, 1);
  return {
    header: JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, jsonLength))),
    floats: ([start, length]) => new Float32Array(buffer, 4 + jsonLength + 4 * start, length),
    words: ([start, length]) => new Uint32Array(buffer, 4 + jsonLength + 4 * start, length),
  };
}

/** @type {(known: ?number) => Promise<News>} Waits for a revision other than the known one. */
export const news = async (known) => (await call('news', known)).json();

/** @type {(isGhost: boolean) => Promise<Bundle<Drawing>>} */
export const drawing = async (isGhost) => unbundle(await call('drawing', isGhost));

/** @type {(form: Form, keys: string[]) => Promise<Bundle<Surface[]>>} */
export const surfaces = async (form, keys) => unbundle(await call('surfaces', { form, keys }));

/** @type {(ray: {origin: Vec3, direction: Vec3, reach: number, triggers: boolean}) => Promise<?Hit>} */
export const pick = async (ray) => (await call('pick', ray)).json();

/** @type {(name: string, part: ?string) => Promise<Description>} */
export const describe = async (name, part) => (await call('describe', { name, part })).json();

/** @type {(stride: Stride) => Promise<Footing>} */
export const walk = async (stride) => (await call('walk', stride)).json();

/** @type {(at: ?Vec3, signal: AbortSignal) => Promise<{leaks: Leak[], area: number}>} */
export const leaks = async (at, signal) => (await call('leaks', { at }, signal)).json();

/** @type {() => Promise<number>} The share of the search for leaks that is done. */
export const searched = async () => (await call('searched', null)).json();
