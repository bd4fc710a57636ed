import { z } from 'zod';
import { Gmm, MAX_MIXTURES } from '../acoustic/gmm.js';
import { type Layer, type LayerShape, Network, outputsOf, spanOf } from '../acoustic/network.js';
import { MEL_BANDS } from '../features/spectrogram.js';
import { withTemporaries } from '../kernels/runtime.js';
import { BANDWIDTHS, FRAMES_PER_ROW, VAD_WIDTH } from './model.js';
import { calibrationSchema, GENERAL_SETTINGS, type Settings } from './settings.js';

const OPEN_PAPER_DIMENSIONS = 39;
/** These bound what a stream costs, whatever file was imported. */
const MAX_LAYERS = 16;
const MAX_PRODUCTS_PER_ROW = 4_000_000;
const MAX_REACH_FRAMES = 1000;
const MAX_OUTPUTS = 256;
/** The first guess must keep within the least latency, and the others within the silence that flushes a stream. */
const MAX_DELAY_ROWS = { first: 2, later: 12 };

function allFinite(values: Float32Array): boolean {
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) return false;
  return true;
}

const floats = z
  .codec(z.string(), z.instanceof(Float32Array) as z.ZodType<Float32Array, Float32Array>, {
    decode: (text) => {
      const bytes = new Uint8Array(Buffer.from(text, 'base64'));
      return new Float32Array(bytes.buffer, 0, bytes.length >> 2);
    },
    encode: (values) => Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString('base64'),
  })
  .refine(allFinite, 'must be finite');
const positiveFloats = floats.refine((values) => values.every((value) => value > 0), 'must be positive');

const gmm = z.codec(
  z
    .object({ weights: positiveFloats, means: floats, variances: positiveFloats })
    .refine(
      ({ weights }) => weights.length >= 1 && weights.length <= MAX_MIXTURES,
      `must have 1 to ${MAX_MIXTURES} mixtures`,
    )
    .refine(
      ({ weights, means, variances }) =>
        means.length === weights.length * OPEN_PAPER_DIMENSIONS && variances.length === means.length,
      `must have ${OPEN_PAPER_DIMENSIONS} dimensions`,
    ),
  z.instanceof(Gmm),
  {
    decode: (parameters) => new Gmm(parameters),
    encode: ({ weights, means, variances }) => ({ weights, means, variances }),
  },
);

const count = (most: number) => z.int().min(1).max(most);
const layer = z
  .object({
    inputs: count(2048),
    taps: count(16),
    dilation: count(64),
    stride: count(4),
    window: count(2048).multipleOf(2),
    shift: count(2048),
    channels: count(2048).multipleOf(8),
    rectified: z.boolean(),
    weights: floats,
    biases: floats,
  })
  .refine(
    ({ inputs, taps, stride, window, shift }) =>
      window <= inputs && (inputs - window) % shift === 0 && stride <= taps && (taps * window) % 8 === 0,
    'has an impossible shape',
  )
  .refine(
    ({ taps, window, channels, weights, biases }) =>
      weights.length === taps * window * channels && biases.length === channels,
    'has the wrong number of weights',
  );

function readsSpectrogram(layers: LayerShape[]): boolean {
  if (layers.length === 0) return false;
  const { first, next } = spanOf(layers);
  return (
    layers.every(({ inputs }, index) => inputs === (index > 0 ? outputsOf(layers[index - 1]) : MEL_BANDS)) &&
    next === FRAMES_PER_ROW * MEL_BANDS &&
    first <= MAX_REACH_FRAMES * MEL_BANDS
  );
}

function productsPerRow(layers: Layer[]): number {
  return layers.reduce(
    (count, layer) => count * layer.stride + (layer.weights.length * outputsOf(layer)) / layer.channels,
    0,
  );
}

/** Whether a spectrogram that swings through its whole range gives outputs that sums and squares can hold. */
function staysBounded(layers: Layer[]): boolean {
  const probe = Float32Array.from({ length: spanOf(layers).first }, (_, at) => 10 * Math.sin(at));
  return withTemporaries(() =>
    new Network(layers)
      .open()(probe)
      .every((value) => Math.abs(value) < 1e6),
  );
}

const network = z.codec(
  z
    .array(layer)
    .max(MAX_LAYERS)
    .refine(readsSpectrogram, 'has layers that do not fit together')
    .refine(
      (layers) => productsPerRow(layers) <= MAX_PRODUCTS_PER_ROW,
      `takes over ${MAX_PRODUCTS_PER_ROW} multiplications a row`,
    )
    .refine((layers) => outputsOf(layers[layers.length - 1]) <= MAX_OUTPUTS, {
      error: `may have ${MAX_OUTPUTS} outputs`,
      when: ({ issues }) => issues.length === 0,
    })
    .refine(staysBounded, { error: 'has weights that overflow', when: ({ issues }) => issues.length === 0 }),
  z.instanceof(Network),
  { decode: (layers) => new Network(layers), encode: ({ layers }) => [...layers] },
);

/** Between a model's weights and their JSON. */
export const weightsSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('open-paper'),
    band: z.enum(BANDWIDTHS),
    garbage: gmm,
    male: gmm,
    female: gmm,
    varianceFloors: positiveFloats.refine((values) => values.length === OPEN_PAPER_DIMENSIONS, 'has the wrong length'),
  }),
  z
    .object({
      kind: z.literal('tuned'),
      vad: network.refine(({ width }) => width === VAD_WIDTH, `must have ${VAD_WIDTH} outputs`),
      embedding: network,
      delays: z.object({
        earlySpeech: z.int().min(0).max(MAX_DELAY_ROWS.first),
        speech: z.int().min(0).max(MAX_DELAY_ROWS.later),
        embedding: z.int().min(0).max(MAX_DELAY_ROWS.first),
      }),
      maleness: floats,
      settings: z.codec(calibrationSchema, z.custom<Settings>(), {
        decode: (calibration) => ({ ...GENERAL_SETTINGS, ...calibration }),
        encode: (settings) => settings,
      }),
    })
    .refine(({ maleness, embedding }) => maleness.length === embedding.width, {
      path: ['maleness'],
      error: 'has the wrong length',
      when: ({ issues }) => issues.length === 0,
    }),
]);
