import { parentPort, workerData } from 'node:worker_threads';
import type { Layer } from '../../acoustic/network.js';
import { trainActivityNetwork } from './activity-network.js';
import { calibrate } from './calibration.js';
import { Chance } from './chance.js';
import type { Corpus } from './corpus.js';
import { Sounds } from './sounds.js';
import { trainVoiceNetwork } from './voice-network.js';

// The entry of a thread that trains one network. It posts the loss of each step, and then the result.

export interface Trained {
  activity: Layer[];
  voice: ReturnType<typeof calibrate>;
}

export interface Assignment {
  network: keyof Trained;
  corpus: Corpus;
  seed: number;
  steps: number;
}

const { network, corpus, seed, steps }: Assignment = workerData;
const chance = new Chance(seed);
const sounds = new Sounds(corpus, chance);
const report = (loss: number): void => parentPort?.postMessage(loss);

parentPort?.postMessage(
  network === 'activity'
    ? trainActivityNetwork(sounds, steps, chance, report)
    : calibrate(trainVoiceNetwork(corpus, sounds, steps, chance, report), corpus, sounds, chance),
);
