import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectNetworks, loadNetworks } from '../../src/pretrained/networks.js';
import { joined } from '../support/calls.js';
import { modelDir, pretrainedSettings } from '../support/pretrained.js';
import { scratchFolder } from '../support/scratch.js';
import { sum } from '../support/signals.js';
import { sampleAudio } from '../support/tiny-speaker-model.js';

const built = new URL('../../dist/pretrained/networks.js', import.meta.url).href;
const window = sampleAudio(0, 10);

async function load(settings = {}) {
  const networks = await loadNetworks({ ...pretrainedSettings(), ...settings });
  onTestFinished(networks.close);
  return networks;
}

test('a speaker model that is not there is named before anything is downloaded', async () => {
  const folder = scratchFolder();
  for (const speakerModel of [join(folder, 'absent.onnx'), folder])
    await expect(loadNetworks({ modelDir: folder, speakerModel, env: { HF_HUB_OFFLINE: '1' } })).rejects.toThrow(
      /cannot be read.*Set WHOSPOKE_SPEAKER_MODEL/,
    );
});

describe.runIf(modelDir)('with the real segmentation model', () => {
  test('it hears the silence and the two voices at the start of the sample', async () => {
    const networks = await load({ speakerModel: 'none' });
    expect(networks.ids).toEqual({ segmentation: 'pyannote-segmentation-3.0@057ee5647530', speaker: null });
    expect(networks.embed).toBeUndefined();
    const rows = await networks.segment(window);
    expect(rows).toHaveLength(589 * 7);
    expect(sum(7, (index) => Math.exp(rows[index]))).toBeCloseTo(1, 4);
    const [silence, first, firstAgain, second] = [0.2, 3, 6, 8.5].map((seconds) => {
      const row = rows.subarray(7 * Math.round((seconds * 16000) / 270)).subarray(0, 7);
      return row.indexOf(Math.max(...row));
    });
    expect([silence, firstAgain]).toEqual([0, first]);
    expect(new Set([silence, first, second]).size).toBe(3);
  });

  test('the same input gives the same output in any company, even if the caller reuses its array', async () => {
    const { segment, embed } = await load({ threads: 2 });
    const run = (samples: Float32Array) => Promise.all([segment(samples), embed(samples.subarray(16000, 48000))]);
    const alone = await run(window);
    const reused = window.slice();
    const crowd = [run(sampleAudio(10, 20)), run(reused), run(window)];
    reused.fill(0);
    expect((await Promise.all(crowd)).slice(1)).toEqual([alone, alone]);
    await expect(segment(window.subarray(1))).rejects.toThrow('windows of 160000 samples, but was given 159999');
    for (const count of [0, 1.5, 9])
      await expect(segment(new Float32Array(count * 160000))).rejects.toThrow('takes 1 to 8 windows');
    await expect(embed(window.subarray(0, 4799))).rejects.toThrow('takes 4800 to 160000 samples');
  });

  test('windows that are sent together get the rows that each gets alone', async () => {
    const { segment, threads } = await load({ speakerModel: 'none', threads: 1 });
    expect(threads).toBe(1);
    const windows = [0, 5, 10, 3].map((start) => sampleAudio(start, start + 10));
    const alone = await Promise.all(windows.map(segment));
    for (const count of [2, 3, 4])
      expect(await segment(joined(...windows.slice(0, count)))).toEqual(joined(...alone.slice(0, count)));
  });

  test('a thread shares the pool, and a caller that closes leaves it open', async () => {
    const networks = await load({ threads: 1 });
    const leaver = connectNetworks(networks.share());
    const unanswered = expect(leaver.segment(window)).rejects.toThrow(/closed/);
    await leaver.close();
    await unanswered;

    const handle = networks.share();
    const code = `
      const { parentPort, workerData } = require('node:worker_threads');
      import('${built}').then(async ({ connectNetworks }) => {
        const { ids, segment, embed } = connectNetworks(workerData.handle);
        parentPort.postMessage([ids, await segment(workerData.window), await embed(workerData.window)]);
      });`;
    const thread = new Worker(code, { eval: true, workerData: { handle, window }, transferList: [handle.port] });
    const [[answers]] = await Promise.all([once(thread, 'message'), once(thread, 'exit')]);
    expect(answers).toEqual([networks.ids, await networks.segment(window), await networks.embed(window)]);
  });

  test.each([
    ['has nothing more to ask', ''],
    ['exits during a run', 'segment(silence); setImmediate(() => process.exit());'],
  ])('a program ends cleanly when it %s', async (_, ending) => {
    const code = `
      const { loadNetworks } = await import('${built}');
      const { segment } = await loadNetworks(${JSON.stringify({ modelDir, speakerModel: 'none' })});
      const silence = new Float32Array(160000);
      console.log((await segment(silence)).length);
      ${ending}`;
    const output = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', code]);
    expect(output).toEqual({ stdout: '4123\n', stderr: '' });
  });
});
