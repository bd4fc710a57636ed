import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  button,
  choose,
  downloadResult,
  eventually,
  field,
  finger,
  inChromium,
  listen,
  openPage,
  region,
  track,
  UNTRUSTED_HOST,
} from '../support/browser.js';
import { needs } from '../support/needs.js';
import { made } from '../support/recordings.js';
import { samplePath, samplePcm } from '../support/sample.js';
import { startService } from '../support/service.js';

const SAMPLE_SECONDS = samplePcm.length / 32000;
const BLOCK = 160;

function loudness(samples) {
  return Array.from({ length: Math.floor(samples.length / BLOCK) }, (_, block) =>
    Math.hypot(...samples.slice(block * BLOCK, (block + 1) * BLOCK)),
  );
}

const sampleLoudness = loudness(Array.from({ length: samplePcm.length / 2 }, (_, at) => samplePcm.readInt16LE(2 * at)));

/** Where in the sample some sound at 16 kHz begins, by the rise and fall of its first second. */
function placeInSample(samples) {
  const heard = loudness(samples).slice(0, 100);
  const fits = sampleLoudness.slice(0, -heard.length).map((_, at) => {
    const there = sampleLoudness.slice(at, at + heard.length);
    return there.reduce((sum, value, index) => sum + value * heard[index], 0) / (Math.hypot(...there) || 1);
  });
  return (fits.indexOf(Math.max(...fits)) * BLOCK) / 16000;
}

/** The times at the left and right ends of the view. */
async function viewOf(page) {
  const slider = field(page, 'Move along the recording');
  const [start, hidden] = await slider.evaluate(({ value, max }) => [Number(value), Number(max)]);
  return [start, start + SAMPLE_SECONDS - hidden];
}

inChromium('playback', () => {
  // Given this MP3 as it is, Chromium plays sound from 5 s before the place that it is asked for.
  test.runIf(needs('ffmpeg')).each([
    ['mp3', '-q:a 6 -compression_level 9', UNTRUSTED_HOST],
    ['aac', '-aac_coder fast', '127.0.0.1'],
  ])('a segment late in a file (%s %s) sounds as it should, at %s', async (extension, quality, host) => {
    const page = await openPage(`${(await startService()).url.replace('127.0.0.1', host)}/#files`);
    const path = made(`long.${extension}`, quality, `-stream_loop 9 -i ${samplePath}`);
    await choose(page, 'Choose recordings', `long.${extension}`, readFileSync(path));
    const { segments, duration } = await downloadResult(page);
    const at = 9 * SAMPLE_SECONDS + 27;
    const { start, speaker } = segments.find(({ end }) => end > at);
    const heard = await listen(page);
    const { width } = await track(page, speaker).boundingBox();
    await track(page, speaker).click({ position: { x: (width * at) / duration, y: 20 } });
    expect(Math.abs(placeInSample(await heard()) - (start % SAMPLE_SECONDS))).toBeLessThan(0.3);
  });

  test('a live segment plays, during the session and after it', async () => {
    const page = await openPage((await startService()).url);
    await button(page, 'Play the sample').click();
    await region(page, 's001')
      .getByText(/^0:0[3-9]/)
      .waitFor();
    const heard = await listen(page);
    await track(page, 's001').click({ position: { x: 30, y: 20 } });
    const during = placeInSample(await heard());
    await button(page, 'Stop').click();
    const { segments } = await downloadResult(page);
    // The recorder runs a second behind, and must not pass the end of that sound for the start of the next.
    await page.waitForFunction(() => window.heard.slice(-32768).every((sample) => Math.abs(sample) < 1e-4));
    await page.evaluate(() => (window.heard = undefined));
    await track(page, 's001').press('Home');
    for (const place of [during, placeInSample(await heard())])
      expect(Math.abs(place - segments[0].start)).toBeLessThan(0.3);
  });

  test('draws the waveform, zooms at the pointer, steps by keyboard, and stops on Space', async () => {
    const page = await openPage(`${(await startService()).url}/#files`);
    await button(page, 'Open the sample').click();
    const inkedPixels = () =>
      page
        .locator('.waveform canvas')
        .evaluate((canvas) => canvas.getContext('2d').getImageData(0, 25, canvas.width, 1).data.filter(Boolean).length);
    await eventually(inkedPixels).toBeGreaterThan(100);

    const { x, y, width } = await track(page, 's001').boundingBox();
    await page.mouse.move(x + 0.75 * width, y + 20);
    await page.keyboard.down('Control');
    await page.mouse.wheel(0, -300);
    await page.keyboard.up('Control');
    await eventually(() => viewOf(page)).toEqual([expect.closeTo(27, 0), expect.closeTo(39, 0)]);

    await track(page, 's003').press('ArrowRight');
    await region(page, 's003').getByText('speaking').waitFor();
    expect((await viewOf(page))[0]).toBeLessThan(16);
    await page.keyboard.press('Space');
    expect(await button(page, 'Play').count()).toBe(1);
    await button(page, 'Play').click();
    await button(page, 'Zoom out').press('Space');
    expect(await button(page, 'Play').count()).toBe(1);
  });

  test('on a phone, a finger pans the lanes, a tap plays the nearest segment, and the transport stays in sight', async () => {
    const settings = { viewport: { width: 360, height: 400 }, hasTouch: true, isMobile: true };
    const page = await openPage(`${(await startService()).url}/#files`, settings);
    await button(page, 'Open the sample').tap();
    await button(page, 'Zoom in').tap();
    await track(page, 's003').evaluate((lane) => lane.scrollIntoView());
    for (const part of [button(page, 'Play'), page.locator('.ruler')]) {
      expect((await part.boundingBox()).y).toBeGreaterThanOrEqual(0);
    }
    const { x, y, width } = await track(page, 's003').boundingBox();
    await finger(
      page,
      y + 20,
      [0.9, 0.7, 0.5, 0.4].map((share) => x + share * width),
    );
    await eventually(() => viewOf(page)).toEqual([expect.closeTo(12, 0), expect.closeTo(36, 0)]);
    expect(await button(page, 'Pause').count()).toBe(0);
    // At 29 s, which is nearer to this speaker's second turn than to the first.
    await track(page, 's003').tap({ position: { x: (width * 17) / 24, y: 20 } });
    await page.getByText(/^0:3\d \/ 0:48/).waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});
