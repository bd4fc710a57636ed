import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { BANDWIDTHS } from '../models/model.js';
import { choiceField, integerField, parseFields, textField } from '../protocol/fields.js';

const common = {
  seed: integerField(0, 2 ** 31 - 1)
    .default(0)
    .describe('The same seed and data give the same model.'),
  credits: textField(4096).optional().describe("Who made the training audio, for the model's card."),
};
const paper = {
  mixtures: integerField(1, 1024)
    .default(128)
    .describe('For preset=paper, the number of Gaussians in each of the three models.'),
  band: choiceField(BANDWIDTHS)
    .default('wideband')
    .describe('For preset=paper: wideband for audio of 16 kHz or more, narrowband for 8 kHz.'),
};
const tuned = {
  steps: integerField(1, 1_000_000)
    .optional()
    .describe('The number of batches that each thread learns from. By default it grows with the speech.'),
  threads: integerField(1, 16)
    .default(1)
    .describe('The number of threads for each network. Each learns from batches of its own.'),
  from: textField(4096)
    .optional()
    .describe('The model to start from, as an id or a file. Without it, training starts from nothing.'),
  only: choiceField(['vad', 'embedding'])
    .optional()
    .describe('Train only this network, vad or embedding, and keep the other from --from.'),
};

export const trainingSchema = z.strictObject({
  preset: choiceField(['tuned', 'paper'])
    .optional()
    .describe('What to train: tuned, or paper if --mixtures or --band is given.'),
  ...common,
  ...paper,
  ...tuned,
});

const presets = {
  paper: z.object({ preset: z.literal('paper'), ...paper, ...common }),
  tuned: z.object({ preset: z.literal('tuned'), ...tuned, ...common }),
};

export type TrainingSettings = z.output<(typeof presets)[keyof typeof presets]>;

export function resolveTraining(input: object): TrainingSettings {
  const { preset = Object.keys(paper).some((name) => name in input) ? 'paper' : 'tuned' } = parseFields(
    trainingSchema,
    input,
  );
  const stray = Object.keys(input).find((name) => !(name in presets[preset].shape));
  if (stray) throw new WhospokeError('invalid_option', `Option ${stray} does not apply to preset=${preset}.`);
  if ('only' in input && !('from' in input))
    throw new WhospokeError(
      'invalid_option',
      '--only needs --from, which names the model to keep the other network from.',
    );
  return parseFields(presets[preset], { ...input, preset });
}
