import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { needs } from './needs.js';
import { samplePath } from './sample.js';

/** A name for this machine that the browser does not trust as it trusts localhost. */
export const UNTRUSTED_HOST = 'another-machine';
/** Jobs run at the lowest priority, behind the other test files. */
const PATIENCE_MILLISECONDS = 120_000;

let browser = null;

/** Tests that share the Chromium on PATH, which has the sample for its microphone and no network traffic of its own. */
export function inChromium(title, tests) {
  describe.runIf(needs('chromium'))(title, { timeout: 180_000 }, () => {
    beforeAll(async () => {
      const executablePath = process.env.PATH.split(delimiter)
        .map((folder) => join(folder, 'chromium'))
        .find(existsSync);
      const quiet =
        '--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync';
      const microphone = ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${samplePath}`];
      const hosts = ['--no-proxy-server', `--host-resolver-rules=MAP ${UNTRUSTED_HOST} 127.0.0.1`];
      browser = await chromium.launch({ executablePath, args: [...quiet.split(' '), ...microphone, ...hosts] });
    });
    afterAll(() => browser?.close());
    tests();
  });
}

/** A page whose test fails if it throws, breaks its Content-Security-Policy or asks another host for anything. */
export async function openPage(url, settings = {}) {
  const page = await browser.newPage(settings);
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  const faults = [];
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => {
    const { protocol, origin } = new URL(request.url());
    if (protocol !== 'data:' && origin !== new URL(url).origin) faults.push(request.url());
  });
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const region = (page, name) => page.getByRole('region', { name, exact: true });
export const track = (page, name) => region(page, name).getByRole('button', { name: /^Segments of/ });
export const field = (page, name) => page.getByLabel(name).and(page.locator(':not(section):visible'));
export const alert = (page) => page.getByRole('alert').textContent();
export const goTo = (page, name) => page.getByRole('link', { name }).click();
export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MILLISECONDS });

export async function choose(page, title, name, content) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, title).click()]);
  await chooser.setFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
}

/** Drops files, given as their contents by name, on an element. */
export async function drop(target, files) {
  const encoded = Object.entries(files).map(([name, content]) => [name, Buffer.from(content).toString('base64')]);
  const dataTransfer = await target.evaluateHandle((_, all) => {
    const dragged = new DataTransfer();
    for (const [name, text] of all) {
      dragged.items.add(new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], name));
    }
    return dragged;
  }, encoded);
  await target.dispatchEvent('drop', { dataTransfer });
}

export async function download(page, title) {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, title).first().click()]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), 'utf8') };
}

export const downloadResult = async (page) => JSON.parse((await download(page, 'JSON')).text);

/** Does something that must raise a question, answers it, and gives the question's kind and text. */
export async function answer(page, isYes, act) {
  const asked = page.waitForEvent('dialog').then(async (dialog) => {
    await (isYes ? dialog.accept() : dialog.dismiss());
    return `${dialog.type()}: ${dialog.message()}`;
  });
  await act();
  return asked;
}

/** Answers the console's own question with a button, and gives the question. */
export async function reply(page, title) {
  const dialog = page.getByRole('dialog');
  const question = await dialog.getByRole('paragraph').textContent();
  await button(dialog, title).click();
  return question;
}

export async function typeName(page, speaker, given) {
  await button(region(page, speaker), 'Name…').click();
  await field(page, 'Their name').fill(given);
  await page.keyboard.press('Enter');
}

export async function nameLane(page, speaker, given) {
  await typeName(page, speaker, given);
  await region(page, given).waitFor();
}

/** Draws a finger sideways through those places. */
export async function finger(page, y, places) {
  const screen = await page.context().newCDPSession(page);
  for (const [index, x] of places.entries()) {
    await screen.send('Input.dispatchTouchEvent', {
      type: index ? 'touchMove' : 'touchStart',
      touchPoints: [{ x, y }],
    });
  }
  // A finger that lifts while it moves is a fling, and the next tap would only stop that.
  await page.waitForTimeout(200);
  await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
}

/** Keeps matching requests waiting until they are released. */
export async function hold(page, pattern) {
  let release = null;
  let arrive = null;
  const released = new Promise((resolve) => (release = resolve));
  const arrived = new Promise((resolve) => (arrive = resolve));
  await page.route(pattern, async (route) => {
    arrive();
    await released;
    await route.continue();
  });
  return { arrived, release };
}

/** A link to a service that can be cut and mended, also so that it leads to another service. */
export async function startLink(url) {
  let target = url;
  const sockets = new Set();
  const server = createServer((near) => {
    if (!target) return near.destroy();
    const far = connect(Number(new URL(target).port), '127.0.0.1');
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => [near, far].map((end) => end.destroy()));
    }
    near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  function cut() {
    target = undefined;
    for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => {
    cut();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, cut, mend: (to = url) => (target = to) };
}

/** From now on, records what comes out of the page's audio elements. `heard` gives the last play's samples at 16 kHz. */
export async function listen(page) {
  await page.evaluate(() => {
    const context = new AudioContext({ sampleRate: 16000 });
    const recorder = context.createScriptProcessor(16384, 1, 1);
    recorder.onaudioprocess = ({ inputBuffer }) => window.heard?.push(...inputBuffer.getChannelData(0));
    recorder.connect(context.destination);
    const tapped = new WeakSet();
    const { play } = HTMLMediaElement.prototype;
    HTMLMediaElement.prototype.play = function () {
      if (!tapped.has(this)) context.createMediaElementSource(this).connect(recorder);
      tapped.add(this);
      window.heard = [];
      return play.call(this);
    };
  });
  return async function heard() {
    await page.waitForFunction(() => window.heard?.filter((sample) => Math.abs(sample) > 1e-4).length > 24000);
    return page.evaluate(() => window.heard.slice(window.heard.findIndex((sample) => Math.abs(sample) > 1e-4)));
  };
}
