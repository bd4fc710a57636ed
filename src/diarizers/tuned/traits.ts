import { dot } from '../../kernels/matrix.js';
import type { Settings } from '../../models/settings.js';
import { assertEnoughSpeech, isByLargeModel } from '../../models/voiceprints.js';
import type { KnownSpeaker, Voiceprint } from '../diarizer.js';
import type { Traits } from '../method.js';
import type { Speaker } from './speakers.js';

export interface Reading extends Traits {
  /** The caller gave the name outright, so it does not rest on the voice. */
  isNameGiven?: boolean;
}

/** Says what a speaker's centroid shows: a gender, and the name of a known speaker. */
export class TraitReader {
  readonly #known: Map<string, Voiceprint>;
  /** The names that the caller gave outright. */
  readonly #named = new WeakMap<Speaker, string>();

  /** Without `maleness` it gives no gender. With `byProbes`, the large speaker model hears the speakers too. */
  constructor(
    private readonly maleness: Float32Array | undefined,
    known: readonly KnownSpeaker[],
    private readonly settings: Settings,
    private readonly byProbes: boolean,
  ) {
    this.#known = new Map(known.map(({ name, voiceprint }) => [name, voiceprint]));
  }

  read(speaker: Speaker): Reading {
    const name = this.#named.get(speaker) ?? this.#recognise(speaker);
    return {
      ...(name && { name }),
      isNameGiven: this.#named.has(speaker),
      ...(this.maleness &&
        speaker.weight > 0 && { gender: dot(speaker.centroid, this.maleness) > 0 ? 'male' : 'female' }),
    };
  }

  enrol(speaker: Speaker, name: string): Voiceprint {
    assertEnoughSpeech(this.byProbes ? speaker.probedWeight : speaker.weight);
    const voiceprint = this.voiceprintOf(speaker);
    this.#known.set(name, voiceprint);
    this.#named.set(speaker, name);
    return voiceprint;
  }

  /** It is by our own embedding alone until the large speaker model has heard enough. */
  voiceprintOf({ centroid, weight, probed }: Speaker): Voiceprint {
    const own = { direction: centroid.slice(), seconds: weight };
    const isProbed = probed && probed.weight >= this.settings.voiceprintWeight;
    return isProbed ? { ...own, direction: probed.centroid.slice(), own } : own;
  }

  /** Each person is scored by the embedding that made their voiceprint, as the cosine above that one's threshold. */
  #recognise(speaker: Speaker): string | undefined {
    const { recognised, recognisedByProbes, recognisedLead, voiceprintWeight } = this.settings;
    let [name, best, next]: [string | undefined, number, number] = [undefined, -Infinity, -Infinity];
    for (const [candidate, voiceprint] of this.#known) {
      const [voice, least] = isByLargeModel(voiceprint) ? [speaker.probed, recognisedByProbes] : [speaker, recognised];
      // Nobody is named while someone else, who may fit better, cannot be scored.
      if (!voice || voice.weight < voiceprintWeight) return undefined;
      const score = dot(voice.centroid, voiceprint.direction) - least;
      if (score > best) [name, best, next] = [candidate, score, best];
      else next = Math.max(next, score);
    }
    return best > 0 && best - next > recognisedLead ? name : undefined;
  }
}
