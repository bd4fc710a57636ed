import { WhospokeError } from '../../errors.js';
import type { KnownSpeaker, Voiceprint } from '../diarizer.js';
import type { Traits } from '../method.js';
import { dot, type Voice } from './voice.js';

/** Less clear speech than this is too little to enrol, or to put a name to. */
const MIN_SECONDS = 3;
/** How close a voice must be to a voiceprint. A wrong name is worse than none, so this errs high. */
const RECOGNISED = 0.75;
/** By how much that voiceprint must beat the next. */
const RECOGNISED_LEAD = 0.05;

/** Says what a voice shows of its owner: a gender, and the name of a known speaker. */
export class TraitReader {
  readonly #known: Map<string, Voiceprint>;
  /** The names that the caller gave outright. */
  readonly #named = new WeakMap<Voice, string>();

  /** Without `maleness` it gives no gender. */
  constructor(
    private readonly maleness: Float32Array | undefined,
    known: readonly KnownSpeaker[],
  ) {
    this.#known = new Map(known.map(({ name, voiceprint }) => [name, voiceprint]));
  }

  read(voice: Voice): Traits {
    const name = this.#recognise(voice);
    return {
      ...(name && { name }),
      ...(this.maleness && { gender: dot(voice.direction, this.maleness) > 0 ? 'male' : 'female' }),
    };
  }

  enrol(voice: Voice, name: string): Voiceprint {
    if (voice.seconds < MIN_SECONDS) {
      const message = `Enrolling takes ${MIN_SECONDS} s of clear speech, and there are ${(Math.floor(10 * Math.max(0, voice.seconds)) / 10).toFixed(1)} s.`;
      throw new WhospokeError('too_little_speech', message);
    }
    const voiceprint = { direction: voice.direction.slice(), seconds: voice.seconds };
    this.#known.set(name, voiceprint);
    this.#named.set(voice, name);
    return voiceprint;
  }

  #recognise(voice: Voice): string | undefined {
    if (this.#named.has(voice) || voice.seconds < MIN_SECONDS) return this.#named.get(voice);
    let [name, best, next]: [string | undefined, number, number] = [undefined, -1, -1];
    for (const [candidate, { direction }] of this.#known) {
      const cosine = dot(voice.direction, direction);
      if (cosine > best) [name, best, next] = [candidate, cosine, best];
      else next = Math.max(next, cosine);
    }
    return best > RECOGNISED && best - next > RECOGNISED_LEAD ? name : undefined;
  }
}
