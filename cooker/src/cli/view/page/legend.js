// What the colours mean.

/** @import { Level } from './level.js' */
/** @import { Coloring } from './renderer.js' */
import { byId, css, fill, make, swatch } from './dom.js';
import { RAMP, RAMP_DISTANCE } from './shaders.js';

const MOST_SWATCHES = 10;

/** @type {(title: string, least: string, most: string) => HTMLElement[]} */
function ramp(title, least, most) {
  const bar = make('div', 'ramp');
  bar.style.background = `linear-gradient(to right, ${RAMP.map(css)})`;
  return [make('p', '', title), bar, make('div', 'ends', make('span', '', least), make('span', '', most))];
}

/** @type {(level: Level, coloring: Coloring) => HTMLElement[]} */
function rows({ drawing, highestCost }, coloring) {
  if (coloring === 'cost') return ramp('Triangles or points of a body', '1', highestCost.toLocaleString('en'));
  if (coloring === 'distance') return ramp('Distance from the source', '0', `${100 * RAMP_DISTANCE} cm or more`);
  const all = drawing[`${coloring}s`];
  const shown = all
    .slice(0, MOST_SWATCHES)
    .map(([name, color]) => make('p', '', swatch(color), ' ', make('bdi', '', name)));
  return all.length > shown.length ? [...shown, make('p', 'quiet', `and ${all.length - shown.length} more`)] : shown;
}

/** @type {(level: Level, coloring: Coloring) => void} */
export function showLegend(level, coloring) {
  const legend = byId('legend');
  fill(legend, ...rows(level, coloring));
  legend.hidden = !legend.hasChildNodes();
}
