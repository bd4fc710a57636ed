import { Resampler } from '../../audio/resampler.js';
import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import type { Clip, Corpus, CorpusSpeaker, Phrase } from './corpus.js';
import type { RandomDraws } from './random-draws.js';
import { Room } from './room.js';

/** Speed perturbation, in percent: a speaker played faster or slower sounds like another person, and counts as one. */
export const SPEEDS = [100, 89, 112];
const GARBAGE_SPEEDS = [100, 100, 60, 70, 80, 90, 110, 125, 140, 160];
const ROOM_COUNT = 300;
const FADE_SAMPLES = 80;
const CYCLE_POINTS = 1024;
const VIBRATO_HERTZ = 5.5;

export interface PerturbedSpeaker {
  speaker: CorpusSpeaker;
  speed: number;
}

/** Draws rooms, and speech and noise from a corpus. A sound is a temporary array with its loud parts at a level of 1. */
export class Augmentation {
  readonly anySpeaker: () => CorpusSpeaker;
  readonly #anyGarbage: () => Clip;
  readonly #rooms: Room[];
  readonly #white: Float32Array;

  constructor(
    readonly corpus: Corpus,
    readonly random: RandomDraws,
  ) {
    // Long recordings come up more often, but less than in proportion, and the genders equally often.
    const totals = { male: 0, female: 0 };
    for (const { gender, seconds } of corpus.speakers) if (gender) totals[gender] += Math.sqrt(seconds);
    this.anySpeaker = random.weighted(
      corpus.speakers,
      ({ gender, seconds }) => Math.sqrt(seconds) / (gender ? totals[gender] : Math.max(totals.male, totals.female)),
    );
    this.#anyGarbage = random.weighted(corpus.garbage, ({ samples }) => samples.length ** 0.7);
    this.#rooms = Array.from({ length: ROOM_COUNT }, () => new Room(random));
    this.#white = Float32Array.from({ length: 30 * SAMPLE_RATE }, () => random.normal());
  }

  anyPerturbedSpeaker(): PerturbedSpeaker {
    return { speaker: this.anySpeaker(), speed: this.random.pick(SPEEDS) };
  }

