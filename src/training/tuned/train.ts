import { Worker } from 'node:worker_threads';
import { Network } from '../../acoustic/network.js';
import { WhospokeError } from '../../errors.js';
import type { TunedModel } from '../../models/model.js';
import { DEFAULT_CALIBRATION, GENERAL_SETTINGS } from '../../models/settings.js';
import { version } from '../../version.js';
import type { Corpus } from './corpus.js';
import type { Progress } from './course.js';
import { DELAYS } from './shapes.js';
import { meetingOf } from './team.js';
import type { ThreadData, Trained } from './thread.js';

const THREAD_ENTRY = new URL('../../../dist/training/tuned/thread.js', import.meta.url);

/** Steps for each second of speech in the corpus, up to the most that keep training under an hour on two cores. */
const STEPS_PER_SECOND = 0.6;
const MAX_STEPS = 20_000;
const MIN_STEPS = 40;
/** The kernels' memory for each thread. It is the most that keeps addresses under 2 GiB, and unused pages cost nothing. */
const KERNEL_MEBIBYTES = 2000;
const NAMES = { vad: 'VAD', embedding: 'embedding' };

export interface TunedTraining {
  seed: number;
  /** Batches for each thread, and threads for each network. */
  steps?: number;
  threads: number;
  /** The model to start from, and the only one of its networks to train. */
  start?: TunedModel;
  only?: keyof Trained;
  /** The file that each network's checkpoint is kept in. */
  checkpoints: Record<keyof Trained, string>;
}

/** Trains the tuned preset's networks side by side. `note` gets the lines that are worth keeping, such as scores. */
export async function trainTuned(
  corpus: Corpus,
  { seed, steps, threads, start, only, checkpoints }: TunedTraining,
  report: (share: number, label: string) => void,
  note: (line: string) => void,
): Promise<TunedModel> {
  if (new Set(corpus.speakers.flatMap(({ gender }) => gender ?? [])).size < 2 || corpus.garbage.length === 0) {
    throw new WhospokeError(
      'invalid_manifest',
      'Training needs the speech of a man and of a woman, and some garbage that is not silent.',
    );
  }
  const seconds = corpus.speakers.reduce((sum, speaker) => sum + speaker.seconds, 0);
  const count = steps ?? Math.min(MAX_STEPS, Math.max(MIN_STEPS, Math.round(STEPS_PER_SECOND * seconds)));
  const delays = start?.delays ?? DELAYS;
  const latest = new Map<string, Progress>();
  const workers: Worker[] = [];
  const show = (name: string, progress: Progress): void => {
    if (progress.note) note(`${name}, step ${progress.done} of ${count}: ${progress.note}`);
    if (progress.loss === undefined) return;
    latest.set(name, progress);
    const done = [...latest.values()].reduce((sum, { done }) => sum + done, 0);
    const losses = [...latest].map(([name, { loss }]) => `${name} ${loss?.toFixed(2)}`);
    report(done / count / (only ? 1 : 2), `loss: ${losses.join(', ')}`);
  };
  const train = <Name extends keyof Trained>(network: Name): Promise<Trained[Name]> =>
    new Promise((resolve, reject) => {
      const given = { network, seed, steps: count, start: start?.[network].layers, delays };
      const run = JSON.stringify([version, given, threads, outlineOf(corpus)]);
      const shared = { ...given, corpus, checkpoint: { path: checkpoints[network], run }, meeting: meetingOf(threads) };
      for (let member = 0; member < threads; member++) {
        const workerData: ThreadData = { ...shared, member, kernelMebibytes: KERNEL_MEBIBYTES };
        const worker = new Worker(THREAD_ENTRY, { execArgv: [], workerData });
        workers.push(worker);
        worker
          .on('error', reject)
          .on('message', (message: Progress | { trained: Trained[Name] }) =>
            'trained' in message ? resolve(message.trained) : show(NAMES[network], message),
          );
      }
    });
  note(
    corpus.heldOut.length > 0
      ? `Training on ${corpus.speakers.length} speakers, and scoring on ${corpus.heldOut.length} others.`
      : `Training on ${corpus.speakers.length} speakers. They are too few to hold any out, so the scores will flatter.`,
  );
  try {
    const [vad, { layers, maleness }] = await Promise.all([
      start && only === 'embedding' ? start.vad.layers : train('vad'),
      start && only === 'vad' ? { layers: start.embedding.layers, maleness: start.maleness } : train('embedding'),
    ]);
    return {
      kind: 'tuned',
      vad: new Network(vad),
      embedding: new Network(layers),
      delays,
      maleness,
      settings: start?.settings ?? { ...GENERAL_SETTINGS, ...DEFAULT_CALIBRATION },
    };
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}

/** Enough of a corpus to tell it from another. */
function outlineOf({ speakers, heldOut, garbage, rooms }: Corpus): unknown[] {
  return [
    [...speakers, ...heldOut].map(({ gender, seconds }) => [gender, seconds]),
    garbage.map(({ gain }) => gain),
    rooms.map(({ length }) => length),
  ];
}
