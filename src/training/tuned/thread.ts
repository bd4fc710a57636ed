import { parentPort, workerData } from 'node:worker_threads';
import { type Layer, Network } from '../../acoustic/network.js';
import type { Delays } from '../../models/model.js';
import { Augmentation } from './augmentation.js';
import { Checkpoint } from './checkpoint.js';
import type { Corpus } from './corpus.js';
import { follow, type Progress } from './course.js';
import { EmbeddingCourse } from './embedding-network.js';
import { normaliseEmbedding } from './embedding-normalisation.js';
import { RandomDraws } from './random-draws.js';
import { type Meeting, Team } from './team.js';
import { VadCourse } from './vad-network.js';

// The entry of a thread that trains one network. The first of a team posts its progress, and then the result.

export interface Trained {
  vad: Layer[];
  embedding: ReturnType<typeof normaliseEmbedding>;
}

export interface ThreadData {
  network: keyof Trained;
  corpus: Corpus;
  seed: number;
  steps: number;
  /** The layers to start from, in place of random ones. */
  start: readonly Layer[] | undefined;
  delays: Delays;
  checkpoint: { path: string; run: string };
  meeting: Meeting;
  member: number;
  kernelMebibytes: number;
}

const { network, corpus, seed, steps, start, delays, checkpoint, meeting, member }: ThreadData = workerData;
const random = new RandomDraws(seed, member);
const augmentation = new Augmentation(corpus, random);
const report = (progress: Progress): void => parentPort?.postMessage(progress);
const course =
  network === 'vad' ? new VadCourse(augmentation, delays, start) : new EmbeddingCourse(augmentation, start);

if (start && member === 0)
  report({ done: 0, note: random.named('validation', () => course.validate(new Network(start))) });
const layers = follow(course, {
  steps,
  checkpoint: new Checkpoint(checkpoint.path, checkpoint.run),
  team: new Team(meeting, member),
  random,
  report,
});
if (member === 0)
  parentPort?.postMessage({ trained: network === 'vad' ? layers : normaliseEmbedding(layers, augmentation) });
