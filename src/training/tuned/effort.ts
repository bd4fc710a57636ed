import { Resampler } from '../../audio/resampler.js';
import { dot, matrixOf, multiply } from '../../kernels/matrix.js';
import { temporary } from '../../kernels/runtime.js';

const ORDER = 16;
const BLOCK = 240;
const WINDOW = Float32Array.from({ length: 2 * BLOCK }, (_, n) => Math.sin((Math.PI * (n + 0.5)) / (2 * BLOCK)) ** 2);
/** Widens each formant a little, so that the filter does not take a harmonic for one. */
const LAG_WINDOW = Float32Array.from({ length: ORDER + 1 }, (_, lag) => (lag ? Math.exp(-3e-4 * lag * lag) : 1.0001));
const EMPHASIS = 0.9;

/**
 * The same person with their voice raised or lowered: at `percent` of their pitch and pace, with the formants where they
 * were. Linear prediction parts the source from the vocal tract, and only the source is resampled. A `brightness` above 0
 * weakens the lowest harmonics, as effort does; it lies between -1 and 1.
 */
export function withEffort(speech: Float32Array, percent: number, brightness: number): Float32Array {
  const emphasised = temporary(ORDER + speech.length);
  for (let i = 1; i < speech.length; i++) emphasised[ORDER + i] = speech[i] - EMPHASIS * speech[i - 1];
  const source = temporary(speech.length);
  const tracts: Float32Array[] = [];
  for (let start = 0; start < speech.length; start += BLOCK) {
    const tract = predictorOf(emphasised.subarray(Math.max(0, ORDER + start - BLOCK / 2)));
    tracts.push(tract);
    const block = source.subarray(start, start + BLOCK);
    const past = matrixOf(emphasised.subarray(start, start + block.length + ORDER - 1), block.length, 1);
    block.set(emphasised.subarray(ORDER + start, ORDER + start + BLOCK));
    multiply(matrixOf(tract.map((weight) => -weight).reverse(), ORDER), past, block);
  }
  const moved = new Resampler(percent, 100).push(source);
  const voiced = temporary(ORDER + moved.length);
  const result = temporary(moved.length);
  const pole = 1 - (1 - EMPHASIS) * 4 ** brightness;
  for (let i = 0, value = 0; i < moved.length; i++) {
    const tract = tracts[Math.floor((i * percent) / 100 / BLOCK)];
    let sample = moved[i];
    for (let lag = ORDER; lag > 0; lag--) sample += tract[lag - 1] * voiced[ORDER + i - lag];
    voiced[ORDER + i] = sample;
    value = sample + pole * value;
    result[i] = value;
  }
  const gain = Math.sqrt(dot(speech, speech) / speech.length / (dot(result, result) / result.length + 1e-12));
  for (let i = 0; i < result.length; i++) result[i] *= gain;
  return result;
}

/** The weights that best predict a sample from those before it at the start of `signal`, by Levinson's recursion. */
function predictorOf(signal: Float32Array): Float32Array {
  const frame = temporary(WINDOW.length + ORDER);
  for (let i = 0; i < Math.min(WINDOW.length, signal.length); i++) frame[i] = WINDOW[i] * signal[i];
  const products = multiply(matrixOf(frame.subarray(0, WINDOW.length), WINDOW.length), matrixOf(frame, ORDER + 1, 1));
  const correlations = products.map((product, lag) => product * LAG_WINDOW[lag]);
  const [weights, before] = [temporary(ORDER), temporary(ORDER)];
  for (let order = 0, error = correlations[0] + 1e-12; order < ORDER; order++) {
    let reflection = correlations[order + 1];
    for (let k = 0; k < order; k++) reflection -= weights[k] * correlations[order - k];
    reflection /= error;
    before.set(weights);
    for (let k = 0; k < order; k++) weights[k] -= reflection * before[order - 1 - k];
    weights[order] = reflection;
    error *= 1 - reflection * reflection;
  }
  return weights;
}
