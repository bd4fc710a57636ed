import { type Layer, spanOf } from '../../acoustic/network.js';
import { MEL_BANDS } from '../../features/spectrogram.js';
import { matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Chance } from './chance.js';
import { anyResponse, filtered, levelled, POWER_WIDTH, powersOf, samplesFor } from './channel.js';
import type { Corpus } from './corpus.js';
import { Learner } from './learner.js';
import { MarginLoss } from './margin-loss.js';
import { schedule } from './optimisers.js';
import { pitchShifter } from './pitch.js';
import { Replay } from './replay.js';
import { EMBEDDING_WIDTH, VOICE_SHAPES } from './shapes.js';
import { mixInto, type Sounds, SPEEDS, type Voice } from './sounds.js';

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

/** One voice in some room, over some noise, as the filter bank's rows. */
export function recordVoice(voice: Voice, frames: number, sounds: Sounds, chance: Chance): Float32Array {
  const length = samplesFor(frames);
  const dry = sounds.speech(voice, length);
  const sound = chance.of(0.45) ? sounds.anyRoom().reverberate(dry) : dry;
  if (chance.of(0.35)) mixInto(sound, sounds.garbage(length), chance.gain(-28, -8));
  if (chance.of(0.08)) mixInto(sound, sounds.melody(length), chance.gain(-24, -8));
  if (chance.of(0.45)) mixInto(sound, sounds.hiss(length), chance.gain(-50, -16));
  if (chance.of(0.05)) mixInto(sound, sounds.speech(sounds.anyVoice(), length), chance.gain(-28, -14));
  return powersOf(sound, chance);
}

/** Trains a network whose outputs, summed over any stretch of one person's speech, point in that person's direction. */
export function trainVoiceNetwork(
  corpus: Corpus,
  sounds: Sounds,
  steps: number,
  chance: Chance,
  report: (loss: number) => void,
): Layer[] {
  const learner = new Learner(VOICE_SHAPES, WEIGHT_DECAY, chance);
  const loss = new MarginLoss(corpus.talkers.length * SPEEDS.length, EMBEDDING_WIDTH, chance);
  const examples = new Replay(
    () => {
      const voice = sounds.anyVoice();
      const label = corpus.talkers.indexOf(voice.talker) * SPEEDS.length + SPEEDS.indexOf(voice.speed);
      return { label, powers: recordVoice(voice, EXAMPLE_FRAMES, sounds, chance).slice() };
    },
    4000,
    6,
    chance,
  );
  const pitches = Array.from({ length: PITCHES }, () => pitchShifter(Math.exp(PITCH_SPREAD * chance.normal())));
  // The crops run through the network end to end; the rows that see two of them are left out.
  const { first, next } = spanOf(VOICE_SHAPES);
  const rowsPerCrop = (CROP_FRAMES * MEL_BANDS) / next;
  const pureRows = Math.floor((CROP_FRAMES * MEL_BANDS - first) / next) + 1;
  const ones = matrixOf(new Float32Array(pureRows).fill(1), pureRows);

  for (let step = 0; step < steps; step++) {
    withTemporaries(() => {
      const batch = Array.from({ length: BATCH }, () => examples.draw());
      const input = temporary(BATCH * CROP_FRAMES * MEL_BANDS);
      for (const [index, { powers }] of batch.entries())
        withTemporaries(() => input.set(chance.pick(pitches)(crop(powers, chance)), index * CROP_FRAMES * MEL_BANDS));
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

/** Most talkers were recorded once, so without a new response each time the network would learn their microphones. */
function crop(powers: Float32Array, chance: Chance): Float32Array {
  const start = chance.below(EXAMPLE_FRAMES - CROP_FRAMES);
  const response = anyResponse(chance, RIPPLE_DECIBELS, chance.of(TELEPHONE_SHARE));
  const heard = filtered(powers.subarray(start * POWER_WIDTH, (start + CROP_FRAMES) * POWER_WIDTH), response);
  return levelled(heard, chance.gain(-3, chance.of(0.7) ? 6 : 20) ** 2);
}

/** Takes away what a batch's rows have in common, which would otherwise make every voice point the same way. */
function centred(rows: Float32Array): Float32Array {
  const mean = new Float32Array(EMBEDDING_WIDTH);
  for (let at = 0; at < rows.length; at++) mean[at % EMBEDDING_WIDTH] += rows[at] / BATCH;
  return rows.map((value, at) => value - mean[at % EMBEDDING_WIDTH]);
}
