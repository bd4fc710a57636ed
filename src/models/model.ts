import type { Gmm } from '../acoustic/gmm.js';
import type { Network } from '../acoustic/network.js';
import { FRAMES_PER_SECOND } from '../features/filter-bank.js';
import type { Settings } from './settings.js';

export const BANDWIDTHS = ['wideband', 'narrowband'] as const;
export type Band = (typeof BANDWIDTHS)[number];

/** Where a model came from. */
export interface ModelCard {
  /** What it was trained on. */
  data: string;
  credits: string;
  /** The command that trains it again. */
  command: string;
  /** The version of whospoke that trained it. */
  version: string;
}

/** The three models that the open-set paper starts from. */
export interface OpenPaperModel {
  kind: 'open-paper';
  band: Band;
  garbage: Gmm;
  male: Gmm;
  female: Gmm;
  varianceFloors: Float32Array;
}

/** Both networks give a row of outputs for every four frames. */
export const FRAMES_PER_ROW = 4;
export const ROW_SECONDS = FRAMES_PER_ROW / FRAMES_PER_SECOND;

/** The voice activity network's outputs. Each is the log odds that at least so many people were talking. */
export const VAD_OUTPUTS = {
  earlySpeech: { column: 0, people: 1, delay: 'earlySpeech' },
  speech: { column: 1, people: 1, delay: 'speech' },
  overlap: { column: 2, people: 2, delay: 'speech' },
} as const;
/** The outputs in use, padded for the kernels. */
export const VAD_WIDTH = 8;

/** How many rows ago the moment lies that each output tells of. */
export interface Delays {
  earlySpeech: number;
  speech: number;
  embedding: number;
}

/** The tuned preset's networks, and the settings that suit them. */
export interface TunedModel {
  kind: 'tuned';
  /** Voice activity detection: whether anyone is speaking, and whether two are. */
  vad: Network;
  /** Rows whose mean, over one person's speech, is that person's speaker embedding at a length of about 1. */
  embedding: Network;
  delays: Delays;
  /** The direction that men's embeddings lean towards, and women's away from. */
  maleness: Float32Array;
  settings: Settings;
}

export type Weights = OpenPaperModel | TunedModel;

/** Read-only, so any number of streams share one. */
export type Model<Kind extends Weights = Weights> = Kind & { id: string; card: ModelCard };
