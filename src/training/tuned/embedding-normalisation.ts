import { type Layer, Network } from '../../acoustic/network.js';
import { dot, logistic } from '../../kernels/matrix.js';
import { withTemporaries } from '../../kernels/runtime.js';
import type { Augmentation } from './augmentation.js';
import { anyResponse, filtered, gainNormalised } from './channel.js';
import { augmentedSpeech, meanRow } from './embedding-examples.js';

const MAX_EXAMPLES = 3000;
const FRAMES = 600;
const TELEPHONE_SHARE = 0.3;
const GENDER_ROUNDS = 300;

/** Shifts and scales the network so that embeddings lie around 0 at a length of about 1, and finds where men's lie. */
export function normaliseEmbedding(
  layers: Layer[],
  augmentation: Augmentation,
): { layers: Layer[]; maleness: Float32Array } {
  const { corpus, random } = augmentation;
  const count = Math.min(MAX_EXAMPLES, 20 * corpus.speakers.length);
  const network = new Network(layers);
  const { width } = network;
  const examples = Array.from({ length: count }, () =>
    withTemporaries(() => {
      const speaker = augmentation.anySpeaker();
      const powers = augmentedSpeech({ speaker, speed: 100 }, FRAMES, augmentation);
      const response = anyResponse(random, 1, random.chance(TELEPHONE_SHARE));
      const rows = network.open()(gainNormalised(filtered(powers, response), 1));
      const half = Math.floor(rows.length / width / 2) * width;
      return {
        gender: speaker.gender,
        halves: [meanRow(rows.subarray(0, half), width), meanRow(rows.subarray(-half), width)],
      };
    }),
  );
  const centre = meanRow(
    Float32Array.from(examples.flatMap(({ halves }) => halves.flatMap((half) => [...half]))),
    width,
  );
  for (const half of examples.flatMap(({ halves }) => halves)) for (let d = 0; d < width; d++) half[d] -= centre[d];
  // What two halves of a recording share is the speaker, and not the words.
  const shared = examples.reduce((sum, { halves }) => sum + dot(halves[0], halves[1]), 0) / count;
  const scale = 1 / Math.sqrt(Math.max(shared, 1e-6));

  // Logistic regression, by gradient descent.
  const maleness = new Float32Array(width);
  for (let round = 0; round < GENDER_ROUNDS; round++) {
    for (const { gender, halves } of examples) {
      if (!gender) continue;
      const half = halves[round % 2];
      const step =
        (Number(gender === 'male') - logistic(scale * dot(maleness, half))) *
        scale *
        (1 - round / GENDER_ROUNDS) *
        0.02;
      for (let d = 0; d < width; d++) maleness[d] += step * half[d];
    }
  }

  const last = layers[layers.length - 1];
  const normalised = {
    ...last,
    weights: last.weights.map((weight) => scale * weight),
    biases: last.biases.map((bias, d) => scale * (bias - centre[d])),
  };
  return { layers: [...layers.slice(0, -1), normalised], maleness };
}
