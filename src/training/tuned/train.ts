import { Worker } from 'node:worker_threads';
import { Network } from '../../acoustic/network.js';
import { WhospokeError } from '../../errors.js';
import type { TunedModel } from '../../models/model.js';
import { DEFAULT_CALIBRATION, GENERAL_SETTINGS } from '../../models/settings.js';
import type { Corpus } from './corpus.js';
import { DELAYS } from './shapes.js';
import type { ThreadData, Trained } from './thread.js';

const THREAD_ENTRY = new URL('../../../dist/training/tuned/thread.js', import.meta.url);

/** Steps for each second of speech in the corpus, up to the most that keep training under an hour on two cores. */
const STEPS_PER_SECOND = 0.6;
const MAX_STEPS = 20_000;
const MIN_STEPS = 40;

/** Trains the tuned preset's networks side by side, each for `steps` batches. */
export async function trainTuned(
  corpus: Corpus,
  seed: number,
  steps: number | undefined,
  report: (share: number, label: string) => void,
): Promise<TunedModel> {
  if (new Set(corpus.speakers.flatMap(({ gender }) => gender ?? [])).size < 2 || corpus.garbage.length === 0) {
    throw new WhospokeError(
      'invalid_manifest',
      'Training needs the speech of a man and of a woman, and some garbage that is not silent.',
    );
  }
  const seconds = corpus.speakers.reduce((sum, speaker) => sum + speaker.seconds, 0);
  const count = steps ?? Math.min(MAX_STEPS, Math.max(MIN_STEPS, Math.round(STEPS_PER_SECOND * seconds)));
  const losses = { vad: 0, embedding: 0 };
  const threads: Worker[] = [];
  let done = 0;
  const train = <Name extends keyof Trained>(network: Name): Promise<Trained[Name]> =>
    new Promise((resolve, reject) => {
      const workerData: ThreadData = { network, corpus, seed, steps: count };
      const thread = new Worker(THREAD_ENTRY, { execArgv: [], workerData });
      threads.push(thread);
      thread.on('error', reject).on('message', (message: number | Trained[Name]) => {
        if (typeof message !== 'number') return resolve(message);
        losses[network] = message;
        report(++done / count / 2, `loss: VAD ${losses.vad.toFixed(2)}, embedding ${losses.embedding.toFixed(2)}`);
      });
    });
  try {
    const [vad, { layers, maleness }] = await Promise.all([train('vad'), train('embedding')]);
    return {
      kind: 'tuned',
      vad: new Network(vad),
      embedding: new Network(layers),
      delays: DELAYS,
      maleness,
      settings: { ...GENERAL_SETTINGS, ...DEFAULT_CALIBRATION },
    };
  } finally {
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}
