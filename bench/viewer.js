// Times how long a save takes to reach the viewer's page, and how long the page's script takes for a picture.
// usage: HULLPACK=path/to/hullpack node bench/viewer.js LEVEL.glb...   (after `npm ci --prefix tests/viewer`)

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { launch, Session } from '../tests/viewer/session.js';

const SAVES = 7;

/** @type {(glb: Buffer, height: number) => Buffer} The same file, with its first mesh at another height. */
function edited(glb, height) {
  const end = 20 + glb.readUInt32LE(12);
  const document = JSON.parse(glb.toString('utf8', 20, end));
  const node = document.nodes.find((/** @type {object} */ node) => 'mesh' in node);
  Object.assign(node, { matrix: undefined, translation: [0, height, 0] });
  const text = Buffer.from(JSON.stringify(document));
  const json = Buffer.concat([text, Buffer.alloc(-text.length & 3, ' ')]);
  const result = Buffer.concat([glb.subarray(0, 20), json, glb.subarray(end)]);
  result.writeUInt32LE(result.length, 8);
  result.writeUInt32LE(json.length, 12);
  return result;
}

/** Runs in the page. It drops the draw calls, since without a graphics card they would take both cores. */
function instrument() {
  WebGL2RenderingContext.prototype.drawElementsInstanced = () => {};
  const request = requestAnimationFrame;
  globalThis.frameTimes = [];
  globalThis.requestAnimationFrame = (draw) =>
    request((now) => {
      const start = performance.now();
      draw(now);
      frameTimes.push(performance.now() - start);
    });
  new MutationObserver(() => globalThis.arrived?.(Date.now())).observe(document.querySelector('#scene-count'), {
    childList: true,
  });
}

/** @type {(values: number[]) => string} */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1].toFixed(1);

const browser = await launch();
for (const file of process.argv.slice(2)) {
  const [session, glb, delays] = [new Session(), readFileSync(file), []];
  session.save('level.glb', glb);
  await session.start('level.glb');
  await session.open(browser, { width: 800, height: 500 });
  await session.page.evaluate(instrument);
  await session.sees('#status', 'bod');
  for (let save = 1; save <= SAVES; save++) {
    const [bytes, arrival] = [
      edited(glb, save),
      session.page.evaluate(() => new Promise((arrived) => Object.assign(globalThis, { arrived }))),
    ];
    await session.page.waitForTimeout(1600);
    session.save('level.glb', bytes);
    const saved = Date.now();
    delays.push((await arrival) - saved);
  }
  const frames = await session.page.evaluate(() => frameTimes);
  console.log(
    `${basename(file)}: ${median(delays)} ms from a save to the page, ${median(frames)} ms of script for a picture`,
  );
  await session.close();
}
await browser.close();