  anyRoom(): Room {
    return this.random.pick(this.#rooms);
  }

  /** Phrases in the order they were said, from any of them on, with pauses cut short. */
  speech({ speaker: { phrases }, speed }: PerturbedSpeaker, length: number): Float32Array {
    let index = this.random.below(phrases.length);
    return this.#played(length, speed, () => phrases[index++ % phrases.length], 0.06 * SAMPLE_RATE);
  }

  /** Music or noise from the corpus. */
  garbage(length: number): Float32Array {
    const clip = this.#anyGarbage();
    const end = clip.samples.length;
    let start = this.random.below(Math.max(0, end - length));
    const next = (): Phrase => {
      const piece = { clip, start, end };
      start = 0;
      return piece;
    };
    return this.#played(length, this.random.pick(GARBAGE_SPEEDS), next, 0);
  }

  /** What microphones picked up between phrases, as far under 1 as it was under the speech. */
  pauses(length: number): Float32Array {
    const { pauses } = this.corpus;
    if (pauses.length === 0) return temporary(length);
    let index = this.random.below(pauses.length);
    return this.#played(length, 100, () => pauses[index++ % pauses.length], 0);
  }

  /** Steady noise, from white to brown. */
  hiss(length: number): Float32Array {
    const pole = 1 - this.random.logUniform(0.01, 1);
    const gain = Math.sqrt(1 - pole * pole);
    const noise = temporary(length);
    const white = this.#white;
    for (let i = 0, at = this.random.below(white.length), value = 0; i < length; i++) {
      value = pole * value + gain * white[at];
      noise[i] = value;
      if (++at === white.length) at = 0;
    }
    return noise;
  }

  /** Tones as telephones make them (ringing, keys, beeps), or the harmonics of a hum. */
  tones(length: number): Float32Array {
    const { random } = this;
    const signal = temporary(length);
    const hum = random.chance(0.3);
    const [on, off] = hum
      ? [length, 0]
      : [random.logUniform(0.06, 2), random.logUniform(0.05, 3)].map((seconds) => Math.round(seconds * SAMPLE_RATE));
    const base = random.logUniform(50, 220);
    const draw = (): number[] =>
      Array.from({ length: hum ? 12 : 1 + random.below(3) }, (_, n) =>
        hum ? base * (n + 1) : random.logUniform(300, 2000),
      );
    const fixed = random.chance(0.5) ? draw() : undefined;
    for (let start = 0; start < length; start += on + off) {
      for (const hertz of fixed ?? draw()) {
        const angle = (2 * Math.PI * hertz) / SAMPLE_RATE;
        const twiceCosine = 2 * Math.cos(angle);
        let [value, previous] = [random.gain(hum ? -25 : -4, 0) * Math.sin(angle), 0];
        for (let i = start; i < Math.min(length, start + on); i++) {
          signal[i] += value;
          const next = twiceCosine * value - previous;
          previous = value;
          value = next;
        }
      }
    }
    return signal;
  }

  /** A made-up tune on a made-up instrument, since a corpus has far fewer instruments than the world. */
  melody(length: number): Float32Array {
    const { random } = this;
    const partials = Array.from(
      { length: 2 + random.below(14) },
      (_, n) => random.gain(-20, 0) / (n + 1) ** random.between(0.3, 1.5),
    );
    const cycle = Float32Array.from({ length: CYCLE_POINTS }, (_, at) =>
      partials.reduce((sum, size, n) => sum + size * Math.sin((2 * Math.PI * (n + 1) * at) / CYCLE_POINTS), 0),
    );
    const gain = 1 / Math.hypot(...partials);
    const [lowest, beat] = [random.logUniform(55, 500), random.logUniform(0.1, 0.7) * SAMPLE_RATE];
    const rise = 1 / (random.logUniform(0.003, 0.15) * SAMPLE_RATE);
    const decay = 0.1 ** (1 / (random.logUniform(0.15, 8) * SAMPLE_RATE));
    const vibrato = random.chance(0.35) ? random.between(0.003, 0.025) : 0;
    const signal = temporary(length);
    for (let start = 0; start < length; start += Math.round(beat * random.pick([0.5, 1, 1, 2]))) {
      const count = Math.min(length - start, Math.round(beat * random.pick([0.5, 1, 1, 2, 3])));
      const pitch = (lowest * 2 ** (random.below(18) / 12) * CYCLE_POINTS) / SAMPLE_RATE;
      let size = gain * random.gain(-8, 0);
      for (let i = 0, phase = 0, advance = pitch; i < count; i++, phase += advance, size *= decay) {
        if (i % 64 === 0) advance = pitch * (1 + vibrato * Math.sin((2 * Math.PI * VIBRATO_HERTZ * i) / SAMPLE_RATE));
        signal[start + i] += size * Math.min(1, i * rise, (count - i) * rise) * cycle[phase & (CYCLE_POINTS - 1)];
      }
    }
    return signal;
  }

  /** Noise around one frequency that swells and dies, as a breath, a rustle or a knock on the microphone does. */
  gust(length: number): Float32Array {
    const { random } = this;
    const noise = this.hiss(length);
    const radius = 1 - random.logUniform(0.01, 0.5);
    const feedback = 2 * radius * Math.cos((2 * Math.PI * random.logUniform(40, 5000)) / SAMPLE_RATE);
    const crest = length * random.logUniform(0.01, 0.5);
    let energy = 1e-9;
    for (let i = 0, value = 0, previous = 0; i < length; i++) {
      const next = noise[i] + feedback * value - radius * radius * previous;
      previous = value;
      value = next;
      const swell = Math.min(i / crest, (length - i) / (length - crest));
      noise[i] = value * swell * swell;
      energy += value * value;
    }
    const gain = 2 * Math.sqrt(length / energy);
    for (let i = 0; i < length; i++) noise[i] *= gain;
    return noise;
  }

  /** Joins pieces, each widened by `margin` and faded at its ends, and plays them at a speed. */
  #played(length: number, speed: number, next: () => Phrase, margin: number): Float32Array {
    const joined = temporary(Math.ceil((length * speed) / 100) + 100);
    for (let at = 0; at < joined.length; ) {
      const { clip, start, end } = next();
      const { samples, gain } = clip;
      const first = Math.max(0, start - margin);
      const count = Math.min(Math.min(samples.length, end + margin) - first, joined.length - at);
      const piece = joined.subarray(at, at + count);
      for (let i = 0; i < count; i++) piece[i] = samples[first + i] * gain;
      fade(piece);
      at += count;
    }
    return fade(new Resampler(speed, 100).push(joined).subarray(0, length));
  }
}

function fade(signal: Float32Array): Float32Array {
  for (let i = Math.min(FADE_SAMPLES, signal.length) - 1; i >= 0; i--) {
    signal[i] *= i / FADE_SAMPLES;
    signal[signal.length - 1 - i] *= i / FADE_SAMPLES;
  }
  return signal;
}

/** Adds as much of `sound` as fits, from sample `at` on. */
export function mixInto(mix: Float32Array, sound: Float32Array, gain: number, at = 0): void {
  const count = Math.min(sound.length, mix.length - at);
  for (let i = 0; i < count; i++) mix[at + i] += gain * sound[i];
}
