import { parentPort, workerData } from 'node:worker_threads';
import type { Layer } from '../../acoustic/network.js';
import { Augmentation } from './augmentation.js';
import type { Corpus } from './corpus.js';
import { trainEmbeddingNetwork } from './embedding-network.js';
import { normaliseEmbedding } from './embedding-normalisation.js';
import { RandomDraws } from './random-draws.js';
import { trainVadNetwork } from './vad-network.js';

// The entry of a thread that trains one network. It posts the loss of each step, and then the result.

export interface Trained {
  vad: Layer[];
  embedding: ReturnType<typeof normaliseEmbedding>;
}

export interface ThreadData {
  network: keyof Trained;
  corpus: Corpus;
  seed: number;
  steps: number;
}

const { network, corpus, seed, steps }: ThreadData = workerData;
const augmentation = new Augmentation(corpus, new RandomDraws(seed));
const report = (loss: number): void => parentPort?.postMessage(loss);

parentPort?.postMessage(
  network === 'vad'
    ? trainVadNetwork(augmentation, steps, report)
    : normaliseEmbedding(trainEmbeddingNetwork(augmentation, steps, report), augmentation),
);
