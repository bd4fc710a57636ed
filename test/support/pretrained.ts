import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { obtainModels } from '../../src/pretrained/model-files.js';
import { loadNetworks } from '../../src/pretrained/networks.js';
import { scratchFolder } from './scratch.js';
import { tinySpeakerModel } from './tiny-speaker-model.js';

/**
 * For `describe.runIf`: the folder that holds the real segmentation model. In CI it is downloaded, so that nothing skips.
 * Elsewhere the hub is never asked, and the folder is undefined until `whospoke pull --speaker-model none` has filled it.
 */
export const modelDir: string | undefined = await obtainModels({
  speakerModel: 'none',
  env: process.env.CI ? process.env : { ...process.env, HF_HUB_OFFLINE: '1' },
}).then(
  ({ segmentation }) => dirname(segmentation.path),
  (error) => {
    if (process.env.CI) throw error;
    return undefined;
  },
);

/** Settings for the real segmentation model beside the tiny speaker model, whose file lasts until the test ends. */
export function pretrainedSettings() {
  return { modelDir, speakerModel: join(scratchFolder({ 'tiny.onnx': tinySpeakerModel() }), 'tiny.onnx') };
}

/** Those networks for a whole file of tests. They work out each answer once, and give it sooner or later at each asking. */
export async function erraticNetworks() {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-'));
  const speakerModel = join(folder, 'tiny.onnx');
  writeFileSync(speakerModel, tinySpeakerModel());
  const { ids, segment, embed, close } = await loadNetworks({ modelDir, speakerModel, threads: 1 });
  let askings = 0;
  function erratic(run) {
    const answers = new Map();
    return async (samples) => {
      const key = createHash('sha1').update(samples).digest('hex');
      if (!answers.has(key)) answers.set(key, run(samples));
      await sleep((7 * askings++) % 11);
      return (await answers.get(key)).slice();
    };
  }
  return {
    ids,
    segment: erratic(segment),
    embed: erratic(embed),
    close: () => close().finally(() => rmSync(folder, { recursive: true })),
  };
}
