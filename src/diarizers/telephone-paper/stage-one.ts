import { CODE_WORDS, Codebook, type SomSchedule } from '../../acoustic/codebook.js';
import { estimateTransitions, type Run, Viterbi } from '../../acoustic/viterbi.js';
import { SILENCE_DECIBELS } from '../../features/mfcc.js';
import type { Random } from '../../kernels/random.js';
import { type CallFrames, sliceFrames } from './front-end.js';
import { type Clustering, type WeightedPoint, weightedKMeans } from './k-means.js';
import type { FrameSpan } from './training-set.js';

/** The hyper-state of non-speech. The speakers' follow it. */
export const NON_SPEECH = 0;
/** How many frames one step works through. */
export const STEP_FRAMES = 2000;

/** One start often settles on a split by sound or by loudness, and no round recovers from that. */
const K_MEANS_STARTS = 8;
/** Further rounds gain nothing. */
const ROUNDS = 3;
const SCHEDULE: SomSchedule = { steps: 4000, rate: 0.2, radius: 2 };
/**
 * The paper's unit variance, for cepstra of log amplitudes, which are half of `Mfcc`'s. The smaller it is, the more
 * a few frames can outweigh the cost of a transition, and the more turns break up.
 */
const VARIANCE = 4;
/** What a frame of digital silence costs a speaker: a dropout stays inside a turn, and a mute ends it. */
const SILENCE_LOG_LIKELIHOOD = -1;

/** What stage one learns and stage two follows the call with. */
export interface CallModel {
  /** One for each hyper-state. */
  codebooks: Codebook[];
  transitions: number[][];
  /** The speakers' hyper-states, in the order in which they first speak. */
  speakerStates: number[];
}

export interface StageOneSettings {
  speakers: number;
  minFrames: number;
  random: Random;
}

/** Each hyper-state's log-likelihood of each frame: equation 1, without the constant that they all share. */
export function emissionsOf(codebooks: Codebook[], { features, decibels }: CallFrames): Float32Array[] {
  return codebooks.map((codebook, state) => {
    const scores = codebook.distortions(features);
    const ofSilence = state === NON_SPEECH ? 0 : SILENCE_LOG_LIKELIHOOD;
    for (let frame = 0; frame < scores.length; frame++) {
      scores[frame] = decibels[frame] <= SILENCE_DECIBELS ? ofSilence : -scores[frame] / (2 * VARIANCE);
    }
    return scores;
  });
}

/** The paper's algorithm 3, on frames that hold at least one segment. It yields after every few milliseconds of work. */
export function* trainOnCall(
  frames: CallFrames,
  segments: FrameSpan[],
  { speakers, minFrames, random }: StageOneSettings,
): Generator<void, CallModel> {
  const states = 1 + Math.min(speakers, segments.length);
  let runs = yield* initialRuns(frames, segments, states - 1, random);
  const codebooks = Array<Codebook>(states).fill(new Codebook(new Float32Array(frames.features.columns * CODE_WORDS)));
  for (let round = 0; ; round++) {
    for (let state = 0; state < states; state++) {
      const members = membersOf(state, runs, frames);
      if (members.length > 0) codebooks[state] = Codebook.train(frames.features, members, SCHEDULE, random);
      yield;
    }
    const transitions = estimateTransitions(runs, states, minFrames);
    if (round === ROUNDS) {
      const order = new Set([...runs.map(({ state }) => state), ...codebooks.keys()]);
      return { codebooks, transitions, speakerStates: [...order].filter((state) => state !== NON_SPEECH) };
    }
    const viterbi = new Viterbi(transitions, minFrames);
    for (let start = 0; start < frames.decibels.length; start += STEP_FRAMES) {
      viterbi.advance(emissionsOf(codebooks, sliceFrames(frames, start, start + STEP_FRAMES)));
      yield;
    }
    runs = viterbi.backtrack();
  }
}

/** Weighted segmental k-means gives each segment to a speaker. What lies between segments is non-speech. */
function* initialRuns(
  frames: CallFrames,
  segments: FrameSpan[],
  speakers: number,
  random: Random,
): Generator<void, Run[]> {
  const points = yield* pointsOf(frames, segments);
  let best: Clustering = { clusters: [], cost: Infinity };
  for (let start = 0; start < K_MEANS_STARTS; start++) {
    yield;
    const clustering = weightedKMeans(points, speakers, random);
    if (clustering.cost < best.cost) best = clustering;
  }
  return [
    { state: NON_SPEECH, start: 0, end: segments[0].start },
    ...segments.flatMap(({ start, end }, index) => [
      { state: 1 + best.clusters[index], start, end },
      { state: NON_SPEECH, start: end, end: segments.at(index + 1)?.start ?? frames.decibels.length },
    ]),
  ].filter(({ start, end }) => end > start);
}

/**
 * The segments' means, with each feature in units of its spread within a segment. Unscaled, the first cepstra decide
 * the split, and they vary most with what is said.
 */
function* pointsOf(
  { features: { values, columns }, decibels }: CallFrames,
  segments: FrameSpan[],
): Generator<void, WeightedPoint[]> {
  const points: WeightedPoint[] = [];
  const scatter = new Float64Array(columns);
  let yieldedAt = 0;
  for (const { start, end } of segments) {
    const mean = new Float32Array(columns);
    let weight = 0;
    for (let frame = start; frame < end; frame++) {
      if (decibels[frame] <= SILENCE_DECIBELS) continue;
      weight++;
      for (let d = 0; d < columns; d++) {
        const offset = values[frame * columns + d] - mean[d];
        mean[d] += offset / weight;
        scatter[d] += offset * offset * (1 - 1 / weight);
      }
    }
    points.push({ mean, weight });
    if (end - yieldedAt < STEP_FRAMES) continue;
    yieldedAt = end;
    yield;
  }
  return points.map(({ mean, weight }) => ({
    mean: mean.map((value, d) => value / Math.sqrt(scatter[d] || 1)),
    weight,
  }));
}

/** The frames that a hyper-state's codebook is trained on. Digital silence has no spectrum to learn. */
function membersOf(state: number, runs: Run[], { decibels }: CallFrames): Int32Array {
  const members = new Int32Array(decibels.length);
  let count = 0;
  for (const run of runs) {
    if (run.state !== state) continue;
    for (let frame = run.start; frame < run.end; frame++)
      if (decibels[frame] > SILENCE_DECIBELS) members[count++] = frame;
  }
  return members.subarray(0, count);
}
