// The lists of bodies and of diagnostics.

/** @import { Finding } from './api.js' */
/** @import { Level, Member } from './level.js' */
import { byId, counted, fill, find, make, swatch } from './dom.js';
import { COLORS } from './lines.js';

/** As `--row` in the style sheet. */
const ROW = 26;
/** Browsers limit the height of an element, which would hold about this many rows. */
const MOST_ROWS = 600_000;
const MOST_FINDINGS = 500;
const SEVERITIES = /** @type {const} */ (['error', 'warning', 'note']);

/** @param {string} name */
export function openTab(name) {
  find(`[name=tab][value=${name}]`, HTMLInputElement).checked = true;
  for (const section of document.querySelectorAll('section')) section.hidden = section.id !== name;
}

/** The bodies, markers and joints. Only the rows that are in sight exist. */
export class MemberList {
  /** @type {?Level} */
  #level = null;
  /** @type {Member[]} */
  #matches = [];
  /** @type {?Member} */
  #selected = null;
  #search = find('#search', HTMLInputElement);
  #scroller = byId('members');
  #choose;

  /** @param {(member: Member) => void} choose */
  constructor(choose) {
    this.#choose = choose;
    this.#search.oninput = () => {
      this.#scroller.scrollTop = 0;
      this.#filter();
    };
    this.#search.onkeydown = ({ key }) => {
      if (key === 'Enter' && this.#matches.length > 0) choose(this.#matches[0]);
    };
    this.#scroller.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
  }

  /** @param {Level} level */
  show(level) {
    this.#level = level;
    this.#filter();
  }

  /** @type {(member: ?Member, reveals: boolean) => void} */
  select(member, reveals) {
    this.#selected = member;
    const row = reveals ? this.#matches.findIndex((it) => this.#isSelected(it)) : -1;
    const { scrollTop, clientHeight } = this.#scroller;
    if (row >= 0 && (row * ROW < scrollTop || (row + 1) * ROW > scrollTop + clientHeight)) {
      this.#scroller.scrollTop = row * ROW - clientHeight / 2;
    }
    this.#draw();
  }

  /** @param {Member} member */
  #isSelected({ type, index }) {
    return this.#selected?.type === type && this.#selected.index === index;
  }

  #filter() {
    const level = this.#level;
    if (!level) return;
    const { names, markers, joints } = level.drawing;
    const words = this.#search.value.toLowerCase().split(' ').filter(Boolean);
    /** @param {Member} member */
    const matches = (member) => {
      const { kind, layer } = summarize(level, member);
      const text = `${level.nameOf(member)} ${kind} ${layer}`.toLowerCase();
      return words.every((word) => text.includes(word));
    };
    /** @type {(type: Member['type'], list: unknown[]) => Member[]} */
    const members = (type, list) => list.map((_, index) => ({ type, index }));
    const all = members('body', names).concat(members('marker', markers), members('joint', joints));
    this.#matches = words.length > 0 ? all.filter(matches) : all;
    fill(byId('scene-count'), this.#matches.length.toLocaleString('en'));
    byId('member-rows').style.height = `${Math.min(this.#matches.length, MOST_ROWS) * ROW}px`;
    this.#draw();
  }

  #draw() {
    const [level, first] = [this.#level, Math.floor(this.#scroller.scrollTop / ROW)];
    if (!level) return;
    const rows = this.#matches.slice(first, first + this.#scroller.clientHeight / ROW + 2).map((member, at) => {
      const [{ kind, color }, name] = [summarize(level, member), level.nameOf(member)];
      const row = make('button', 'member', swatch(color), make('bdi', '', name), make('small', '', kind));
      Object.assign(row, { title: name, ariaCurrent: this.#isSelected(member), onclick: () => this.#choose(member) });
      row.style.top = `${(first + at) * ROW}px`;
      return row;
    });
    const hadFocus = byId('member-rows').contains(document.activeElement);
    fill(byId('member-rows'), ...rows, rows.length === 0 && make('p', 'empty quiet', 'Nothing matches.'));
    if (hadFocus) rows.find((row) => row.ariaCurrent === 'true')?.focus({ preventScroll: true });
  }
}

/** @type {(level: Level, member: Member) => {kind: string, layer: string, color: number}} */
export function summarize(level, { type, index }) {
  if (type === 'joint') return { kind: type, layer: '', color: COLORS.joint };
  if (type === 'marker')
    return { kind: `${level.drawing.markers[index].kind} marker`, layer: '', color: COLORS.marker };
  const { kind, motion, layer, trigger, color } = level.sort(index);
  return { kind: [motion, kind.replace('_', ' '), trigger && 'trigger'].filter(Boolean).join(' '), layer, color };
}

/** @type {(findings: Finding[], choose: (node: string) => void) => void} */
export function showFindings(findings, choose) {
  const gravestFirst = SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity));
  const rows = gravestFirst.slice(0, MOST_FINDINGS).map(({ severity, code, line, node, message, help }) => {
    const place = node ?? (line && `line ${line}`);
    const row = make('button', 'finding', make('b', '', `${severity}: ${code}`));
    row.append(...(place ? [make('bdi', '', place)] : []), make('span', '', message), make('small', '', help));
    row.dataset.state = severity;
    row.onclick = () => node && choose(node);
    return row;
  });
  const rest = findings.length - rows.length;
  const remark =
    rest > 0 ? `${counted(rest, 'more is', 'more are')} not shown. \`hullpack check\` lists all.` : 'There are none.';
  fill(byId('findings'), ...rows, (rest > 0 || rows.length === 0) && make('p', 'empty quiet', remark));
  fill(byId('diagnostics-count'), findings.length > 0 && findings.length.toLocaleString('en'));
  byId('diagnostics-count').dataset.state = gravestFirst[0]?.severity;
}
