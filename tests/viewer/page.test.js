// Uses the page as an artist would.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { launch, Session } from './session.js';

const isBlue = ([red, , blue]) => blue > 110 && blue > 2 * red;
const isRed = ([red, , blue]) => red > 110 && red > 1.8 * blue;
const isGreen = ([red, green, blue]) => green > red + 15 && green > blue + 15;

const block = (name, translation, scale) => ({ name, shape: 'cube', translation, scale });

/** A floor with a wall across it at z = -3, in which is a door. The player starts at zero and faces the door. */
function yard({ door = 0.5, radius = 1.5 } = {}) {
  return {
    shapes: {
      cube: { box: { half_extents: [1, 1, 1] }, material: 'stone' },
      ball: { sphere: { radius } },
      ramp: {
        mesh: {
          vertices: [
            [0, 0, 0],
            [0, 0, 2],
            [2, 1, 2],
            [2, 1, 0],
          ],
          triangles: [
            [0, 1, 2],
            [0, 2, 3],
          ],
        },
        material: 'planks',
      },
      shed: { compound: { children: [{ shape: 'ramp', name: 'roof' }] } },
    },
    bodies: [
      block('Floor', [0, -0.5, 0], [8, 0.5, 8]),
      block('Left', [-4 - door / 4, 1.5, -3], [4 - door / 4, 1.5, 0.1]),
      block('Right', [4 + door / 4, 1.5, -3], [4 - door / 4, 1.5, 0.1]),
      { name: 'Ball', shape: 'ball', translation: [5, 1.5, 4] },
      { name: 'Shed', shape: 'shed', translation: [-4, 1, 4], scale: [-1, 1, 1] },
    ],
    markers: [{ name: 'Start', kind: 'spawn', rotation: [0, 1, 0, 0] }],
  };
}

let browser;
before(async () => {
  browser = await launch();
});
after(() => browser.close());

async function view(context, level, other = browser) {
  const session = new Session();
  context.after(() => session.close());
  session.save('level.shapes.json', level);
  await session.start('level.shapes.json');
  await session.open(other);
  return session;
}

async function choose(session, name) {
  await session.page.fill('#search', name);
  await session.page.locator('.member').first().click();
  await session.page.waitForTimeout(500);
}

test('it loads, searches, flies to a body and picks a triangle of a mirrored part', async (context) => {
  const session = await view(context, yard());
  await session.sees('#status', '5 bodies');
  await session.shows(isBlue, 0.5, 0.6);
  await choose(session, 'shed');
  assert.equal(await session.page.locator('.member').count(), 1);
  await session.clickMiddle();
  await session.sees('#inspector', /Shed.*roof \(mesh\).*planks.*Triangle[01].*-5, 1\.5, 5.*is the body Shed/);
  assert.deepEqual(session.faults, []);
});

test('a save keeps the camera and the selection, flashes, and sends only the shape that changed', async (context) => {
  const session = await view(context, yard());
  await choose(session, 'Ball');
  await session.shows(isRed);
  session.save('level.shapes.json', yard({ radius: 1.25 }));
  await session.shows(isGreen);
  await session.sees('#status', '5 bodies · 1 changed');
  await session.sees('#inspector', /Ball.*2\.5 × 2\.5 × 2\.5 m/);
  await session.shows(isRed);
  session.save('level.shapes.json', yard({ radius: 1.25, door: 2 }));
  await session.sees('#status', '2 changed');
  assert.deepEqual(
    session.fetched.map((keys) => keys.length),
    [3, 1],
  );
  assert.deepEqual(session.faults, []);
});

test('a broken save keeps the level, and its diagnostic flies to the body', async (context) => {
  const session = await view(context, yard());
  await session.sees('#status', '5 bodies');
  const broken = yard();
  broken.bodies[3].shape = 'bal';
  session.save('level.shapes.json', broken);
  await session.sees('#notices', 'the last good level');
  await session.page.locator('.finding', { hasText: 'Did you mean `ball`?' }).click();
  await session.shows(isRed);
  await session.screenshot('broken');
  session.save('level.shapes.json', yard());
  await session.page.locator('.notice').waitFor({ state: 'detached' });
  assert.deepEqual(session.faults, []);
});

test('the player is stopped by a narrow door, and walks through once it is widened', async (context) => {
  const session = await view(context, yard());
  await session.sees('#status', '5 bodies');
  await session.page.getByLabel('Walk').check();
  await session.sees('#footing', 'On Floor, at 0, 0, 0');
  await session.page.keyboard.press('Space');
  await session.sees('#footing', 'In the air');
  await session.page.keyboard.down('w');
  // The padded radius of 0.32 meets jambs that are 0.25 to each side, 0.2 before the wall's face.
  await session.sees('#footing', /On Floor, against (Left|Right), at 0, 0, -2\.(69|7|71)$/);
  await session.page.mouse.move(700, 400);
  await session.page.mouse.wheel(0, 600);
  await session.page.mouse.wheel(0, 600);
  await session.screenshot('walk');
  session.save('level.shapes.json', yard({ door: 0.7 }));
  await session.sees('#notices', 'You fell out of the level');
  assert.deepEqual(session.faults, []);
});

test('without a spawn marker, the player drops onto the middle of the level', async (context) => {
  const session = await view(context, { ...yard(), markers: [] });
  await session.sees('#status', '5 bodies');
  await session.page.keyboard.press('3');
  await session.sees('#footing', 'On Floor, at 0, 0, 0');
});

