// Making elements. Text is only ever appended as text, so a name from a level can never be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  fill(element, ...children);
  return element;
}

/** @type {(element: Element, ...children: Child[]) => void} */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @template {Element} Type
 * @param {string} selector
 * @param {new () => Type} type
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${selector}`);
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => find(`#${id}`, HTMLElement);

/** @type {(color: number) => string} */
export const css = (color) => `#${color.toString(16).padStart(6, '0')}`;

/** @param {number} color */
export function swatch(color) {
  const element = make('i', 'swatch');
  element.style.background = css(color);
  return element;
}

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

/** @type {(point: number[], digits?: number) => string} */
export const coordinates = (point, digits = 2) => point.map((part) => Number(part.toFixed(digits))).join(', ');

/** @type {Map<string, HTMLElement>} */
const notices = new Map();

/**
 * Shows a message over the picture until the next with its topic. One without a title takes it away.
 * @param {string} topic
 * @param {string | false} [title]
 * @param {string} [text]
 * @param {'note' | 'warning' | 'error'} [state]
 */
export function notify(topic, title, text, state = 'error') {
  notices.delete(topic);
  if (title) {
    const notice = make('div', 'card notice', make('b', '', title), text && make('p', 'quiet', text));
    notice.dataset.state = state;
    notices.set(topic, notice);
  }
  fill(byId('notices'), ...notices.values());
}
