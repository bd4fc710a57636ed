import { type Layer, spanOf } from '../../acoustic/network.js';
import { MEL_BANDS } from '../../features/spectrogram.js';
import { matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import { type Augmentation, mixInto, type PerturbedSpeaker, SPEEDS } from './augmentation.js';
import { anyResponse, filtered, gainNormalised, POWER_WIDTH, powersOf, samplesFor } from './channel.js';
import { Learner } from './learner.js';
import { MarginLoss } from './margin-loss.js';
import { schedule } from './optimisers.js';
import { pitchShifter } from './pitch.js';
import type { RandomDraws } from './random-draws.js';
import { Replay } from './replay.js';
import { EMBEDDING_SHAPES, EMBEDDING_WIDTH } from './shapes.js';

const BATCH = 64;
/** Short, because live labels rest on about a second of speech. */
const CROP_FRAMES = 100;
const EXAMPLE_FRAMES = 400;
const RATE = 0.0015;
const WEIGHT_DECAY = 1;
const MARGIN = 0.15;
const RIPPLE_DECIBELS = 0.8;
const TELEPHONE_SHARE = 0.35;
/** People vary their pitch more between days, and in conversation, than in one reading: by this much in the logarithm. */
const PITCH_SPREAD = 0.06;
const PITCHES = 200;

/** One speaker in some room, over some noise, as the filter bank's rows. */
export function augmentedSpeech(perturbed: PerturbedSpeaker, frames: number, augmentation: Augmentation): Float32Array {
  const { random } = augmentation;
  const length = samplesFor(frames);
  const dry = augmentation.speech(perturbed, length);
  const sound = random.chance(0.45) ? augmentation.anyRoom().reverberate(dry) : dry;
  if (random.chance(0.35)) mixInto(sound, augmentation.garbage(length), random.gain(-28, -8));
  if (random.chance(0.08)) mixInto(sound, augmentation.melody(length), random.gain(-24, -8));
  if (random.chance(0.45)) mixInto(sound, augmentation.hiss(length), random.gain(-50, -16));
  if (random.chance(0.05))
    mixInto(sound, augmentation.speech(augmentation.anyPerturbedSpeaker(), length), random.gain(-28, -14));
  return powersOf(sound, random);
}

/** Trains a network whose outputs, summed over any stretch of one person's speech, are that person's speaker embedding. */
export function trainEmbeddingNetwork(
  augmentation: Augmentation,
  steps: number,
  report: (loss: number) => void,
): Layer[] {
  const { corpus, random } = augmentation;
  const learner = new Learner(EMBEDDING_SHAPES, WEIGHT_DECAY, random);
  const loss = new MarginLoss(corpus.speakers.length * SPEEDS.length, EMBEDDING_WIDTH, random);
  const examples = new Replay(
    () => {
      const perturbed = augmentation.anyPerturbedSpeaker();
      const label = corpus.speakers.indexOf(perturbed.speaker) * SPEEDS.length + SPEEDS.indexOf(perturbed.speed);
      return { label, powers: augmentedSpeech(perturbed, EXAMPLE_FRAMES, augmentation).slice() };
    },
    4000,
    6,
    random,
  );
  const pitches = Array.from({ length: PITCHES }, () => pitchShifter(Math.exp(PITCH_SPREAD * random.normal())));
  // The crops run through the network end to end; the rows that see two of them are left out.
  const { first, next } = spanOf(EMBEDDING_SHAPES);
  const rowsPerCrop = (CROP_FRAMES * MEL_BANDS) / next;
  const pureRows = Math.floor((CROP_FRAMES * MEL_BANDS - first) / next) + 1;
  const ones = matrixOf(new Float32Array(pureRows).fill(1), pureRows);

  for (let step = 0; step < steps; step++) {
    withTemporaries(() => {
      const batch = Array.from({ length: BATCH }, () => examples.draw());
      const input = temporary(BATCH * CROP_FRAMES * MEL_BANDS);
      for (const [index, { powers }] of batch.entries())
        withTemporaries(() => input.set(random.pick(pitches)(crop(powers, random)), index * CROP_FRAMES * MEL_BANDS));
      const output = learner.forward(input);
      const rowsOf = (values: Float32Array, index: number): Float32Array =>
        values.subarray(index * rowsPerCrop * EMBEDDING_WIDTH).subarray(0, pureRows * EMBEDDING_WIDTH);
      const sums = temporary(BATCH * EMBEDDING_WIDTH);
      for (let index = 0; index < BATCH; index++)
        multiply(
          ones,
          matrixOf(rowsOf(output, index), EMBEDDING_WIDTH),
          sums.subarray(index * EMBEDDING_WIDTH, (index + 1) * EMBEDDING_WIDTH),
        );
      const pace = schedule(step, steps);
      const labels = batch.map(({ label }) => label);
      const judged = loss.learn(centred(sums), labels, MARGIN * Math.min(1, (3 * step) / steps), pace);
      const pulls = centred(judged.gradient);
      const gradient = temporary(output.length);
      for (let index = 0; index < BATCH; index++) {
        multiply(
          transposed(ones),
          matrixOf(pulls.subarray(index * EMBEDDING_WIDTH, (index + 1) * EMBEDDING_WIDTH), EMBEDDING_WIDTH),
          rowsOf(gradient, index),
        );
      }
      learner.learn(gradient, RATE * pace);
      report(judged.loss);
    });
  }
  return learner.finished();
}

/** Most speakers were recorded once, so without a new response each time the network would learn their microphones. */
function crop(powers: Float32Array, random: RandomDraws): Float32Array {
  const start = random.below(EXAMPLE_FRAMES - CROP_FRAMES);
  const response = anyResponse(random, RIPPLE_DECIBELS, random.chance(TELEPHONE_SHARE));
  const heard = filtered(powers.subarray(start * POWER_WIDTH, (start + CROP_FRAMES) * POWER_WIDTH), response);
  return gainNormalised(heard, random.gain(-3, random.chance(0.7) ? 6 : 20) ** 2);
}

/** Takes away what a batch's rows have in common, which would otherwise make every embedding point the same way. */
function centred(rows: Float32Array): Float32Array {
  const mean = new Float32Array(EMBEDDING_WIDTH);
  for (let at = 0; at < rows.length; at++) mean[at % EMBEDDING_WIDTH] += rows[at] / BATCH;
  return rows.map((value, at) => value - mean[at % EMBEDDING_WIDTH]);
}
