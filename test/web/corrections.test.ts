import { expect, test } from 'vitest';
import { Api } from '../../src/client/index.js';
import {
  alert,
  answer,
  button,
  choose,
  download,
  downloadResult,
  eventually,
  field,
  finger,
  goTo,
  inChromium,
  nameLane,
  openPage,
  region,
  reply,
  track,
  typeName,
} from '../support/browser.js';
import { sampleWav, startService } from '../support/service.js';
import { sampleAudio } from '../support/tiny-speaker-model.js';
import { wavFile } from '../support/wav.js';

const lanes = (page) => page.locator('.page:not([hidden]) .lane h3').allTextContents();
const known = async (api, group = 'console') => (await api.listSpeakers(group)).map(({ name }) => name);

/** A job that another program submitted, so the page has none of its sound. */
async function openEarlierJob(settings) {
  const { url } = await startService();
  const api = new Api(url);
  const { id } = await api.createJob(new File([sampleWav], 'a.wav'), { keep_voiceprints: true });
  const original = await api.waitForResult(id);
  const page = await openPage(`${url}/#files`, settings);
  await button(page, 'Open a.wav').click();
  await region(page, 's003').waitFor();
  const lastEdit = async () => (await api.listEdits({ job: id })).at(-1)?.edits[0];
  return { page, api, of: { job: id }, original, lastEdit };
}

