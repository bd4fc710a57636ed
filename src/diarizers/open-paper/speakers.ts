import { adapt } from '../../acoustic/adaptation.js';
import type { Frames } from '../../acoustic/frames.js';
import { type Alignment, bestMixtures, type Gmm, statisticsOf } from '../../acoustic/gmm.js';
import type { OpenPaperModel } from '../../models/model.js';
import { MAX_SPEAKERS, type OpenPaperOptions } from '../../protocol/options.js';
import type { Gender } from '../../protocol/result.js';

/** Speakers are ranked on this many mixtures a frame, and only the leader is scored on all of them. */
const RANKING_MIXTURES = 4;

export interface Identity {
  /** In order of creation. */
  readonly number: number;
  readonly gender: Gender;
}

interface AdaptedSpeaker extends Identity {
  gmm: Gmm;
}

/** The open set: the paper's maximum-likelihood choice among garbage, male, female and the speakers so far. */
export class Speakers {
  readonly #speakers: AdaptedSpeaker[] = [];

  constructor(
    private readonly model: OpenPaperModel,
    private readonly options: Pick<OpenPaperOptions, 'tau' | 'new_speakers'>,
  ) {}

  /** Says whose a segment is, or undefined for garbage, and adapts that speaker's model to it. */
  assign(frames: Frames): Identity | undefined {
    const garbage = this.model.garbage.align(frames).logLikelihood;
    const genders = { male: this.model.male.align(frames), female: this.model.female.align(frames) };
    const gender = genders.male.logLikelihood >= genders.female.logLikelihood ? 'male' : 'female';
    const stranger = genders[gender];
    if (!this.options.new_speakers) {
      if (garbage >= stranger.logLikelihood) return undefined;
      return this.#speakers.find((speaker) => speaker.gender === gender) ?? this.#create(gender);
    }

    const leader = this.#leader(frames, genders);
    const known = leader?.gmm.align(frames);
    if (garbage >= Math.max(stranger.logLikelihood, known?.logLikelihood ?? -Infinity)) return undefined;
    if (leader && known && (known.logLikelihood >= stranger.logLikelihood || this.#speakers.length === MAX_SPEAKERS)) {
      return this.#adapt(leader, known, frames);
    }
    return this.#adapt(this.#create(gender), stranger, frames);
  }

  /** A speaker's mixtures stay paired with those of the gender model it was copied from, which picks the few to score. */
  #leader(frames: Frames, genders: Record<Gender, Alignment>): AdaptedSpeaker | undefined {
    if (this.#speakers.length < 2) return this.#speakers.at(0);
    const selected: Partial<Record<Gender, Int32Array>> = {};
    const scores = this.#speakers.map(({ gmm, gender }) => {
      selected[gender] ??= bestMixtures(genders[gender], frames, RANKING_MIXTURES);
      return gmm.scoreOn(selected[gender], frames);
    });
    return this.#speakers[scores.indexOf(Math.max(...scores))];
  }

  #create(gender: Gender): AdaptedSpeaker {
    const speaker = { number: this.#speakers.length, gender, gmm: this.model[gender] };
    this.#speakers.push(speaker);
    return speaker;
  }

  #adapt(speaker: AdaptedSpeaker, alignment: Alignment, frames: Frames): AdaptedSpeaker {
    speaker.gmm = adapt(speaker.gmm, statisticsOf(alignment, frames), this.options.tau, this.model.varianceFloors);
    return speaker;
  }
}
