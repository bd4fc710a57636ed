import { FRAMES_PER_SECOND } from '../features/filter-bank.js';
import { HOP, SAMPLE_RATE } from '../features/spectrogram.js';
import { kernels } from '../kernels/bindings.js';
import { fftTables } from '../kernels/fft.js';
import { logarithm } from '../kernels/matrix.js';
import { paddedToLanes } from '../kernels/runtime.js';

export const KALDI_BANDS = 80;
const FRAME = (2.5 * SAMPLE_RATE) / FRAMES_PER_SECOND;
const FFT_SIZE = 512;
const PRE_EMPHASIS = 0.97;
const LOW_HERTZ = 20;
const HIGH_HERTZ = SAMPLE_RATE / 2 - 400;
const FLOAT_EPSILON = 2 ** -23;

const povey = Float32Array.from({ length: FRAME }, (_, n) => Math.sin((Math.PI * n) / (FRAME - 1)) ** 1.7);
const { twiddles, order } = fftTables(FFT_SIZE);
const { spans, weights } = melFilters();

/** Unlike those of `FilterBank`, Kaldi's triangles have sides that are straight on the mel scale. */
function melFilters(): { spans: Int32Array; weights: Float32Array } {
  const mel = (hertz: number) => Math.log1p(hertz / 700);
  const step = (mel(HIGH_HERTZ) - mel(LOW_HERTZ)) / (KALDI_BANDS + 1);
  const filters = Array.from({ length: KALDI_BANDS }, (_, band) =>
    Array.from(
      { length: FFT_SIZE / 2 },
      (_, bin) => 1 - Math.abs((mel((bin * SAMPLE_RATE) / FFT_SIZE) - mel(LOW_HERTZ)) / step - band - 1),
    ),
  );
  const isInside = (weight: number) => weight > 0;
  return {
    spans: Int32Array.from(filters.flatMap((filter) => [filter.findIndex(isInside), filter.filter(isInside).length])),
    // The kernel's spectrum has four times the power.
    weights: Float32Array.from(filters.flat().filter(isInside), (weight) => weight / 4),
  };
}

/** Kaldi's log filter bank of the samples times `scale`: a row for each 10 ms, less each band's mean over all rows. */
export function kaldiFeatures(samples: Float32Array, scale: number): Float32Array {
  const frames = Math.round(samples.length / HOP);
  // Frames are centred on their hops, and the audio is mirrored where they reach past its ends.
  const margin = (FRAME - HOP) / 2;
  const padded = new Float32Array(samples.length + margin + FRAME);
  padded.set(samples.slice(0, margin).reverse());
  padded.set(samples, margin);
  padded.set(samples.slice(-FRAME).reverse(), margin + samples.length);

  const stride = KALDI_BANDS + 1;
  const rows = new Float32Array(paddedToLanes(frames * stride));
  // biome-ignore format: arrays, then sizes
  kernels.filterBank(
    rows, padded, povey, twiddles, order, spans, weights,
    frames, HOP, FRAME, FFT_SIZE, KALDI_BANDS, PRE_EMPHASIS,
  );
  // Once the mean is gone, the scale shows only in where the floor lies.
  logarithm(rows, FLOAT_EPSILON / scale ** 2);

  const features = new Float32Array(frames * KALDI_BANDS);
  for (let band = 0; band < KALDI_BANDS; band++) {
    let sum = 0;
    for (let frame = 0; frame < frames; frame++) sum += rows[frame * stride + band];
    for (let frame = 0; frame < frames; frame++)
      features[frame * KALDI_BANDS + band] = rows[frame * stride + band] - sum / frames;
  }
  return features;
}
