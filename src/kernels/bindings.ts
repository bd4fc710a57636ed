import { bind } from './runtime.js';

type F = Float32Array;
type I = Int32Array;
type N = number;

/** The kernels of assembly/, which documents them, each with its parameters and how many of the first it writes to. */
// biome-ignore format: a table
export const kernels = {
  activate: bind<[values: F, biases: F, count: N, columns: N, floor: N]>('activate', 1),
  bestRows: bind<[best: I, scores: F, rows: N, columns: N, count: N]>('bestRows', 1),
  blend: bind<[x: F, y: F, count: N, a: N, b: N]>('blend', 1),
  combine: bind<[result: F, a: F, x: F, b: F, y: F, c: F, count: N, columns: N]>('combine', 1),
  decodeIntegers: bind<[samples: F, bytes: Uint8Array, count: N, width: N]>('decodeIntegers', 1),
  distortions: bind<[output: F, words: F, frames: F, count: N, dimensions: N, stride: N]>('distortions', 1),
  filterBank: bind<[output: F, samples: F, window: F, twiddles: F, order: I, spans: I, weights: F,
    frames: N, hop: N, length: N, size: N, bands: N, preEmphasis: N]>('filterBank', 1),
  gate: bind<[gradient: F, outputs: F, count: N, floor: N]>('gate', 1),
  logarithm: bind<[values: F, count: N, floor: N]>('logarithm', 1),
  logBands: bind<[logs: F, rows: F, gains: F, frames: N, bands: N, floor: N]>('logBands', 1),
  moments: bind<[sums: F, products: F, x: F, y: F, count: N, columns: N]>('moments', 2),
  movePatches: bind<[to: F, from: F, back: 0 | 1,
    steps: N, stepDistance: N, places: N, shift: N, taps: N, tapDistance: N, window: N]>('movePatches', 1),
  multiplyAdd: bind<[c: F, a: F, b: F,
    rows: N, inner: N, columns: N, aRowStride: N, aColumnStride: N, bRowStride: N, bColumnStride: N]>('multiplyAdd', 1),
  multiplyQuantised: bind<[c: F, a: F, panels: I,
    count: N, rows: N, inner: N, columns: N, rowStride: N, columnStride: N, level: N]>('multiplyQuantised', 1),
  organise: bind<[words: F, frames: F, count: N, dimensions: N, rate: N, radius: N]>('organise', 1),
  packQuantised: bind<[panels: I, b: F,
    count: N, inner: N, columns: N, rowStride: N, columnStride: N, leastLevel: N], N>('packQuantised', 1),
  peakOf: bind<[values: F, count: N], N>('peakOf', 0),
  resample: bind<[output: F, input: F, filters: F,
    count: N, taps: N, phases: N, position: N, up: N, down: N]>('resample', 1),
  runNetwork: bind<[values: F, state: I, rounded: F, layers: I, words: N, count: N], N>('runNetwork', 2),
  scoreSelected: bind<[scores: F, selected: I, mixtures: F, frames: F,
    count: N, columns: N, width: N]>('scoreSelected', 1),
  softmaxColumns: bind<[scores: F, totals: F, rows: N, columns: N]>('softmaxColumns', 2),
  sumBands: bind<[sums: F, rows: F, frames: N, bands: N, first: N, end: N]>('sumBands', 1),
  sumProducts: bind<[sums: F, x: F, y: F, count: N]>('sumProducts', 1),
  transform: bind<[points: F, twiddles: F, size: N]>('transform', 1),
  transpose: bind<[to: F, from: F, rows: N, columns: N]>('transpose', 1),
};
