import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Api } from '../../src/client/index.js';
import { launchBrowser, openPage } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { made } from '../support/recordings.js';
import { samplePath, sampleWav, startService } from '../support/service.js';

const KEY = 'a-long-enough-key-for-a-test';

const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const lane = (page, name) => page.getByRole('region', { name, exact: true });
const alert = (page) => page.getByRole('alert').textContent();

async function choose(page, title, name, content) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, title).click()]);
  await chooser.setFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
}

async function download(page, title) {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, title).first().click()]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), 'utf8') };
}

async function name(page, speaker, given) {
  await button(lane(page, speaker), 'Name…').click();
  await page.keyboard.type(given);
  await page.keyboard.press('Enter');
  await lane(page, given).waitFor();
}

describe.runIf(needs('chromium'))('in Chromium', { timeout: 180_000 }, () => {
  let browser = null;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test('asks for a key, then tells apart and enrols the voices at the microphone', async () => {
    const { url } = await startService({ api_keys: KEY });
    const page = await openPage(browser, url, { permissions: ['microphone'] });
    await page.getByLabel('API key').fill('wrong');
    await page.keyboard.press('Enter');
    expect(await alert(page)).toMatch(/does not know that key/);
    await page.getByLabel('API key').fill(KEY);
    await page.keyboard.press('Enter');
    await button(page, 'Use the microphone').click();
    await lane(page, 'Speaker 2').getByText('speaking').waitFor();
    await name(page, 'Speaker 1', 'Ada');
    await button(page, 'Stop').click();
    const { speakers } = JSON.parse((await download(page, 'Download JSON')).text);
    expect(speakers.slice(0, 2)).toMatchObject([{ id: 's001', name: 'Ada' }, { id: 's002' }]);
    expect(await new Api(url, { key: KEY }).listSpeakers('console')).toMatchObject([{ name: 'Ada' }]);
  });

  test('plays the sample by keyboard on a phone, and says when the microphone or the service is out of reach', async () => {
    const { app, url } = await startService();
    const page = await openPage(browser, url, { viewport: { width: 360, height: 740 }, permissions: [] });
    await button(page, 'Use the microphone').click();
    expect(await alert(page)).toMatch(/microphone/);
    await button(page, 'Play the sample').press('Enter');
    await lane(page, 'Speaker 1').getByText('100%').waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.keyboard.press('Enter');
    await button(page, 'Download JSON').waitFor();
    await app.close();
    await button(page, 'Play the sample').click();
    expect(await alert(page)).toMatch(/Is whospoke/);
  });

  test('shows, plays, zooms, exports and transcribes a file, and enrols from it', async () => {
    const { url } = await startService();
    const page = await openPage(browser, `${url}/#files`);
    await choose(page, 'Choose a recording', 'empty.wav', '');
    expect(await alert(page)).toMatch(/upload is empty/);
    await choose(page, 'Choose a recording', 'my call.wav', sampleWav);
    await page.getByText('3 speakers').waitFor();
    await page.getByLabel('Reading the waveform').waitFor({ state: 'detached' });

    const inkedPixels = () =>
      page
        .locator('.waveform canvas')
        .first()
        .evaluate((canvas) => canvas.getContext('2d').getImageData(0, 30, canvas.width, 1).data.filter(Boolean).length);
    expect(await inkedPixels()).toBeGreaterThan(100);

    const { segments } = JSON.parse((await download(page, 'JSON')).text);
    const { start, end } = segments.find(({ speaker }) => speaker === 's002');
    const track = lane(page, 'Speaker 2').getByRole('button', { name: /^Hear/ });
    await track.click({ position: { x: ((await track.boundingBox()).width * (start + end)) / 2 / 48, y: 20 } });
    await lane(page, 'Speaker 2').getByText('speaking').waitFor();
    await lane(page, 'Speaker 3').getByRole('button', { name: /^Hear/ }).press('ArrowRight');
    await lane(page, 'Speaker 3').getByText('speaking').waitFor();
    const ticks = () => page.locator('.ruler span').allTextContents();
    expect(await ticks()).toEqual(['0:00', '0:10', '0:20', '0:30', '0:40']);
    await button(page, 'Zoom in').click();
    await expect.poll(ticks).toContain('0:15');

    await choose(
      page,
      'Add a transcript',
      'words.json',
      JSON.stringify({ segments: [{ start, end, text: '<b>Saturday</b> & Sunday' }] }),
    );
    expect(await page.getByRole('listitem').textContent()).toMatch(/^Speaker 2.*<b>Saturday<\/b> & Sunday$/);
    await name(page, 'Speaker 2', '<i>John</i>');
    await button(page, 'run this recording again').click();
    await lane(page, '<i>John</i>').waitFor();
    expect(await download(page, 'CSV')).toEqual({
      name: 'my call.csv',
      text: expect.stringContaining('s002,<i>John</i>'),
    });
    await button(page, 'Erase from the service').click();
    await page.getByText('Drop a recording here').waitFor();
  });

  test('lists earlier jobs, and finds, opens and erases them', async () => {
    const { url } = await startService();
    const api = new Api(url);
    const result = await api.diarize(new File([sampleWav], '<b>old.wav'), { external_id: 'call-1' });
    const page = await openPage(browser, url);
    const broken = [];
    for (let i = 0; i < 20; i++) broken.push(await api.createJob(sampleWav.subarray(0, 20)));
    await page.getByRole('link', { name: 'Files' }).click();
    const rows = lane(page, 'Earlier jobs').getByRole('listitem');
    await rows.first().getByText('Failed: ').waitFor();
    expect(await rows.getByRole('heading').allTextContents()).toEqual(broken.map(({ id }) => id).reverse());
    await button(page, 'Show more').click();
    await button(page, 'Open <b>old.wav').click();
    await lane(page, 'Speaker 3').waitFor();
    expect(await button(page, 'Play').count()).toBe(0);
    expect(JSON.parse((await download(page, 'JSON')).text)).toEqual(result);
    await button(page, 'Close').click();
    await page.getByLabel('Find by external id').fill('call-1');
    await button(page, 'Erase <b>old.wav').click();
    await page.getByText('No job has that id').waitFor();
  });

  test.runIf(needs('ffmpeg'))("shows a result's warnings", async () => {
    const page = await openPage(browser, `${(await startService()).url}/#files`);
    const bytes = readFileSync(made('a.m4a', '-t 10', `-i ${samplePath}`)).fill(0, 30_000, 40_000);
    await choose(page, 'Choose a recording', 'a.m4a', bytes);
    await page.getByRole('alert').filter({ hasText: 'is damaged' }).waitFor();
  });

  test('takes a file that is dropped on any page', async () => {
    const page = await openPage(browser, (await startService()).url);
    await button(page, 'Play the sample').waitFor();
    const dataTransfer = await page.evaluateHandle(async () => {
      const dragged = new DataTransfer();
      dragged.items.add(new File([await (await fetch('assets/sample.wav')).blob()], 'dropped.wav'));
      return dragged;
    });
    await page.getByRole('heading', { name: 'whospoke' }).dispatchEvent('drop', { dataTransfer });
    await page.getByRole('heading', { name: 'dropped.wav 3 speakers' }).waitFor();
  });

  test("the client's microphone needs no file beside its bundle", async () => {
    const page = await openPage(browser, `${(await startService()).url}/healthz`, { permissions: ['microphone'] });
    const { outputFiles } = await build({
      entryPoints: ['src/client/index.ts'],
      bundle: true,
      globalName: 'whospoke',
      write: false,
    });
    await page.addScriptTag({ content: outputFiles[0].text });
    await page.click('body');
    const blockLength = await page.evaluate(async () => {
      for await (const samples of await whospoke.openMicrophone()) if (samples.some(Boolean)) return samples.length;
    });
    expect(blockLength).toBe(4800);
  });

  test('enrols and erases speakers, and imports and deletes models', async () => {
    const { url } = await startService();
    const page = await openPage(browser, `${url}/#speakers`);
    await page.getByLabel("New speaker's name").fill('Ada');
    await choose(page, 'Enrol from a recording', 'ada.wav', sampleWav);
    await button(page, 'Erase Ada').click();
    await page.getByText('Nobody is enrolled').waitFor();
    await choose(page, 'Import a model', 'notes.txt', 'not a model');
    expect(await alert(page)).toMatch(/damaged/);
    await choose(
      page,
      'Import a model',
      'my model.whospoke',
      readFileSync(new URL('../../models/open-wideband.whospoke', import.meta.url)),
    );
    await button(page, 'Delete my-model').click();
    await button(page, 'Delete my-model').waitFor({ state: 'detached' });
    expect((await new Api(url).listModels()).filter(({ built_in }) => !built_in)).toEqual([]);
  });

  test('/docs shows the reference without a key', async () => {
    const { url } = await startService({ api_keys: KEY });
    const page = await openPage(browser, `${url}/docs`);
    await page.getByText('Diarize a recording').click();
    await page.getByText('Seconds to wait for the job').waitFor();
  });
});
