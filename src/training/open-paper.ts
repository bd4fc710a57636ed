import { DIMENSIONS, SAMPLE_RATES, Segmenter } from '../diarizers/open-paper/segmenter.js';
import { WhospokeError } from '../errors.js';
import { FRAMES_PER_SECOND } from '../features/filter-bank.js';
import { seededRandom } from '../kernels/random.js';
import { withTemporaries } from '../kernels/runtime.js';
import type { Band, OpenPaperModel } from '../models/model.js';
import { trainGmm } from './em.js';
import type { Recording } from './manifest.js';
import { readMono } from './recordings.js';
import { Reservoir } from './reservoir.js';

// The open-set paper's offline phase: a GMM each for men, women and garbage, which also gets everyone's silences.

const LABELS = ['male', 'female', 'garbage'] as const;
/** Each model trains on a sample of its frames: about 200 for each mixture of the largest model. */
const SAMPLE_FRAMES = 200_000;
const MIN_FRAMES_PER_MIXTURE = 5;
/** As a share of each feature's variance in the men's speech. */
const VARIANCE_FLOOR = 0.01;
const SEGMENT_SECONDS = 2;

type Report = (share: number, label: string) => void;

export interface FrameSample {
  band: Band;
  rows: Record<(typeof LABELS)[number], Float32Array>;
}

export async function sampleFrames(
  recordings: Recording[],
  band: Band,
  seed: number,
  report: Report,
): Promise<FrameSample> {
  const missing = LABELS.find((label) => !recordings.some((recording) => recording.label === label));
  if (missing) throw new WhospokeError('invalid_manifest', `No recording is labelled ${missing}.`);
  const random = seededRandom(seed);
  const [male, female, garbage] = LABELS.map(() => new Reservoir(SAMPLE_FRAMES, DIMENSIONS, random));
  const pools = { male, female, garbage };
  for (const [index, { path, label }] of recordings.entries()) {
    report(index / recordings.length, `reading ${index + 1} of ${recordings.length}`);
    if (label === 'speech' || label === 'room') continue;
    const segmenter = new Segmenter(band, SEGMENT_SECONDS);
    const hear = (samples: Float32Array, last?: boolean): void => {
      for (const { loud, features } of withTemporaries(() => segmenter.push(samples, last)))
        pools[loud ? label : 'garbage'].add(features);
    };
    for await (const samples of readMono(path, SAMPLE_RATES[band])) hear(samples);
    hear(new Float32Array(), true);
  }
  return { band, rows: { male: male.rows, female: female.rows, garbage: garbage.rows } };
}

export function fitOpenPaper(
  { band, rows }: FrameSample,
  mixtures: number,
  seed: number,
  report: Report,
): OpenPaperModel {
  const needed = (MIN_FRAMES_PER_MIXTURE * mixtures) / FRAMES_PER_SECOND;
  for (const label of LABELS) {
    const seconds = rows[label].length / DIMENSIONS / FRAMES_PER_SECOND;
    if (seconds >= needed) continue;
    const message = `There are ${seconds} s of loud ${label} sound, and ${mixtures} mixtures need ${needed} s. Add more, or lower --mixtures.`;
    throw new WhospokeError('invalid_manifest', message);
  }
  const random = seededRandom(seed);
  const overall = trainGmm(rows.male, 1, new Float32Array(DIMENSIONS).fill(1e-4), random);
  const varianceFloors = overall.variances.map((variance) => VARIANCE_FLOOR * variance);
  const [male, female, garbage] = LABELS.map((label, index) =>
    trainGmm(rows[label], mixtures, varianceFloors, random, (share) =>
      report((index + share) / LABELS.length, `fitting ${label}`),
    ),
  );
  return { kind: 'open-paper', band, male, female, garbage, varianceFloors };
}
