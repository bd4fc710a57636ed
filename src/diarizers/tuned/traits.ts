import { WhospokeError } from '../../errors.js';
import { dot } from '../../kernels/matrix.js';
import type { Settings } from '../../models/settings.js';
import type { KnownSpeaker, Voiceprint } from '../diarizer.js';
import type { Traits } from '../method.js';
import type { Pool } from './cluster.js';
import type { Speaker } from './speakers.js';

/** Says what a speaker's centroid shows: a gender, and the name of a known speaker. */
export class TraitReader {
  readonly #known: Map<string, Voiceprint>;
  /** The names that the caller gave outright. */
  readonly #named = new WeakMap<Speaker, string>();

  /** Without `maleness` it gives no gender. With `byProbes`, voiceprints are those of the large speaker model. */
  constructor(
    private readonly maleness: Float32Array | undefined,
    known: readonly KnownSpeaker[],
    private readonly settings: Settings,
    private readonly byProbes: boolean,
  ) {
    this.#known = new Map(known.map(({ name, voiceprint }) => [name, voiceprint]));
  }

  read(speaker: Speaker): Traits {
    const name = this.#recognise(speaker);
    return {
      ...(name && { name }),
      ...(this.maleness &&
        speaker.weight > 0 && { gender: dot(speaker.centroid, this.maleness) > 0 ? 'male' : 'female' }),
    };
  }

  enrol(speaker: Speaker, name: string): Voiceprint {
    const voice = this.#voiceOf(speaker);
    if (!voice) {
      const heard = Math.max(0, this.byProbes ? speaker.probedWeight : speaker.weight);
      const message = `Enrolling takes ${this.settings.voiceprintWeight} s of clear speech, and there are ${(Math.floor(10 * heard) / 10).toFixed(1)} s.`;
      throw new WhospokeError('too_little_speech', message);
    }
    const own = { direction: speaker.centroid.slice(), seconds: speaker.weight };
    const voiceprint = this.byProbes ? { ...own, direction: voice.centroid.slice(), own } : own;
    this.#known.set(name, voiceprint);
    this.#named.set(speaker, name);
    return voiceprint;
  }

  /** The embeddings that a speaker is known by, once there are enough. */
  #voiceOf(speaker: Speaker): Pool | undefined {
    const voice = this.byProbes ? speaker.probed : speaker;
    return voice && voice.weight >= this.settings.voiceprintWeight ? voice : undefined;
  }

  #recognise(speaker: Speaker): string | undefined {
    const voice = this.#voiceOf(speaker);
    if (this.#named.has(speaker) || !voice) return this.#named.get(speaker);
    const { recognised, recognisedByProbes, recognisedLead } = this.settings;
    let [name, best, next]: [string | undefined, number, number] = [undefined, -1, -1];
    for (const [candidate, { direction }] of this.#known) {
      const cosine = dot(voice.centroid, direction);
      if (cosine > best) [name, best, next] = [candidate, cosine, best];
      else next = Math.max(next, cosine);
    }
    return best > (this.byProbes ? recognisedByProbes : recognised) && best - next > recognisedLead ? name : undefined;
  }
}
