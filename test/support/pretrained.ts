import { dirname, join } from 'node:path';
import { obtainModels } from '../../src/pretrained/model-files.js';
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
