import { WhospokeError } from '../../errors.js';
import { dot } from '../../kernels/matrix.js';
import type { Settings } from '../../models/settings.js';
import type { KnownSpeaker, Voiceprint } from '../diarizer.js';
import type { Traits } from '../method.js';
import type { Speaker } from './speakers.js';

/** Says what a speaker's centroid shows: a gender, and the name of a known speaker. */
export class TraitReader {
  readonly #known: Map<string, Voiceprint>;
  /** The names that the caller gave outright. */
  readonly #named = new WeakMap<Speaker, string>();

  /** Without `maleness` it gives no gender. */
  constructor(
    private readonly maleness: Float32Array | undefined,
    known: readonly KnownSpeaker[],
    private readonly settings: Settings,
  ) {
    this.#known = new Map(known.map(({ name, voiceprint }) => [name, voiceprint]));
  }

  read(speaker: Speaker): Traits {
    const name = this.#recognise(speaker);
    return {
      ...(name && { name }),
      ...(this.maleness && { gender: dot(speaker.centroid, this.maleness) > 0 ? 'male' : 'female' }),
    };
  }

  enrol(speaker: Speaker, name: string): Voiceprint {
    if (speaker.weight < this.settings.voiceprintWeight) {
      const message = `Enrolling takes ${this.settings.voiceprintWeight} s of clear speech, and there are ${(Math.floor(10 * Math.max(0, speaker.weight)) / 10).toFixed(1)} s.`;
      throw new WhospokeError('too_little_speech', message);
    }
    const voiceprint = { direction: speaker.centroid.slice(), seconds: speaker.weight };
    this.#known.set(name, voiceprint);
    this.#named.set(speaker, name);
    return voiceprint;
  }

  #recognise(speaker: Speaker): string | undefined {
    if (this.#named.has(speaker) || speaker.weight < this.settings.voiceprintWeight) return this.#named.get(speaker);
    let [name, best, next]: [string | undefined, number, number] = [undefined, -1, -1];
    for (const [candidate, { direction }] of this.#known) {
      const cosine = dot(speaker.centroid, direction);
      if (cosine > best) [name, best, next] = [candidate, cosine, best];
      else next = Math.max(next, cosine);
    }
    return best > this.settings.recognised && best - next > this.settings.recognisedLead ? name : undefined;
  }
}
