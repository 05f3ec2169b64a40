// The card that describes the selection.

/** @import { Claim, Description, Explanation, Hit } from './api.js' */
/** @import { Child } from './dom.js' */
/** @import { Level, Member } from './level.js' */
import { byId, coordinates, counted, fill, make } from './dom.js';
import { add, column, subtract } from './math.js';
import { summarize } from './sidebar.js';

/** @typedef {[term: string, value: ?string | undefined, ...remarks: Child[]]} Fact One without a value is left out. */

/** @type {(title: string, facts: Fact[]) => Child[]} */
function section(title, facts) {
  const rows = facts.flatMap(([term, value, ...remarks]) => {
    const below = remarks.filter(Boolean).map((remark) => make('dd', 'remark', remark));
    return value ? [make('dt', '', term), make('dd', '', value), ...below] : [];
  });
  return rows.length > 0 ? [title && make('h3', '', title), make('dl', '', ...rows)] : [];
}

/** @param {Claim} claim The card has no room for the folder of a configuration. */
const whence = ({ source, origin }) =>
  source === 'rule' || source === 'config' ? origin.replace(/ (at|in) .*[\\/]/, ' $1 ') : origin;

/** @param {unknown} value */
const shown = (value) => (typeof value === 'string' ? value : JSON.stringify(value ?? undefined)) ?? 'none';

/** @param {Record<string, unknown>} [kept] */
const properties = (kept = {}) =>
  section(
    'Properties',
    Object.entries(kept).map(([key, value]) => [key, shown(value)]),
  );

/** @type {(level: Level, member: Member, description: Description) => Child[]} */
function overview(level, member, { shape, parts, properties: kept }) {
  const [{ kind, layer }, { origin, markers, joints, names }] = [summarize(level, member), level.drawing];
  if (member.type === 'body') {
    const [min, max] = level.boundsOf(member);
    const facts = section('', [
      ['Kind', parts ? `${kind} of ${counted(parts, 'part')}` : kind],
      ['Shape', shape],
      ['Layer', layer],
      ['Size', `${coordinates(subtract(max, min)).replaceAll(',', ' ×')} m`],
      ['Cost', counted(level.cost(member.index), 'triangle or point', 'triangles or points')],
    ]);
    return [...facts, ...properties(kept)];
  }
  const marker = member.type === 'marker' ? markers[member.index] : null;
  const joint = member.type === 'joint' ? joints[member.index] : null;
  const facts = section('', [
    ['Kind', kind],
    ['Position', coordinates(add(origin, column(level.drawing[`${member.type}s`][member.index].rows, 3)))],
    ['Between', joint?.bodies.map((body) => (body === null ? 'the world' : names[body])).join(' and ')],
  ]);
  return [...facts, ...properties(marker?.properties)];
}

/** @type {(level: Level, hit: Hit) => Child[]} */
function surface(level, { part, kind, material, triangle, point, normal }) {
  const grip = material && `friction ${material.friction}, bounce ${material.restitution}`;
  return section('Surface', [
    ['Part', part && `${part} (${kind})`],
    ['Material', material?.name ?? 'none', grip],
    ['Triangle', triangle?.toString()],
    ['Point', coordinates(add(level.drawing.origin, point))],
    ['Slope', `${Math.round((Math.acos(Math.min(normal[1], 1)) * 180) / Math.PI)}°`],
  ]);
}

/** @type {(explanation: Explanation) => Child[]} */
function reasons({ node, outcome, body, settings }) {
  const facts = settings.map((setting) => {
    const { key, faces, value, source, overruled } = setting;
    const others = overruled.map((claim) => `not ${shown(claim.value)}, from ${whence(claim)}`);
    const term = faces ? `${key} of ${faces}` : key;
    return /** @type {Fact} */ ([term, shown(value), source !== 'default' && `from ${whence(setting)}`, ...others]);
  });
  return [make('h3', '', 'Why'), make('p', '', `${node} ${outcome}${body ? ` ${body}` : ''}.`), ...section('', facts)];
}

/**
 * @param {?{name: string, level: ?Level, member: ?Member, hit: ?Hit, description: Description}} subject
 * @param {() => void} close
 */
export function inspect(subject, close) {
  const card = byId('inspector');
  card.hidden = !subject;
  if (!subject) return;
  const { name, level, member, hit, description } = subject;
  fill(
    card,
    Object.assign(make('button', 'close', '×'), { ariaLabel: 'Close', onclick: close }),
    make('h2', '', make('bdi', '', name)),
    ...(level && member
      ? overview(level, member, description)
      : [make('p', 'quiet', 'It is no body of the level that is shown.')]),
    ...(level && hit ? surface(level, hit) : []),
    ...(description.explanation ? reasons(description.explanation) : []),
  );
}
