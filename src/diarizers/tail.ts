import { Backlog } from '../audio/backlog.js';
import type { Guess, Label } from './method.js';

const FRAME_SECONDS = 0.02;
/** Enough to hold a pause, which shows the noise floor. */
const KEPT_FRAMES = 500;
/** A frame's level is judged by one sample in this many, since every stream pays for it. */
const STRIDE = 4;
/** The share of the kept frames that lies under the noise floor. */
const FLOOR_SHARE = 0.05;
/** Sound is this far above the floor, and no further than this below the loudest frame. */
const SOUND_DECIBELS = { overFloor: 10, underPeak: 30 };
/** A sound that starts anew must last this long, or it is a click. */
const LEAST_SECONDS = 0.08;
/** A pause shorter than this lies inside a turn. */
const BRIDGED_SECONDS = 0.3;
/** A word fades for about this long after its last loud frame. */
const FADE_SECONDS = 0.06;

/** The label that ends last. Of two that end together it is the first, since a second voice is listed after the main one. */
export function lastOf<Item extends Stretch>(labels: Item[]): Item | undefined {
  return labels.reduce<Item | undefined>((last, label) => (last && last.end >= label.end ? last : label), undefined);
}

type Stretch = Pick<Label, 'start' | 'end'>;

/** Follows a signal's level, to find speech in the last fraction of a second, which a method has yet to hear. */
export class Tail {
  readonly #levels = new Backlog();

  constructor(private readonly sampleRate: number) {}

  push(samples: Float32Array): void {
    this.#levels.append(this.#levelsOf(samples));
    this.#levels.take(Math.max(0, this.#levels.length - KEPT_FRAMES));
  }

  /**
   * Adds to a guess the sound that its method has not heard, as speech of whoever spoke last. `sent` is the last label
   * before the guess, and `rest` holds the samples that follow those pushed, up to the time `end`.
   */
  complete(guess: Guess, sent: Label | undefined, rest: Float32Array, end: number): Guess {
    const last = lastOf([...(sent ? [sent] : []), ...guess.labels]);
    const sound = this.#soundIn(guess.heardTo, end, rest, last?.end);
    if (!sound || (!last && guess.isFinal)) return guess;
    return { ...guess, labels: [...guess.labels, { speaker: {}, ...last, ...sound }] };
  }

  /** Sound that goes on from speech that ended at `spokenTo` starts there. */
  #soundIn(from: number, to: number, rest: Float32Array, spokenTo = -Infinity): Stretch | undefined {
    const levels = [...this.#levels.values, ...this.#levelsOf(rest)];
    // Digital silence is a gap or a gate, and tells nothing of the room.
    const sorted = levels.filter(Number.isFinite).sort((a, b) => a - b);
    const threshold = Math.max(
      sorted[Math.floor(FLOOR_SHARE * sorted.length)] + SOUND_DECIBELS.overFloor,
      sorted[sorted.length - 1] - SOUND_DECIBELS.underPeak,
    );
    const ends = levels.flatMap((level, frame) => {
      const end = to - (levels.length - 1 - frame) * FRAME_SECONDS;
      return end > from && level > threshold ? [end] : [];
    });
    if (ends.length === 0) return undefined;
    const [start, end] = [ends[0] - FRAME_SECONDS, Math.min(to, ends[ends.length - 1] + FADE_SECONDS)];
    if (start - spokenTo < BRIDGED_SECONDS) return { start: spokenTo, end };
    return ends.length * FRAME_SECONDS < LEAST_SECONDS ? undefined : { start: Math.max(from, start), end };
  }

  /** In decibels, without any DC offset. */
  #levelsOf(samples: Float32Array): Float32Array {
    const levels = new Float32Array(Math.round(samples.length / this.sampleRate / FRAME_SECONDS));
    const length = Math.floor(samples.length / levels.length);
    for (let frame = 0; frame < levels.length; frame++) {
      let sum = 0;
      let squares = 0;
      for (let at = frame * length; at < (frame + 1) * length; at += STRIDE) {
        sum += samples[at];
        squares += samples[at] * samples[at];
      }
      const count = Math.ceil(length / STRIDE);
      levels[frame] = 10 * Math.log10(Math.max(0, squares / count - (sum / count) ** 2));
    }
    return levels;
  }
}
