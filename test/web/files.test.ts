import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Api } from '../../src/client/index.js';
import {
  alert,
  answer,
  button,
  choose,
  download,
  downloadResult,
  drop,
  eventually,
  field,
  goTo,
  hold,
  inChromium,
  nameLane,
  openPage,
  region,
  startLink,
} from '../support/browser.js';
import { needs } from '../support/needs.js';
import { refusal, startRecogniser, transcriptOf } from '../support/recogniser.js';
import { made } from '../support/recordings.js';
import { samplePath, samplePcm, sampleWav, startService } from '../support/service.js';
import { chunk, formatChunk, riff } from '../support/wav.js';

const shortWav = riff([formatChunk(), chunk('data', samplePcm(6))]);

async function jobsOf(url) {
  const jobs = [];
  for await (const { filename, status } of new Api(url).listJobs()) jobs.push(`${filename} ${status}`);
  return jobs.sort();
}

inChromium('the Files page', () => {
  test('shows, exports and transcribes a file, enrols from its sound, and erases it when asked twice', async () => {
    const { url } = await startService();
    const page = await openPage(`${url}/#files`);
    await choose(page, 'Choose recordings', 'empty.wav', '');
    expect(await alert(page)).toMatch(/^The file is empty/);
    await button(page, 'Dismiss empty.wav').click();
    await drop(page.getByText('Drop recordings here'), { 'early.srt': '' });
    expect(await alert(page)).toMatch(/early.srt is a transcript/);
    expect(await field(page, 'Keep voiceprints').isChecked()).toBe(false);
    await choose(page, 'Choose recordings', 'my call.wav', sampleWav);
    await page.getByRole('heading', { name: 'my call.wav 3 speakers' }).waitFor();

    const card = region(page, 'Transcript');
    const turns = () => card.getByRole('listitem').allTextContents();
    const words = [
      { word: 'When?', start: 5, end: 6 },
      { word: '<b>Saturday</b>', start: 9, end: 10 },
    ];
    await choose(page, 'Add a transcript', 'words.json', JSON.stringify(words));
    await eventually(turns).toEqual(['s0010:05When?', 's0020:09<b>Saturday</b>']);
    const cues = '1\r\n00:00:16,000 --> 00:00:17,000\r\nOne &\r\n\r\n2\r\n00:00:17,000 --> 00:00:18,000\r\ntwo\r\n';
    await drop(card.getByRole('heading', { name: 'Transcript' }), { 'cues.txt': cues });
    await eventually(turns).toEqual(['s0030:16One & two']);
    await drop(page.getByRole('heading', { name: 'whospoke' }), { 'cues.srt': cues.replace('One', 'Three') });
    await eventually(turns).toEqual(['s0030:16Three & two']);

    await nameLane(page, 's002', '<i>John</i>');
    await button(page, 'Remember this voice').click();
    await button(page, 'Run this recording again').click();
    await region(page, '<i>John</i>').waitFor();
    expect(await download(page, 'CSV')).toEqual({
      name: 'my call.csv',
      text: expect.stringContaining('s002,<i>John</i>'),
    });
    const erase = () => button(page, 'Erase from the service').click();
    expect(await answer(page, false, erase)).toMatch(/Erase the labels of my call.wav/);
    expect(await jobsOf(url)).toHaveLength(2);
    await answer(page, true, erase);
    await page.getByText('Drop recordings here').waitFor();
    expect(await jobsOf(url)).toHaveLength(1);
  });

  test('runs every recording that is dropped on any page, and erases only one that is canceled', async () => {
    const { url } = await startService();
    const page = await openPage(url);
    await button(page, 'Play the sample').waitFor();
    const { arrived, release } = await hold(page, /jobs\/.*wait/);
    const heading = page.getByRole('heading', { name: 'whospoke' });
    await drop(heading, { 'a.wav': shortWav });
    await arrived;
    await drop(heading, { 'b.wav': shortWav, 'c.wav': shortWav, 'd.wav': shortWav, 'e.wav': shortWav });
    expect(await answer(page, false, () => page.evaluate(() => location.reload()))).toMatch(/^beforeunload/);
    await button(page, 'Cancel d.wav').click();
    await Promise.all([
      page.waitForResponse((response) => response.status() === 204),
      button(page, 'Cancel a.wav').click(),
    ]);
    release();
    await eventually(() => jobsOf(url)).toEqual(['b.wav succeeded', 'c.wav succeeded', 'e.wav succeeded']);
    const others = page.getByRole('button', { name: /^Open .\.wav/ });
    await eventually(() => others.count()).toBe(2);
    const name = (await others.last().getAttribute('aria-label')).slice('Open '.length);
    await others.last().click();
    await page.getByRole('heading', { name: `${name} 1 speaker` }).waitFor();
    await button(page, 'Play').waitFor();
  });

  test('goes on with a job through a loss of the network, and makes it once', async () => {
    const { url } = await startService();
    const link = await startLink(url);
    const page = await openPage(`${link.url}/#files`);
    await page.getByText('There are none').waitFor();
    const { arrived, release } = await hold(page, /jobs\/.*wait/);
    link.cut();
    await choose(page, 'Choose recordings', 'a.wav', shortWav);
    await page.getByText('Reconnecting').waitFor();
    link.mend();
    await arrived;
    await page.getByText('Reconnecting').waitFor({ state: 'detached' });
    link.cut();
    release();
    await page.getByText('Reconnecting').waitFor();
    link.mend();
    await region(page, 's001').waitFor();
    expect(await jobsOf(url)).toEqual(['a.wav succeeded']);
    link.cut();
    await button(page, 'Close').click();
    await page.getByText('Reconnecting').waitFor();
    link.mend();
    await button(region(page, 'Earlier jobs'), 'Open a.wav').click();
    await button(page, 'Play').waitFor();
  });

  test('lists earlier jobs, and finds, opens, zooms and erases them', async () => {
    const { url } = await startService();
    const api = new Api(url);
    const result = await api.diarize(new File([sampleWav], '<b>Old.wav'), { external_id: 'call-1' });
    const page = await openPage(url);
    const broken = [];
    for (let i = 0; i < 20; i++) broken.push(await api.createJob(sampleWav.subarray(0, 20)));
    await goTo(page, 'Files');
    const rows = region(page, 'Earlier jobs').getByRole('listitem');
    const names = () => rows.getByRole('heading').allTextContents();
    await rows.first().getByText('Failed: ').waitFor();
    expect(await names()).toEqual(broken.map(({ id }) => id).reverse());
    await button(page, 'Show more').click();
    await button(page, 'Open <b>Old.wav').click();
    await region(page, 's003').waitFor();
    expect(await button(page, 'Play').count()).toBe(0);
    await button(page, 'Zoom in').click();
    await eventually(() => page.locator('.ruler span').allTextContents()).toEqual(['0:15', '0:20', '0:25', '0:30']);
    expect(await downloadResult(page)).toEqual(result);
    await button(page, 'Close').click();
    for (const [search, found] of [
      ['old.w', ['<b>Old.wav']],
      ['%', []],
      ['call-1', ['<b>Old.wav']],
    ]) {
      await field(page, 'Find by file name or id').fill(search);
      await eventually(names).toEqual(found);
    }
    await answer(page, true, () => button(page, 'Erase <b>Old.wav').click());
    await page.getByText('No job matches').waitFor();
  });

  test('takes any number of speakers and each preset, and words a refusal by its control', async () => {
    const page = await openPage(`${(await startService()).url}/#files`);
    await field(page, 'Speakers').fill('500');
    await choose(page, 'Choose recordings', 'a.wav', shortWav);
    expect(await alert(page)).toMatch(/^The number of speakers must be a whole number from 1 to 100/);
    await field(page, 'Speakers').fill('14');
    await choose(page, 'Choose recordings', 'b.wav', shortWav);
    expect((await downloadResult(page)).produced_by.options).toMatchObject({ preset: 'tuned', speakers: 14 });
    await field(page, 'Preset').selectOption('Paper');
    await choose(page, 'Choose recordings', 'c.wav', shortWav);
    await page.getByRole('heading', { name: /^c.wav \d/ }).waitFor();
    expect((await downloadResult(page)).produced_by.options.preset).toBe('paper');
    expect(await field(page, 'Transcribe').count()).toBe(0);
  });

  test('transcribes where the service has a recogniser, and keeps the speakers if that fails', async () => {
    const { asr_url, requests } = await startRecogniser(({ wav }, index) => (index ? refusal(400) : transcriptOf(wav)));
    const page = await openPage(`${(await startService({ asr_url })).url}/#files`);
    await field(page, 'Transcribe').check();
    await field(page, 'Language').fill('en');
    await choose(page, 'Choose recordings', 'a.wav', shortWav);
    expect(await region(page, 'Transcript').getByRole('listitem').first().textContent()).toMatch(/^s0010:00w0 w1/);
    expect(requests[0].form.get('language')).toBe('en');
    await choose(page, 'Choose recordings', 'b.wav', shortWav);
    expect(await alert(page)).toMatch(/^The recogniser answered 400/);
    await region(page, 's001').waitFor();
  });

  test.runIf(needs('ffmpeg'))("keeps the sides of a call apart, and shows a result's warnings", async () => {
    const page = await openPage(`${(await startService()).url}/#files`);
    const damaged = readFileSync(made('a.m4a', '-t 10', `-i ${samplePath}`)).fill(0, 30_000, 40_000);
    await choose(page, 'Choose recordings', 'a.m4a', damaged);
    await page.getByRole('alert').filter({ hasText: 'is damaged' }).waitFor();
    await field(page, 'Audio').selectOption('Phone call');
    await field(page, 'Keep the sides apart').check();
    const sides = `-t 6 -i ${samplePath} -ss 8 -t 6 -i ${samplePath}`;
    await choose(
      page,
      'Choose recordings',
      'call.wav',
      readFileSync(made('call.wav', '-filter_complex amerge', sides)),
    );
    await page.getByText('channel 2').waitFor();
    expect((await downloadResult(page)).speakers.map(({ channel }) => channel).sort()).toEqual([0, 1]);
  });
});