test('leaks are listed and drawn', async (context) => {
  const session = await view(context, yard());
  await session.sees('#status', '5 bodies');
  await session.page.getByLabel('Leaks').check();
  await session.page.click('#find-leaks');
  await session.sees('#leak-summary', /^1 leak in the \d+ m²/);
  await session.screenshot('leaks');
  await session.page.locator('.finding', { hasText: 'Floor' }).click();
  await session.shows(([red, green, blue]) => red > green && green > blue);
  assert.deepEqual(session.faults, []);
});

test('cutting away a roof shows and picks what is under it', async (context) => {
  const level = yard();
  level.markers = [];
  level.bodies = [{ name: 'Ball', shape: 'ball' }, block('Roof', [0, 4, 0], [4, 0.1, 4])];
  const session = await view(context, level);
  await session.shows(isBlue, 0.5, 0.4);
  await session.page.getByLabel('Cut').fill('0.8');
  await session.shows((color) => !isBlue(color), 0.5, 0.4);
  await choose(session, 'Ball');
  await session.shows(isRed);
  await session.page.keyboard.press('Escape');
  await session.clickMiddle();
  await session.sees('#inspector h2', 'Ball');
});

test('triggers and joints are drawn and listed, and can be hidden', async (context) => {
  const level = yard();
  level.bodies = [
    { name: 'Ball', shape: 'ball', motion: 'dynamic' },
    { ...block('Zone', [0, 0, 0], [3, 3, 3]), trigger: true },
  ];
  level.joints = [{ name: 'Pivot', bodies: [null, 'Ball'], ball: {} }];
  const session = await view(context, level);
  await session.sees('#status', '2 bodies');
  const picture = async () => (await session.page.locator('canvas').screenshot()).toString('base64');
  const seen = [await picture()];
  for (const name of ['triggers', 'joints']) {
    await session.page.click(`[name=${name}]`);
    await session.page.waitForTimeout(300);
    seen.push(await picture());
  }
  assert.equal(new Set(seen).size, 3);
  await choose(session, 'joint');
  await session.sees('#inspector', /Pivot.*the world and Ball/);
});

test('a hostile name stays text wherever it is shown', async (context) => {
  const name = '<img src=x onerror="document.title=1"><b id=planted>';
  const session = await view(context, {
    shapes: {
      [name]: {
        hull: {
          points: [
            [-9, 0, -9],
            [9, 0, -9],
            [9, 0, 9],
            [-9, 0, 9],
          ],
        },
        material: name,
      },
    },
    bodies: [{ name, shape: name, layer: name, properties: { [name]: name } }],
    markers: [{ name, kind: name, translation: [5, 0, 0] }],
  });
  await session.sees('#labels bdi', name);
  await session.page.getByLabel('Colour').selectOption('material');
  await session.clickMiddle();
  await session.sees('#inspector', 'Surface');
  await session.page.getByLabel('Walk').check();
  for (const place of ['#inspector h2', '#legend', '#footing', '.member']) await session.sees(place, name);
  await session.page.getByLabel('Diagnostics').check();
  await session.sees('.finding', name);
  assert.equal(await session.page.locator('#planted, img[src=x]').count(), 0);
  assert.equal(await session.page.title(), 'level.shapes.json · hullpack');
  assert.deepEqual(session.faults, []);
});

test('it says that the command has stopped, and picks up when that starts again', async (context) => {
  const session = await view(context, yard());
  await session.sees('#status', '5 bodies');
  await session.stop();
  await session.sees('#notices', 'The command has stopped');
  session.save('level.shapes.json', yard({ radius: 1 }));
  await session.start('level.shapes.json', '--port', new URL(session.url).port);
  await session.sees('#status', '1 changed');
  assert.equal(await session.page.locator('.notice').count(), 0);
});

test('it says that WebGL is missing, and the lists still work', async (context) => {
  const plain = await launch('--disable-3d-apis');
  const session = await view(context, yard(), plain);
  context.after(() => plain.close());
  await session.sees('#notices', 'no WebGL 2');
  await choose(session, 'Ball');
  await session.sees('#inspector', 'sphere');
  assert.deepEqual(session.faults, []);
});

test('each colouring and switch changes the picture of the sample kit, at two window sizes', async (context) => {
  const session = new Session();
  context.after(() => session.close());
  cpSync(new URL('../../samples/kit', import.meta.url), session.folder, { recursive: true });
  await session.start('outpost.gltf');
  await session.open(browser, { width: 1440, height: 860 });
  const { page } = session;
  await session.sees('#status', 'bodies');
  const picture = async (name) => {
    await page.waitForTimeout(300);
    await session.sees('#status', 'bodies');
    await session.screenshot(name);
    return (await page.screenshot({ clip: { x: 560, y: 150, width: 640, height: 520 } })).toString('base64');
  };
  const seen = [await picture('kind')];
  for (const coloring of ['material', 'layer', 'cost', 'distance']) {
    await page.getByLabel('Colour').selectOption(coloring);
    seen.push(await picture(coloring));
  }
  await page.getByLabel('Colour').selectOption('kind');
  for (const name of ['ghost', 'edges', 'markers']) {
    await page.click(`[name=${name}]`);
    seen.push(await picture(name));
    await page.click(`[name=${name}]`);
  }
  assert.equal(new Set(seen).size, seen.length);

  await page.locator('.member', { hasText: 'Keg' }).click();
  await session.sees('#inspector', 'a custom property');
  await page.mouse.move(700, 400);
  for (let notch = 0; notch < 6; notch++) await page.mouse.wheel(0, 200);
  await picture('large');
  await page.setViewportSize({ width: 800, height: 560 });
  await page.waitForTimeout(300);
  await session.screenshot('small');
  assert.ok(
    await page.evaluate(() => document.body.scrollWidth <= innerWidth && document.body.scrollHeight <= innerHeight),
  );
  assert.deepEqual(session.faults, []);
});
