// The real command in a scratch folder, and its page in headless Chromium.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

const FLAGS = [
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export function launch(...flags) {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: [...FLAGS, ...flags] });
}

export class Session {
  folder = mkdtempSync(join(tmpdir(), 'hullpack-view-'));
  /** Uncaught errors, and all that the browser itself complains of. */
  faults = [];
  /** The keys that the page has asked for, request by request. */
  fetched = [];

  save(name, content) {
    writeFileSync(join(this.folder, name), content instanceof Buffer ? content : JSON.stringify(content));
  }

  async start(...options) {
    const stdio = ['ignore', 'pipe', 'ignore'];
    this.command = spawn(process.env.HULLPACK, ['view', '--no-open', '--no-cache', ...options], {
      cwd: this.folder,
      stdio,
    });
    [this.url] = await once(createInterface(this.command.stdout), 'line');
  }

  async stop() {
    if (this.command?.kill()) await once(this.command, 'exit');
  }

  async open(browser, viewport = { width: 1100, height: 700 }) {
    this.page = await browser.newPage({ viewport });
    this.page.on('pageerror', (error) => this.faults.push(error.message));
    this.page.on('console', (message) => {
      if (message.type() === 'error' || /GL_INVALID|WebGL: /.test(message.text())) this.faults.push(message.text());
    });
    this.page.on('request', (request) => {
      if (request.url().endsWith('/api/surfaces')) this.fetched.push(request.postDataJSON().keys);
    });
    await this.page.goto(this.url);
  }

  async close() {
    await this.page?.close();
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  /** Waits until an element has a text. */
  async sees(selector, hasText) {
    await this.page
      .locator(selector, { hasText })
      .first()
      .waitFor()
      .catch(async () => {
        throw new Error(`${selector} has no ${hasText}, but ${await this.page.locator(selector).allTextContents()}`);
      });
  }

  async clickMiddle() {
    await this.page.locator('canvas').click();
  }

  /** The colour that the user sees at a place of the picture, given in shares of its size. */
  async color(x = 0.5, y = 0.5) {
    const box = await this.page.locator('canvas').boundingBox();
    const clip = { x: Math.round(box.x + x * box.width), y: Math.round(box.y + y * box.height), width: 1, height: 1 };
    const png = [...(await this.page.screenshot({ clip }))];
    return this.page.evaluate(async (bytes) => {
      const context = new OffscreenCanvas(1, 1).getContext('2d');
      context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    }, png);
  }

  /** Waits until the colour at a place is one that `holds`. */
  async shows(holds, ...place) {
    let color;
    for (const deadline = Date.now() + 20_000; Date.now() < deadline; ) {
      color = await this.color(...place);
      if (holds(color)) return;
    }
    throw new Error(`the picture stays ${color}`);
  }

  screenshot(name) {
    return this.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
}