inChromium('corrections', () => {
  test('names, merges and reassignments last, reach every download, and can be undone', async () => {
    const { page, api, original, lastEdit } = await openEarlierJob();
    await choose(page, 'Add a transcript', 'words.json', JSON.stringify([{ word: 'Saturday', start: 9, end: 10 }]));
    const sayer = () => region(page, 'Transcript').getByRole('listitem').getByRole('heading').textContent();
    await nameLane(page, 's002', 'Ann');
    expect(await sayer()).toBe('Ann');
    for (const format of ['JSON', 'RTTM', 'VTT', 'SRT', 'CSV', 'TextGrid', 'Text'])
      expect((await download(page, format)).text).toContain('Ann');
    expect(await known(api)).toEqual([]);

    await typeName(page, 's003', 'ann');
    expect(await reply(page, 'Cancel')).toMatch(/already called Ann/);
    await typeName(page, 's003', 'Ann');
    await reply(page, 'Someone else with that name');
    await eventually(() => lanes(page)).toEqual(['s001', 'Ann (s002)', 'Ann (s003)']);
    await button(page, 'Undo').click();
    await typeName(page, 's003', 'Ann');
    await reply(page, 'The same person: merge the lanes');
    await eventually(() => lanes(page)).toEqual(['s001', 'Ann']);

    const { x, y, width } = await track(page, 'Ann').boundingBox();
    await page.mouse.move(x + (11 / original.duration) * width, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + (8.5 / original.duration) * width, y + 60, { steps: 3 });
    await page.mouse.up();
    await field(page, 'Give to').selectOption('A new speaker');
    await button(page, 'Reassign').click();
    await eventually(sayer).toBe('s004');
    expect(await lastEdit()).toMatchObject({ start: expect.closeTo(8.5, 0), end: expect.closeTo(11, 0), from: 's002' });

    await page.reload();
    await button(page, 'Open a.wav').click();
    await page.getByText('3 corrections').waitFor();
    await button(region(page, 's004'), 'Merge…').click();
    await field(page, 'Merge into').selectOption('s001');
    await button(page, 'Merge').click();
    await page.getByRole('heading', { name: 'a.wav 2 speakers' }).waitFor();
    await field(page, 'Group').press('Control+z');
    await page.getByRole('heading', { name: 'whospoke' }).click();
    await page.keyboard.press('Control+z');
    await eventually(() => lanes(page)).toEqual(['s001', 'Ann', 's004']);
    await answer(page, true, () => button(page, 'Back to the original').click());
    await region(page, 's003').waitFor();
    expect(await downloadResult(page)).toEqual(original);
  });

  test("a keyboard and a finger can reassign, and another editor's change is shown and never overwritten", async () => {
    const phone = { viewport: { width: 360, height: 900 }, hasTouch: true, isMobile: true };
    const { page, api, of, original, lastEdit } = await openEarlierJob(phone);
    const { start, end } = original.segments.find(({ speaker }) => speaker === 's001');
    await track(page, 's001').focus();
    for (const key of ['Home', 'Tab', 'ArrowRight', 'Tab', 'Tab', 'End', 'Tab', 'Enter']) {
      await page.keyboard.press(key);
      await button(page, 'Reassign').or(button(page, 'Undo')).waitFor();
    }
    await button(page, 'Undo').waitFor();
    expect(await lastEdit()).toEqual({
      op: 'assign',
      start: expect.closeTo(start + 0.01 * original.duration),
      end,
      speaker: null,
      from: 's001',
    });
    expect(await page.evaluate(() => document.activeElement.className)).toBe('surface');

    const first = original.segments.find(({ speaker }) => speaker === 's002');
    const { width } = await track(page, 's002').boundingBox();
    await track(page, 's002').tap({ position: { x: (width * first.start) / original.duration + 2, y: 20 } });
    const handle = await field(page, 'End of the stretch').boundingBox();
    const distance = (4 * width) / original.duration;
    await finger(page, handle.y + 20, [handle.x + 10, handle.x + 10 + distance / 2, handle.x + 10 + distance]);
    await field(page, 'Pauses and other voices too').tap();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await button(page, 'Reassign').tap();
    await page.getByText('2 corrections').waitFor();
    expect(await lastEdit()).toEqual({
      op: 'assign',
      start: first.start,
      end: expect.closeTo(first.end + 4, 0),
      speaker: 's002',
    });

    await api.editResult(of, [{ op: 'name', speaker: 's001', name: 'Theirs' }]);
    await button(page, 'Undo').tap();
    expect(await alert(page)).toMatch(/^Someone else has changed this result, so your change was not made/);
    expect(await lanes(page)).toEqual(['Theirs', 's002', 's003']);
    await api.editResult(of, [{ op: 'name', speaker: 's001', name: 'Again' }]);
    await typeName(page, 'Theirs', 'Mine');
    await region(page, 'Again').waitFor();
    expect(await lastEdit()).toMatchObject({ name: 'Again' });
    await nameLane(page, 'Again', 'Mine');
    await api.undoEdits(of, { steps: 'all' });
    expect(await downloadResult(page)).toEqual(original);
    await page.getByText('changed elsewhere').waitFor();
  });

  test('a voice is remembered without audio, under one name, and never in place of another', async () => {
    const { page, api } = await openEarlierJob();
    const remember = (name) => button(region(page, name), 'Remember this voice').click();
    await nameLane(page, 's002', 'Jhon');
    await remember('Jhon');
    await page.getByText('Jhon is enrolled in the group console').waitFor();
    await typeName(page, 'Jhon', 'John');
    await reply(page, 'The same person: rename them in the group too');
    await page.getByText('Jhon is now called John').waitFor();
    const [john] = await api.listSpeakers('console');
    expect(await known(api)).toEqual(['John']);

    await typeName(page, 'John', '');
    await region(page, 's002').waitFor();
    await nameLane(page, 's001', 'John');
    await remember('John');
    expect(await reply(page, 'Someone else')).toMatch(/already has someone called John/);
    await page.getByRole('dialog').getByLabel('Their name').fill('John B');
    await page.keyboard.press('Enter');
    await region(page, 'John B').waitFor();
    expect(await api.listSpeakers('console')).toMatchObject([john, { name: 'John B' }]);

    await nameLane(page, 's002', 'Jon');
    await remember('Jon');
    expect(await reply(page, 'One person, John: erase Jon')).toMatch(/sounds much like John/);
    await eventually(() => lanes(page)).toEqual(['John B', 'John', 's003']);
    expect(await known(api)).toEqual(['John', 'John B']);
    const { speakers } = await api.diarize(sampleWav, { group: 'console' });
    expect(speakers.map(({ name }) => name)).toEqual(['John B', 'John', undefined]);

    await goTo(page, 'Speakers and models');
    await answer(page, true, () => button(page, 'Erase John').click());
    await page.getByText('John is erased').waitFor();
    await goTo(page, 'Files');
    await eventually(() => lanes(page)).toEqual(['John B', 's002', 's003']);
  });

  test('the Speakers page lists groups, renames people, adds speech, and shows warnings', async () => {
    const { url } = await startService();
    const api = new Api(url);
    const [first, second] = [wavFile(sampleAudio(0, 7)), wavFile(sampleAudio(8, 15))];
    await api.enrolSpeaker('team', 'Ada', first);
    const page = await openPage(`${url}/#speakers`);
    const inUse = () => region(page, 'Groups').getByRole('button', { pressed: true }).textContent();
    expect(await inUse()).toBe('console in use');
    await button(page, 'team 1 speaker').click();
    await eventually(inUse).toBe('team 1 speaker · in use');

    await field(page, "New speaker's name").fill('ada');
    await choose(page, 'Enrol from a recording', 'a.wav', first);
    await reply(page, 'The same person: add this speech');
    await page.getByText('The speech is added to Ada').waitFor();
    await field(page, "New speaker's name").fill('Bo');
    await choose(page, 'Enrol from a recording', 'a.wav', first);
    await reply(page, 'Two people: keep both');
    await page.getByRole('status').filter({ hasText: 'Bo sounds much like Ada' }).waitFor();
    await eventually(inUse).toBe('team 2 speakers · in use');
    await choose(page, 'Add speech to Bo', 'b.wav', second);
    await page.getByText("sounds unlike the rest of Bo's").waitFor();

    for (const name of ['Ada', 'Cy']) {
      await button(page, 'Rename Bo').click();
      await field(page, 'Their name').fill(name);
      await page.keyboard.press('Enter');
      if (name === 'Ada') expect(await alert(page)).toMatch(/already has that name/);
    }
    await button(page, 'Erase Cy').waitFor();
    expect(await known(api, 'team')).toEqual(['Ada', 'Cy']);
  });
});
