import { z } from 'zod';
import { textField } from '../protocol/fields.js';
import type { ModelSettings } from './model-files.js';

/** The operator's choice of files, for the flags and variables of every command that uses them. */
export const pretrainedSettingsSchema = z.strictObject({
  model_dir: textField(4096).optional().describe('The folder for downloaded models; by default ~/.cache/whospoke.'),
  speaker_model: textField(4096)
    .optional()
    .describe('For preset=accurate: campplus, which is the default, the path of an ONNX file, or none.'),
});

export function modelSettingsOf({
  model_dir,
  speaker_model,
}: z.output<typeof pretrainedSettingsSchema>): ModelSettings {
  return { modelDir: model_dir, speakerModel: speaker_model };
}
