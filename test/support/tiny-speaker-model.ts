import { PbfWriter } from 'pbf';
import { dot } from '../../src/kernels/matrix.js';
import { KALDI_BANDS, kaldiFeatures } from '../../src/pretrained/kaldi-features.js';
import { samplePcm, sampleTurns } from './sample.js';
import { sum } from './signals.js';

type Field = [number, number | string | Uint8Array];

/** A protocol buffer message. The numbers of the fields below are those of onnx.proto. */
function message(...fields: Field[]): Uint8Array {
  const writer = new PbfWriter();
  for (const [number, value] of fields) {
    if (typeof value === 'number') writer.writeVarintField(number, value);
    else writer.writeBytesField(number, Buffer.from(value));
  }
  return writer.finish();
}

const each = (number: number, values): Field[] => values.map((value) => [number, value]);
const [FLOAT, INT, INTS] = [1, 2, 7];
const node = (type: string, inputs: string[], output: string, ...attributes: Uint8Array[]) =>
  message(...each(1, inputs), [2, output], [4, type], ...each(5, attributes));
const constant = (name: string, shape: number[], values: Float32Array) =>
  message(...each(1, shape), [2, FLOAT], [8, name], [9, new Uint8Array(values.buffer)]);

function variable(name: string, shape: (number | string)[]) {
  const dimensions = shape.map((size) => message([typeof size === 'number' ? 1 : 2, size]));
  return message([1, name], [2, message([1, message([1, FLOAT], [2, message(...each(1, dimensions))])])]);
}

/** A stretch of the sample, as the networks take it. */
export function sampleAudio(start: number, end: number): Float32Array {
  const first = Math.round(start * 16000);
  return Float32Array.from(
    { length: Math.round((end - start) * 16000) },
    (_, index) => samplePcm.readInt16LE(2 * (first + index)) / 32768,
  );
}

const SLOPES = KALDI_BANDS - 1;
const FLOOR = 1e-3;
const voices = [...new Set(sampleTurns.map(({ speaker }) => speaker))];

/** How much each band varies against the next one, which shows where a voice's harmonics lie. */
function statistics(samples: Float32Array): Float32Array {
  const features = kaldiFeatures(samples, 1);
  const frames = features.length / KALDI_BANDS;
  return Float32Array.from({ length: SLOPES }, (_, band) => {
    const square = (at: number) => (features[at] - features[at + 1]) ** 2;
    return Math.log(sum(frames, (frame) => square(frame * KALDI_BANDS + band)) / frames + FLOOR);
  });
}

/** Fits a direction to each of the sample's voices, by least squares over stretches of a second. */
function fit(): { centre: Float32Array; directions: Float32Array } {
  const examples = sampleTurns.flatMap(({ start, end, speaker }) =>
    Array.from({ length: Math.floor(4 * (end - start)) - 3 }, (_, index) => ({
      speaker,
      values: statistics(sampleAudio(start + index / 4, start + index / 4 + 1)),
    })),
  );
  const count = examples.length;
  const centre = new Float32Array(SLOPES).map((_, band) => sum(count, (index) => examples[index].values[band]) / count);
  const directions = voices.flatMap((voice) => {
    const direction = new Float32Array(SLOPES);
    for (let round = 0; round < 50; round++)
      for (const { speaker, values } of examples) {
        const centred = values.map((value, band) => value - centre[band]);
        const error = Number(speaker === voice) - 1 / voices.length - dot(direction, centred);
        for (let band = 0; band < SLOPES; band++) direction[band] += 0.002 * error * centred[band];
      }
    return [...direction];
  });
  return { centre, directions: Float32Array.from(directions) };
}

const { centre, directions } = fit();

/** A speaker model as an ONNX file. It is fitted to the sample, and so tells the sample's three voices apart. */
export function tinySpeakerModel({
  metadata = { framework: '3d-speaker', sample_rate: '16000', normalize_samples: '1' } as Record<string, string>,
  names: [input, output] = ['x', 'embedding'],
  shape = ['N', 'T', KALDI_BANDS],
} = {}): Uint8Array {
  const differences = new Float32Array(KALDI_BANDS * SLOPES);
  for (let band = 0; band < SLOPES; band++) {
    differences[band * SLOPES + band] = 1;
    differences[(band + 1) * SLOPES + band] = -1;
  }
  const overFrames = [message([1, 'axes'], [8, 1], [20, INTS]), message([1, 'keepdims'], [3, 0], [20, INT])];
  const graph = message(
    ...each(1, [
      node('MatMul', [input, 'differences'], 'slopes'),
      node('Mul', ['slopes', 'slopes'], 'squares'),
      node('ReduceMean', ['squares'], 'energies', ...overFrames),
      node('Add', ['energies', 'floor'], 'floored'),
      node('Log', ['floored'], 'logarithms'),
      node('Sub', ['logarithms', 'centre'], 'centred'),
      node('Gemm', ['centred', 'directions'], output, message([1, 'transB'], [3, 1], [20, INT])),
    ]),
    [2, 'tiny'],
    ...each(5, [
      constant('differences', [KALDI_BANDS, SLOPES], differences),
      constant('floor', [1], Float32Array.of(FLOOR)),
      constant('centre', [SLOPES], centre),
      constant('directions', [voices.length, SLOPES], directions),
    ]),
    [11, variable(input, shape)],
    [12, variable(output, ['N', voices.length])],
  );
  const notes = Object.entries(metadata).map(([key, value]) => message([1, key], [2, value]));
  const [irVersion, operatorSet] = [7, message([2, 13])];
  return message([1, irVersion], [7, graph], [8, operatorSet], ...each(14, notes));
}
