import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { createMethod } from '../src/diarizers/methods.js';
import { Pipeline } from '../src/diarizers/pipeline.js';
import { type FrontEnd, NetworkFrontEnd, type Rows } from '../src/diarizers/tuned/front-end.js';
import { SAMPLE_RATE } from '../src/features/spectrogram.js';
import { withTemporaries } from '../src/kernels/runtime.js';
import type { Model, TunedModel } from '../src/models/model.js';
import type { Settings } from '../src/models/settings.js';
import { type OptionsInput, resolveOptions } from '../src/protocol/options.js';
import { decode } from './corpus.js';
import { diarizeChunks, type Run, runToEnd, total } from './measures.js';

const CACHE = 'node_modules/.cache/whospoke';
const SILENCE = new Float32Array(10 * SAMPLE_RATE);

/** Diarizes one recording under any settings. */
export type Trial = (settings: Settings) => Omit<Run, 'reference'>;

interface Stored {
  seconds: number;
  /** What the front end gave for each block. */
  blocks: Rows[];
}

/** Runs the networks over a recording once, and keeps their rows on disk. A trial then costs only the later stages. */
export async function prepare(
  path: string,
  model: Model<TunedModel>,
  input: OptionsInput,
  batch: boolean,
): Promise<Trial> {
  const options = resolveOptions(input, { batch });
  if (options.split_channels) {
    // The echo gate comes before the networks, so nothing is stored.
    const chunks = await decode(path);
    return (settings) => diarizeChunks(chunks, input, { batch, model: { ...model, settings } });
  }
  const open = (format: { sample_rate: number; channels: number }, settings: Settings, frontEnd: FrontEnd) => {
    const context = { model: { ...model, settings }, batch, known: [], sampleRate: format.sample_rate, frontEnd };
    return new Pipeline((ownChannel) => createMethod(options, { ...context, ownChannel }), format, options);
  };

  const hash = createHash('sha256').update(
    JSON.stringify([resolve(path), (await stat(path)).mtimeMs, batch, input.latency]),
  );
  for (const { weights } of [...model.vad.layers, ...model.embedding.layers]) hash.update(weights);
  const file = `${CACHE}/${hash.digest('hex')}`;
  const { seconds, blocks }: Stored = await readFile(file).then(deserialize, async () => {
    const chunks = await decode(path);
    const { format } = chunks[0];
    const networks = withTemporaries(() => new NetworkFrontEnd(model));
    const heard: Rows[] = [];
    const push = (samples: Float32Array): Rows => {
      const { vad, embeddings, levels } = networks.push(samples);
      return heard[heard.push({ vad: vad.slice(), embeddings: embeddings.slice(), levels: levels.slice() }) - 1];
    };
    runToEnd(
      open(format, model.settings, { push }),
      chunks.map(({ samples }) => samples),
    );
    const stored = {
      seconds: total(chunks, ({ samples }) => samples.length) / format.channels / format.sample_rate,
      blocks: heard,
    };
    await mkdir(CACHE, { recursive: true });
    await writeFile(`${file}.part`, serialize(stored));
    await rename(`${file}.part`, file);
    return stored;
  });

  const length = Math.floor(seconds * SAMPLE_RATE + 1e-6);
  const silence = Array.from({ length: Math.ceil(length / SILENCE.length) }, (_, index) =>
    SILENCE.subarray(0, length - index * SILENCE.length),
  );
  return (settings) => {
    let next = 0;
    return runToEnd(open({ sample_rate: SAMPLE_RATE, channels: 1 }, settings, { push: () => blocks[next++] }), silence);
  };
}
