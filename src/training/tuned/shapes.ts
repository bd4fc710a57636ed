import { type LayerShape, outputsOf } from '../../acoustic/network.js';
import { MEL_BANDS } from '../../features/spectrogram.js';
import { type Delays, VAD_WIDTH } from '../../models/model.js';

const EMBEDDING_WIDTH = 64;
/** A row of the embedding network is about the middle of the frames that it reads. */
export const DELAYS: Delays = { earlySpeech: 2, speech: 12, embedding: 2 };

type Plan = Partial<LayerShape> & Pick<LayerShape, 'channels'>;

// Both networks open with small filters that slide along frequency, so that a harmonic is learned once for all pitches.
const FIRST: Plan = { taps: 4, stride: 2, window: 6, shift: 2, channels: 16 };

/** Reads 0.22 s. */
export const EMBEDDING_SHAPES = stack([
  FIRST,
  { taps: 2, stride: 2, window: 4 * 16, shift: 16, channels: 24 },
  { taps: 3, window: 3 * 24, shift: 2 * 24, channels: 24 },
  { channels: 160 },
  { taps: 3, channels: 160 },
  { channels: 512 },
  { channels: EMBEDDING_WIDTH, rectified: false },
]);

/** Reads 1.9 s. */
export const VAD_SHAPES = stack([
  FIRST,
  { taps: 2, stride: 2, window: 4 * 16, shift: 2 * 16, channels: 32 },
  { channels: 96 },
  ...[1, 2, 4, 8].map((dilation) => ({ taps: 3, dilation, channels: 80 })),
  { taps: 2, dilation: 16, channels: 80 },
  { channels: VAD_WIDTH, rectified: false },
]);

function stack(plans: Plan[]): LayerShape[] {
  let inputs = MEL_BANDS;
  return plans.map((plan) => {
    const shape = { inputs, taps: 1, dilation: 1, stride: 1, window: inputs, shift: 2, rectified: true, ...plan };
    inputs = outputsOf(shape);
    return shape;
  });
}
