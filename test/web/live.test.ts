import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { Api } from '../../src/client/index.js';
import {
  alert,
  answer,
  button,
  download,
  downloadResult,
  eventually,
  goTo,
  hold,
  inChromium,
  nameLane,
  openPage,
  region,
  startLink,
} from '../support/browser.js';
import { startService } from '../support/service.js';

const KEY = 'a-long-enough-key-for-a-test';

inChromium('the Live page', () => {
  test('tells apart and enrols the voices at the microphone, which every page shows to be on', async () => {
    const { url } = await startService({ api_keys: KEY });
    const page = await openPage(url, { permissions: ['microphone'] });
    await page.getByLabel('API key').fill(KEY);
    await page.keyboard.press('Enter');
    await button(page, 'Use the microphone').click();
    await region(page, 's001').waitFor();
    expect(await answer(page, false, () => page.evaluate(() => location.reload()))).toMatch(/^beforeunload/);
    expect(await answer(page, false, () => button(page, 'Forget key').click())).toMatch(/under way/);
    await region(page, 's002').getByText('speaking').waitFor();
    await nameLane(page, 's001', 'Ada');
    await button(page, 'Remember this voice').click();
    await page.getByText('Ada is enrolled').waitFor();
    await goTo(page, 'Speakers and models');
    expect(await page.title()).toMatch(/Microphone on/);
    await button(page, 'Turn it off').click();
    await page.getByText('The microphone is on').waitFor({ state: 'detached' });
    await goTo(page, 'Live');
    const { speakers } = await downloadResult(page);
    expect(speakers.slice(0, 2)).toMatchObject([{ id: 's001', name: 'Ada' }, { id: 's002' }]);
    expect((await download(page, 'RTTM')).text).toMatch(/^SPEAKER .* Ada /m);
    await nameLane(page, 's002', 'Bo');
    expect((await download(page, 'RTTM')).text).toMatch(/^SPEAKER .* Bo /m);
    expect(await new Api(url, { key: KEY }).listSpeakers('console')).toMatchObject([{ name: 'Ada' }]);
    expect(await page.title()).toBe('whospoke');
  });

  test('plays the sample by keyboard on a phone, and says when the microphone or the service is out of reach', async () => {
    const { app, url } = await startService();
    const page = await openPage(url, { viewport: { width: 360, height: 740 }, permissions: [] });
    await button(page, 'Use the microphone').click();
    expect(await alert(page)).toMatch(/microphone/);
    await button(page, 'Play the sample').press('Enter');
    await region(page, 's001').getByText('100%').waitFor();
    await page.keyboard.press('Enter');
    await button(page, 'RTTM').waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

    await page.routeWebSocket(/stream/, (socket) => socket.close());
    await page.reload();
    await button(page, 'Play the sample').click();
    expect(await alert(page)).toMatch(/^The service is running, but a live connection/);
    await app.close();
    await button(page, 'Play the sample').click();
    await page.getByText('The service cannot be reached').waitFor();
  });

  test('reconnects, and keeps the labels so far when the service has lost the session', async () => {
    const [first, restarted] = [await startService(), await startService()];
    const link = await startLink(first.url);
    const page = await openPage(link.url);
    const speaking = page.getByText('speaking', { exact: true });
    await button(page, 'Play the sample').click();
    for (const next of [first, restarted]) {
      await speaking.first().waitFor();
      link.cut();
      await page.getByText('Reconnecting').waitFor();
      expect(await speaking.count()).toBe(0);
      link.mend(next.url);
      await page.getByText('Reconnecting').waitFor({ state: 'detached' });
    }
    expect(await alert(page)).toMatch(/^The service no longer has this session/);
    await page.getByText('Download the labels so far').waitFor();
    await nameLane(page, 's001', 'Ada');
    const { speakers, segments } = await downloadResult(page);
    expect([speakers[0], segments[0]]).toMatchObject([{ id: 's001', name: 'Ada', turns: 1 }, { speaker: 's001' }]);
  });

  test('stops a session at each step of a slow start', async () => {
    const { url } = await startService({ api_keys: KEY });
    const api = new Api(url, { key: KEY });
    const statuses = async () => {
      const found = [];
      for await (const { status } of api.listSessions()) found.push(status);
      return found;
    };
    const page = await openPage(url);
    let connect = null;
    await page.routeWebSocket(
      /stream/,
      (socket) => new Promise((resolve) => (connect = () => resolve(socket.connectToServer()))),
    );
    await page.reload();
    await page.getByLabel('API key').fill(KEY);
    await page.keyboard.press('Enter');
    for (const step of [/sample\.wav/, /tokens/]) {
      const { arrived, release } = await hold(page, step);
      await button(page, 'Play the sample').click();
      await arrived;
      await button(page, 'Stop').click();
      await button(page, 'Play the sample').waitFor();
      await Promise.all([page.waitForEvent('requestfinished'), release()]);
    }
    expect(connect).toBe(null);
    await button(page, 'Play the sample').click();
    await eventually(() => connect).toBeTruthy();
    await button(page, 'Stop').click();
    connect();
    await eventually(statuses).toEqual(['finished']);
    expect((await api.listSessions().next()).value.received_bytes).toBe(0);
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  test("the client's microphone needs no file beside its bundle", async () => {
    const page = await openPage(`${(await startService()).url}/healthz`, { permissions: ['microphone'] });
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
});
