import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { Backlog } from '../src/audio/backlog.js';
import { createDiarizer } from '../src/diarizers/create.js';
import { createMethod } from '../src/diarizers/methods.js';
import { Pipeline } from '../src/diarizers/pipeline.js';
import { type FrontEnd, NetworkFrontEnd, type Rows } from '../src/diarizers/tuned/front-end.js';
import { SAMPLE_RATE } from '../src/features/spectrogram.js';
import { withTemporaries } from '../src/kernels/runtime.js';
import type { Model, TunedModel } from '../src/models/model.js';
import type { Settings } from '../src/models/settings.js';
import { networksOver, type PretrainedNetworks } from '../src/pretrained/interface.js';
import { type OptionsInput, resolveOptions } from '../src/protocol/options.js';
import { decode } from './corpus.js';
import { type Run, runToEnd, total } from './measures.js';

const CACHE = 'node_modules/.cache/whospoke';
/** A request to a pretrained network is known again by every so many of its samples. */
const FINGERPRINT_STEP = 97;

/** Diarizes one recording under any settings, and with further options. */
export type Trial = (settings: Settings, options?: OptionsInput) => Promise<Omit<Run, 'reference'>>;

const fileFor = (...keys: (string | Float32Array)[]): string =>
  `${CACHE}/${keys.reduce((hash, key) => hash.update(key), createHash('sha256')).digest('hex')}`;

async function store<Value>(file: string, value: Value): Promise<Value> {
  await mkdir(CACHE, { recursive: true });
  await writeFile(`${file}.${process.pid}`, serialize(value));
  await rename(`${file}.${process.pid}`, file);
  return value;
}

function stored<Value>(file: string, make: () => Promise<Value>): Promise<Value> {
  return readFile(file).then(deserialize, async () => store(file, await make()));
}

function inPieces(samples: Float32Array): Float32Array[] {
  const size = 10 * SAMPLE_RATE;
  return Array.from({ length: Math.ceil(samples.length / size) }, (_, at) =>
    samples.subarray(at * size, (at + 1) * size),
  );
}

/** Runs the networks over a recording once, and keeps their outputs on disk. A trial then costs only the later stages. */
export async function prepare(
  path: string,
  model: Model<TunedModel>,
  input: OptionsInput,
  batch: boolean,
  pretrained?: PretrainedNetworks,
): Promise<Trial> {
  const recording = JSON.stringify([resolve(path), (await stat(path)).mtimeMs]);
  const memory = pretrained && (await remembering(pretrained, fileFor(recording, JSON.stringify(pretrained.ids))));
  if (resolveOptions(input, { batch }).split_channels) {
    // The echo gate comes before the networks, so no rows are stored.
    const chunks = await decode(path);
    return (settings, more) =>
      runToEnd(
        createDiarizer({ ...input, ...more }, chunks[0].format, {
          batch,
          model: { ...model, settings },
          networks: memory?.networks,
        }),
        chunks.map(({ samples }) => samples),
      );
  }
  type Format = { sample_rate: number; channels: number };
  const open = (format: Format, given: OptionsInput, settings: Settings, frontEnd: FrontEnd) => {
    const options = resolveOptions(given, { batch });
    const context = { model: { ...model, settings }, batch, known: [], sampleRate: format.sample_rate, frontEnd };
    const { networks } = memory ?? {};
    return new Pipeline((ownChannel) => createMethod(options, { ...context, networks, ownChannel }), format, options);
  };
  const plain = { sample_rate: SAMPLE_RATE, channels: 1 };

  const listen = () =>
    stored(fileFor(recording), async () => {
      const chunks = await decode(path);
      const { format } = chunks[0];
      const heard = new Backlog();
      const none = new Float32Array();
      const push = (block: Float32Array): Rows => {
        heard.append(block);
        return { vad: none, embeddings: none };
      };
      const pieces = chunks.map((chunk) => chunk.samples);
      await runToEnd(open(format, {}, model.settings, { push }), pieces);
      const seconds = total(pieces, ({ length }) => length) / format.channels / format.sample_rate;
      return heard.values.slice(0, Math.floor(seconds * SAMPLE_RATE + 1e-6));
    });

  const weights = [...model.vad.layers, ...model.embedding.layers].map((layer) => layer.weights);
  const pace = JSON.stringify([batch, input.latency, input.preset]);
  const { length, blocks } = await stored(fileFor(recording, 'rows', pace, ...weights), async () => {
    const networks = withTemporaries(() => new NetworkFrontEnd(model));
    const heard: Rows[] = [];
    const push = (block: Float32Array): Rows => {
      const { vad, embeddings } = networks.push(block);
      return heard[heard.push({ vad: vad.slice(), embeddings: embeddings.slice() }) - 1];
    };
    const samples = await listen();
    await runToEnd(open(plain, input, model.settings, { push }), inPieces(samples));
    return { length: samples.length, blocks: heard };
  });
  // Only the pretrained networks need the audio itself.
  const pieces = inPieces(memory ? await listen() : new Float32Array(length));

  return async (settings, more) => {
    let next = 0;
    const run = await runToEnd(open(plain, { ...input, ...more }, settings, { push: () => blocks[next++] }), pieces);
    await memory?.save();
    return run;
  };
}

/** The same networks, which are asked each question only once. */
async function remembering(real: PretrainedNetworks, file: string) {
  const answers = await stored(file, async () => new Map<string, Float32Array>());
  let saved = answers.size;
  const networks = networksOver(
    real.ids,
    async ({ network, samples }) => {
      const picked = new Float32Array(Math.ceil(samples.length / FINGERPRINT_STEP));
      for (let at = 0; at < picked.length; at++) picked[at] = samples[at * FINGERPRINT_STEP];
      const key = createHash('md5').update(network).update(picked).digest('base64');
      const answer =
        answers.get(key) ?? (await (network === 'speaker' && real.embed ? real.embed : real.segment)(samples));
      answers.set(key, answer);
      return answer;
    },
    real.close,
  );
  async function save(): Promise<void> {
    if (answers.size > saved) saved = (await store(file, answers)).size;
  }
  return { networks, save };
}
