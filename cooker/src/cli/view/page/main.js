// Wires the page together, and follows the command's news.

/** @import { Hit, News } from './api.js' */
/** @import { Mode } from './controls.js' */
/** @import { Member } from './level.js' */
/** @import { Vec3 } from './math.js' */
/** @import { Coloring } from './renderer.js' */
import * as api from './api.js';
import { Camera } from './camera.js';
import { Controls, HINTS } from './controls.js';
import { byId, counted, fill, find, notify } from './dom.js';
import { inspect } from './inspector.js';
import { LeakList } from './leaks.js';
import { showLegend } from './legend.js';
import { Level } from './level.js';
import { Lines } from './lines.js';
import { add, around, column, subtract } from './math.js';
import { MemberList, openTab, showFindings } from './sidebar.js';
import { Viewport } from './viewport.js';
import { Walker } from './walk.js';

const FLASH_MS = 1400;
/** How long the camera must rest before the picture is drawn in full. */
const SETTLE_MS = 150;
const RETRY_MS = 1000;
/** A walker that is this far below everything, in metres, has left the level. */
const ABYSS = 15;
/** @type {Record<string, Mode>} */
const MODE_KEYS = { Digit1: 'orbit', Digit2: 'fly', Digit3: 'walk' };

/** @type {?News} */
let news = null;
/** @type {?Level} */
let level = null;
/** @type {?{type: Member['type'], name: string, hit: ?Hit}} By name, so that it outlasts a save. */
let selection = null;
/** @type {?Walker} */
let walker = null;
/** The pack that is shown, and the revision whose source is. */
const loaded = { level: '', ghost: -1 };
const times = { changed: -Infinity, moved: -Infinity };
let loading = Promise.resolve();

const canvas = find('#canvas', HTMLCanvasElement);
const form = find('#options', HTMLFormElement);
const camera = new Camera();
const viewport = new Viewport(canvas, camera, draw);
const controls = new Controls(canvas, camera, { moved, clicked: (x, y) => pick(x, y).catch(report), pressed });
const members = new MemberList((member) => level && choose(member.type, level.nameOf(member)));
const leaks = new LeakList({
  start() {
    if (spawn()) return { at: null };
    return level && selection?.hit ? { at: add(level.drawing.origin, selection.hit.point) } : null;
  },
  found: () => viewport.redraw(),
  chose: ({ position }) => level && frame(around(subtract(position, level.drawing.origin), 4)),
});

function options() {
  const data = new FormData(form);
  const [cut, [low, high]] = [Number(data.get('cut')), level?.bounds.map((corner) => corner[1]) ?? [0, 0]];
  const [ghost, edges, triggers, markers, joints] = ['ghost', 'edges', 'triggers', 'markers', 'joints'].map((name) =>
    data.has(name),
  );
  const coloring = /** @type {Coloring} */ (data.get('coloring') ?? 'kind');
  return { coloring, ghost, edges, triggers, markers, joints, ceiling: cut < 1 ? low + cut * (high - low) : Infinity };
}

const selected = () => (selection && level?.find(selection.type, selection.name)) ?? null;
const spawn = () => level?.drawing.markers.find(({ kind }) => kind === 'spawn');

/** @param {unknown} error If the command has stopped, `follow` says so. */
function report(error) {
  if (error instanceof api.Refusal) notify('refusal', 'hullpack could not do that.', error.message, 'warning');
  else if (!(error instanceof TypeError)) reportError(error);
}

function moved() {
  times.moved = performance.now();
  viewport.redraw();
}

