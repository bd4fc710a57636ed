import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Api } from '../../src/client/index.js';
import {
  alert,
  answer,
  button,
  choose,
  downloadResult,
  eventually,
  field,
  goTo,
  hold,
  inChromium,
  openPage,
  region,
  reply,
  startLink,
} from '../support/browser.js';
import { modelDir, pretrainedSettings } from '../support/pretrained.js';
import { sampleWav, startService } from '../support/service.js';
import { sampleAudio } from '../support/tiny-speaker-model.js';
import { wavFile } from '../support/wav.js';

const [KEY, OTHER_KEY] = ['a-long-enough-key-for-a-test', 'the-key-of-another-owner-here'];
const modelFile = readFileSync(new URL('../../models/tuned.whospoke', import.meta.url));

async function enter(page, label, text) {
  await field(page, label).fill(text);
  await page.keyboard.press('Enter');
}

inChromium('keys, groups and models', () => {
  test('an owner who signs in after a key is revoked sees nothing of the one before', async () => {
    const [before, after] = [await startService({ api_keys: KEY }), await startService({ api_keys: OTHER_KEY })];
    const link = await startLink(before.url);
    const page = await openPage(`${link.url}/#files`);
    await enter(page, 'API key', 'wrong');
    expect(await alert(page)).toMatch(/does not know that key/);
    await enter(page, 'API key', KEY);
    await enter(page, 'Group', 'board');
    await page.reload();
    expect(await field(page, 'Group').inputValue()).toBe('board');
    await button(page, 'Open the sample').click();
    await region(page, 's003').waitFor();
    link.cut();
    link.mend(after.url);
    await button(page, 'RTTM').click();
    expect(await alert(page)).toMatch(/no longer accepts your key/);
    await enter(page, 'API key', OTHER_KEY);
    await page.getByText('There are none').waitFor();
    expect(await page.locator('body').textContent()).not.toMatch(/s001|conversation/);
    expect(await field(page, 'Group').inputValue()).toBe('console');
  });

  test('a list or an enrolment that is on its way stays with its group', async () => {
    const { url } = await startService();
    const api = new Api(url);
    await api.enrolSpeaker('first', 'Ada', sampleWav);
    const page = await openPage(`${url}/#speakers`);
    const names = () => region(page, 'Known speakers').getByRole('listitem').getByRole('heading').allTextContents();
    const { arrived, release } = await hold(page, /groups\/first/);
    await enter(page, 'Group', 'first');
    await arrived;
    await field(page, "New speaker's name").fill('Bo');
    await choose(page, 'Enrol from a recording', 'bo.wav', sampleWav);
    await enter(page, 'Group', 'second');
    await page.getByText('Nobody is enrolled').waitFor();
    release();
    await reply(page, 'Two people: keep both');
    await page.getByText('Bo is enrolled in the group first').waitFor();
    expect(await names()).toEqual([]);
    await enter(page, 'Group', 'first');
    await page.reload();
    await eventually(names).toEqual(['Ada', 'Bo']);
    await answer(page, true, () => button(page, 'Erase Ada').click());
    await eventually(names).toEqual(['Bo']);
  });

  test('a model is imported under a name of choice, and runs although the group has another', async () => {
    const { url } = await startService();
    const api = new Api(url);
    await api.enrolSpeaker('console', 'Ada', sampleWav);
    const page = await openPage(`${url}/#speakers`);
    await choose(page, 'Import a model', '模型.whospoke', 'not a model');
    expect(await field(page, 'Name for').inputValue()).toBe('');
    await enter(page, 'Name for', '模型');
    expect(await alert(page)).toMatch(/^The model's name must be/);
    await enter(page, 'Name for', 'mine');
    await page.getByText(/damaged/).waitFor();
    await choose(page, 'Import a model', 'tuned.whospoke', modelFile);
    await button(page, 'Import').click();
    await button(page, 'Delete tuned-2').waitFor();

    await goTo(page, 'Live');
    await field(page, 'Model').selectOption('tuned-2');
    await button(page, 'Play the sample').click();
    await region(page, 's001').waitFor();
    await page.getByText('Nobody is named').waitFor();
    await button(page, 'Stop').click();
    await button(page, 'Close').click();
    await goTo(page, 'Files');
    await button(page, 'Open the sample').click();
    expect((await downloadResult(page)).produced_by.model).toBe('tuned-2');
    await page.getByText('Nobody is named').waitFor();

    await goTo(page, 'Speakers and models');
    await answer(page, true, () => button(page, 'Delete tuned-2').click());
    await button(page, 'Delete tuned-2').waitFor({ state: 'detached' });
    expect((await api.listModels()).filter(({ built_in }) => !built_in)).toEqual([]);
  });

  test.runIf(modelDir)(
    "starts from the service's preset, and runs accurate with a group that was enrolled for tuned",
    async () => {
      const { url } = await startService({
        preset: 'accurate',
        model_dir: modelDir,
        speaker_model: pretrainedSettings().speakerModel,
      });
      await new Api(url).enrolSpeaker('console', 'Ada', sampleWav, { preset: 'tuned' });
      const page = await openPage(`${url}/#files`);
      expect(await field(page, 'Preset').inputValue()).toBe('accurate');
      await choose(page, 'Choose recordings', 'a.wav', wavFile(sampleAudio(0, 6)));
      expect((await downloadResult(page)).produced_by.options.preset).toBe('accurate');
      expect(await page.getByText('Nobody is named').count()).toBe(0);
    },
  );

  test('/docs shows the reference without a key', async () => {
    const page = await openPage(`${(await startService({ api_keys: KEY })).url}/docs`);
    await page.getByText('Diarize a recording', { exact: true }).click();
    await page.getByText('Seconds to wait for the job').waitFor();
  });
});
