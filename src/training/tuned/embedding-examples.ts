import { type Augmentation, mixInto, type PerturbedSpeaker } from './augmentation.js';
import { anyResponse, filtered, gainNormalised, powersOf, samplesFor } from './channel.js';
import { withEffort } from './effort.js';
import { POWER_WIDTH } from './processing.js';
import type { RandomDraws } from './random-draws.js';

const TELEPHONE_SHARE = 0.35;
/** Most microphones differ little, and a network that never trusts the tone of a voice tells people apart less well. */
const RIPPLE_DECIBELS = { mild: 0.8, harsh: 5 };
const HARSH_SHARE = 0.3;
const EFFORT_SHARE = 0.15;
/** In percent: up to three semitones higher, and two lower. */
const EFFORT_PITCHES = [89, 94, 106, 112, 112, 119, 119];

/** One speaker in some room, over some noise, as the filter bank's rows. */
export function augmentedSpeech(perturbed: PerturbedSpeaker, frames: number, augmentation: Augmentation): Float32Array {
  const { random, synthesiser } = augmentation;
  const length = samplesFor(frames);
  const say = (samples: number): Float32Array => augmentation.speech(perturbed, samples, random.between(0.03, 0.12));
  const pitch = random.chance(EFFORT_SHARE) ? random.pick(EFFORT_PITCHES) : 100;
  const dry =
    pitch === 100
      ? say(length)
      : withEffort(say(Math.ceil((length * pitch) / 100) + 100), pitch, ((pitch - 100) / 19) * random.uniform());
  const sound = (random.chance(0.45) ? augmentation.anyRoom().reverberate(dry) : dry).subarray(0, length);
  if (random.chance(0.3)) mixInto(sound, augmentation.garbage(length), random.gain(-28, -7));
  if (random.chance(0.06)) mixInto(sound, synthesiser.melody(length), random.gain(-24, -8));
  if (random.chance(0.08)) mixInto(sound, augmentation.applause(length), random.gain(-26, -8));
  if (random.chance(0.08)) mixInto(sound, augmentation.crowd(length), random.gain(-30, -12));
  if (random.chance(0.45)) mixInto(sound, synthesiser.hiss(length), random.gain(-50, -16));
  if (random.chance(0.05))
    mixInto(sound, augmentation.speech(augmentation.anyPerturbedSpeaker(), length), random.gain(-28, -14));
  return powersOf(sound, random);
}

/** Most speakers were recorded once, so without a new response each time the network would learn their microphones. */
export function crop(powers: Float32Array, frames: number, random: RandomDraws): Float32Array {
  const start = random.below(powers.length / POWER_WIDTH - frames);
  const { mild, harsh } = RIPPLE_DECIBELS;
  const ripple = random.chance(HARSH_SHARE) ? random.between(mild, harsh) : mild;
  const response = anyResponse(random, ripple, random.chance(TELEPHONE_SHARE));
  const heard = filtered(powers.subarray(start * POWER_WIDTH, (start + frames) * POWER_WIDTH), response);
  return gainNormalised(heard, random.gain(-3, random.chance(0.7) ? 6 : 25) ** 2);
}

export function meanRow(rows: Float32Array, width: number): Float32Array {
  const mean = new Float32Array(width);
  const share = width / rows.length;
  for (let row = 0; row < rows.length; row += width) for (let d = 0; d < width; d++) mean[d] += share * rows[row + d];
  return mean;
}