/** @param {number} seconds */
function draw(seconds) {
  if (!level || !news) return false;
  const [shown, member, lines, { origin, markers }] = [options(), selected(), new Lines(), level.drawing];
  if (walker) {
    walker.advance(seconds, controls, origin).catch(report);
    if (walker.feet[1] < level.bounds[0][1] - ABYSS)
      restartWalk('You fell out of the level, and are back at the start.');
    camera.target = add(walker.feet, [0, news.player.height - news.player.radius, 0]);
    if (camera.distance > news.player.radius) lines.walker(walker.feet, news.player);
  }
  if (walker || controls.fly(seconds) || camera.glide()) times.moved = performance.now();
  if (shown.markers) lines.markers(level);
  if (shown.joints) lines.joints(level);
  if (member) lines.selection(level.boundsOf(member));
  if (selection?.hit) lines.pin(selection.hit.point, selection.hit.normal, camera.distance / 30);
  for (const leak of leaks.leaks) lines.leak(leak, origin, leak === leaks.chosen);

  const flash = Math.max(1 - (performance.now() - times.changed) / FLASH_MS, 0);
  const isMoving = flash > 0 || performance.now() - times.moved < SETTLE_MS;
  viewport.renderer?.draw(
    camera,
    { ...shown, selected: member?.type === 'body' ? member.index : -1, flash, isMoving },
    lines,
  );
  const labels = shown.markers && viewport.renderer ? markers : [];
  viewport.label(
    labels.map(({ name, rows }) => ({ text: name.replace(/.*\//, ''), point: add(column(rows, 3), [0, 1, 0]) })),
  );
  return isMoving;
}

/** @type {(x: number, y: number) => Promise<void>} */
async function pick(x, y) {
  const [{ ceiling, triggers }, eye, direction] = [options(), camera.eye, camera.direction(x, y)];
  // What is cut away cannot be picked, so the ray begins or ends at the cut.
  const toCut = (ceiling - eye[1]) / direction[1];
  const isAbove = eye[1] > ceiling;
  const origin = isAbove ? add(eye, direction, toCut) : eye;
  const reach = Math.min(!isAbove && direction[1] > 0 ? toCut : Infinity, 1e7);
  const hit = level && !(isAbove && direction[1] >= 0) ? await api.pick({ origin, direction, reach, triggers }) : null;
  select(hit && { type: 'body', name: hit.body, hit }, true);
}

/** @type {(next: typeof selection, reveals?: boolean) => void} */
function select(next, reveals = false) {
  selection = next;
  members.select(selected(), reveals);
  viewport.redraw();
  if (!next) return inspect(null, () => {});
  /** @param {api.Description} description */
  const show = (description) => {
    if (selection === next) inspect({ ...next, level, member: selected(), description }, () => select(null));
  };
  show({});
  api.describe(next.name, next.hit?.part ?? null).then(show, report);
}

/** @type {(type: Member['type'], name: string) => void} */
function choose(type, name) {
  select({ type, name, hit: null }, true);
  frameSelection();
}

/** @param {string} node It may be a member, a part of a body, or above several. */
async function chooseNode(node) {
  const own = /** @type {const} */ (['body', 'marker', 'joint']).find((type) => level?.find(type, node));
  choose(own ?? 'body', own ? node : ((await api.describe(node, null)).explanation?.body ?? node));
}

function frameSelection() {
  const member = selected();
  const bounds = member ? level?.boundsOf(member) : selection ? level?.boundsBelow(selection.name) : level?.bounds;
  if (bounds) frame(bounds);
}

/** @param {[Vec3, Vec3]} bounds */
function frame(bounds) {
  if (walker) setMode('orbit');
  camera.frame(bounds);
  moved();
}

/** @param {string} [reason] */
function restartWalk(reason) {
  walker?.restart();
  notify('walk', reason, '', 'warning');
}

/** @returns {Vec3} An orbiting eye is mostly beside the level, so the walker drops in above what it looks at. */
function dropPoint() {
  if (controls.mode === 'fly' || !level) return subtract(camera.eye, [0, news?.player.height ?? 0, 0]);
  return [camera.target[0], Math.min(options().ceiling, level.bounds[1][1]), camera.target[2]];
}

/** @param {Mode} mode */
function setMode(mode) {
  find(`[name=mode][value=${mode}]`, HTMLInputElement).checked = true;
  if (mode === 'walk' && !walker) {
    const marker = spawn();
    camera.shift([0, 0, 0]);
    walker = new Walker(selection?.hit?.point ?? (marker ? column(marker.rows, 3) : dropPoint()));
    // A glTF node faces +Z.
    const [x, , z] = marker && !selection?.hit ? column(marker.rows, 2) : camera.direction(0, 0);
    Object.assign(camera, { distance: 0, bearing: Math.atan2(-x, -z), elevation: 0, spread: 0.7 });
  } else if (mode !== 'walk' && walker) {
    walker = null;
    document.exitPointerLock();
    notify('walk');
    Object.assign(camera, { distance: 8, elevation: 0.5, spread: new Camera().spread });
  }
  controls.mode = mode;
  byId('walking').hidden = !walker;
  fill(byId('hint'), HINTS[mode]);
  canvas.focus();
  moved();
}

/** @param {string} code */
function pressed(code) {
  if (code in MODE_KEYS) setMode(MODE_KEYS[code]);
  else if (code === 'KeyF') frameSelection();
  else if (code === 'KeyR') restartWalk();
  else if (code === 'Escape') select(null);
}

/** @type {(state: string, text: string) => void} */
function setStatus(state, text) {
  byId('status').dataset.state = state;
  fill(byId('status'), text);
}

/** @param {Level} next Takes the place of the level that is shown, and keeps the camera and the selection. */
function adopt(next) {
  const [earlier, { names, origin, undrawn }] = [level, next.drawing];
  let summary = counted(names.length, 'body', 'bodies');
  if (earlier) {
    const changes = Object.entries(next.compare(earlier)).filter(([, count]) => count > 0);
    summary = [summary, ...changes.map(([what, count]) => `${count.toLocaleString('en')} ${what}`)].join(' · ');
    times.changed = performance.now();
    const offset = subtract(earlier.drawing.origin, origin);
    if (offset.some(Boolean)) for (const it of [camera, walker]) it?.shift(offset);
    leaks.outdate();
  } else camera.frame(next.bounds, true);
  level = next;
  byId('status').dataset.summary = summary;
  viewport.renderer?.show('collision', next);
  members.show(next);
  notify(
    'undrawn',
    undrawn > 0 && `${counted(undrawn, 'body has', 'bodies have')} too many parts to draw.`,
    '',
    'warning',
  );
  // The surface that was clicked may be gone.
  select(selection && { ...selection, hit: null });
}

/** Fetches what the latest news and the options need, and frees the rest. */
async function load() {
  const [latest, { renderer }, { ghost, edges, coloring }] = [news, viewport, options()];
  if (!latest?.level) return;
  if (loaded.level !== latest.level) {
    const next = new Level(await api.drawing(false));
    await renderer?.faces.fetch(next.surfaces);
    adopt(next);
    loaded.level = latest.level;
    for (const meshes of [renderer?.faces, renderer?.edges]) meshes?.keep(next.surfaces);
  }
  if (!level) return;
  showLegend(level, coloring);
  showStatus();
  if (!renderer) return;
  if (edges) await renderer.edges.fetch(level.surfaces);
  if (!ghost && coloring !== 'distance') return;
  setStatus('busy', 'Reading the source');
  if (loaded.ghost !== latest.revision) {
    const source = new Level(await api.drawing(true));
    await renderer.ghosts.fetch(source.surfaces);
    renderer.show('ghost', source);
    renderer.ghosts.keep(source.surfaces);
    renderer.measured.keep([]);
    loaded.ghost = latest.revision;
  }
  if (coloring === 'distance') await renderer.measured.fetch(level.surfaces);
}

function showStatus() {
  const errors = news?.diagnostics.filter(({ severity }) => severity === 'error').length ?? 0;
  if (news?.isBroken) setStatus('error', counted(errors, 'error'));
  else if (level) setStatus('good', byId('status').dataset.summary ?? '');
}

/** Loads take turns, so that none frees what another is about to show. */
function refresh() {
  notify('refusal');
  loading = loading
    .then(load)
    .catch(report)
    .finally(() => {
      showStatus();
      viewport.redraw();
    });
  return loading;
}

/** @param {News} next */
function hear(next) {
  if (next.isBroken && !news?.isBroken) openTab('diagnostics');
  news = next;
  document.title = `${next.name} · hullpack`;
  fill(byId('name'), next.name);
  for (const control of document.querySelectorAll('[data-needs-source]'))
    control.toggleAttribute('disabled', !next.hasGhost);
  showFindings(next.diagnostics, (node) => chooseNode(node).catch(report));
  const title = next.level
    ? 'The last save has errors. This is the last good level.'
    : 'The level has errors, so there is nothing to show yet.';
  notify('broken', next.isBroken && title, next.diagnostics.find(({ severity }) => severity === 'error')?.message);
  return refresh();
}

async function follow() {
  /** @type {?number} */
  let known = null;
  for (;;) {
    /** @type {?News} */
    const next = await api.news(known).catch(() => null);
    const help =
      'This picture is no longer updated. Run `hullpack view` again. With the same `--port`, this page picks up.';
    notify('stopped', !next && 'The command has stopped.', help);
    if (!next) {
      // One that is started again counts its revisions anew.
      [known, loaded.ghost] = [null, -1];
      setStatus('error', 'Stopped');
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    } else if (next.revision !== known) {
      known = next.revision;
      await hear(next);
    }
  }
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = ({ target }) => {
  const { ceiling } = options();
  fill(byId('cut-height'), level && ceiling < Infinity ? `${(ceiling + level.drawing.origin[1]).toFixed(1)} m` : 'off');
  if (target instanceof HTMLInputElement && target.name === 'mode') setMode(/** @type {Mode} */ (target.value));
  else if (target instanceof HTMLInputElement && target.name === 'cut') moved();
  else refresh();
};
find('nav', HTMLElement).onchange = ({ target }) => target instanceof HTMLInputElement && openTab(target.value);
byId('frame').onclick = frameSelection;
byId('passes-dynamic').onchange = () => canvas.focus();
setMode('orbit');
follow();
