import { Resampler } from '../../audio/resampler.js';
import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { dot } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Clip, Corpus, CorpusSpeaker, Phrase } from './corpus.js';
import type { RandomDraws } from './random-draws.js';
import { Room } from './room.js';
import { Synthesiser } from './synthesiser.js';

/** Speed perturbation, in percent: a speaker played faster or slower sounds like another person, and counts as one. */
export const SPEEDS = [100, 89, 112];
const GARBAGE_SPEEDS = [100, 100, 60, 70, 80, 90, 110, 125, 140, 160];
const ROOM_COUNT = 300;
const FADE_SAMPLES = 80;
const RECORDED_ROOM_SHARE = 0.35;
const BED_COUNT = 16;
const BED_SAMPLES = 12 * SAMPLE_RATE;

export interface PerturbedSpeaker {
  speaker: CorpusSpeaker;
  speed: number;
}

/** Draws rooms, and speech and noise from a corpus. A sound is a temporary array with its loud parts at a level of 1. */
export class Augmentation {
  readonly anySpeaker: () => CorpusSpeaker;
  readonly synthesiser: Synthesiser;
  readonly #anyGarbage: () => Clip;
  readonly #rooms: Room[];
  readonly #crowds: Float32Array[];
  readonly #ovations: Float32Array[];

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
    this.#rooms = Array.from(
      { length: ROOM_COUNT },
      () => new Room(random, random.chance(RECORDED_ROOM_SHARE) ? random.pick(corpus.rooms) : undefined),
    );
    this.synthesiser = new Synthesiser(random);
    this.#ovations = this.#beds((length) => this.synthesiser.clapping(length));
    this.#crowds = this.#beds((length) => {
      const crowd = temporary(length);
      for (let people = random.between(8, 20); people > 0; people--)
        withTemporaries(() => mixInto(crowd, this.speech(this.anyPerturbedSpeaker(), length), random.gain(-4, 0)));
      return crowd;
    });
  }

  anyPerturbedSpeaker(): PerturbedSpeaker {
    return { speaker: this.anySpeaker(), speed: this.random.pick(SPEEDS) };
  }

  /** Someone to score a network on: a held-out speaker, if the corpus can spare any. */
  anyStranger(): CorpusSpeaker {
    return this.corpus.heldOut.length > 0 ? this.random.pick(this.corpus.heldOut) : this.anySpeaker();
  }

  anyRoom(): Room {
    return this.random.pick(this.#rooms);
  }

  /** Phrases in the order they were said, from any of them on, with pauses cut to twice `marginSeconds`. */
  speech({ speaker: { phrases }, speed }: PerturbedSpeaker, length: number, marginSeconds = 0.06): Float32Array {
    let index = this.random.below(phrases.length);
    return this.#played(
      length,
      speed,
      () => phrases[index++ % phrases.length],
      Math.round(marginSeconds * SAMPLE_RATE),
    );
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

  /** So many people talking at once that nobody can be followed. */
  crowd(length: number): Float32Array {
    return this.#excerpt(this.#crowds, length);
  }

  applause(length: number): Float32Array {
    return this.#excerpt(this.#ovations, length);
  }

  /** Sounds that are dear to make are made once, in a room, and cut from afterwards. */
  #beds(make: (length: number) => Float32Array): Float32Array[] {
    return Array.from({ length: BED_COUNT }, () =>
      withTemporaries(() => {
        const bed = this.anyRoom().reverberate(make(BED_SAMPLES));
        const gain = Math.sqrt(bed.length / (dot(bed, bed) + 1e-9));
        return bed.map((value) => gain * value);
      }),
    );
  }

  #excerpt(beds: Float32Array[], length: number): Float32Array {
    const start = this.random.below(BED_SAMPLES - length);
    const excerpt = temporary(length);
    excerpt.set(this.random.pick(beds).subarray(start, start + length));
    return fade(excerpt);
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
