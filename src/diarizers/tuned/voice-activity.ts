import { Backlog } from '../../audio/backlog.js';
import { logistic } from '../../kernels/matrix.js';
import { temporary } from '../../kernels/runtime.js';
import { ROW_SECONDS, type TunedModel, VAD_OUTPUTS, VAD_WIDTH } from '../../models/model.js';
import type { Segmentation } from '../accurate/segmentation.js';
import type { Rows } from './front-end.js';

const { earlySpeech, speech, overlap } = VAD_OUTPUTS;

/** A fraction of a second of unbroken speech. */
export interface Subsegment {
  start: number;
  end: number;
  /** The seconds of it that are clearly speech, and clearly one person's. */
  weight: number;
  /** The mean log odds that two people are talking. */
  overlap: number;
}

/** All that clustering needs to know of some audio. */
export interface Speech {
  subsegments: Subsegment[];
  /** A row for each subsegment: the weighted sum of the embedding network's rows over it. */
  embeddings: Float32Array;
  /** The subsegments from this one on rest on a first guess, and come again with the next audio. */
  firstProvisional: number;
}

/** Finds the speech in the front end's rows, and cuts it into subsegments. */
export class VoiceActivityDetector {
  /** The networks' rows from `#row` on; because of their delays, these also tell of that row. */
  readonly #vad = new Backlog();
  readonly #embeddings = new Backlog();
  #row = 0;
  #speaking = false;

  /** Where a `segmentation` has heard the audio, it has the greater say. */
  constructor(
    private readonly model: Pick<TunedModel, 'embedding' | 'delays' | 'settings'>,
    private readonly segmentation?: Segmentation,
  ) {}

  /** The time up to which speech is known, at least provisionally. */
  get heardTo(): number {
    return Math.max(0, this.#row + this.#vad.length / VAD_WIDTH - this.#firstDelay) * ROW_SECONDS;
  }

  get #firstDelay(): number {
    return Math.max(this.model.delays.embedding, this.model.delays.earlySpeech);
  }

  push(heard: Rows): Speech {
    const {
      settings,
      delays,
      embedding: { width },
    } = this.model;
    this.#vad.append(heard.vad);
    this.#embeddings.append(heard.embeddings);
    const [vad, outputs] = [this.#vad.values, this.#embeddings.values];
    const held = vad.length / VAD_WIDTH;
    const rows = Math.max(0, held - this.#firstDelay);
    const segmented = this.segmentation?.oddsFrom(this.#row);
    const finalRows = (this.segmentation?.finalTo ?? Infinity) / ROW_SECONDS - this.#row;
    const subsegments: Subsegment[] = [];
    const embeddings = temporary(rows * width);
    let done = { rows: 0, subsegments: 0, speaking: this.#speaking };
    let { speaking } = done;
    let length = 0;
    for (let row = 0; row < rows; row++) {
      const sure = row + delays.speech < held;
      const late = (row + delays.speech) * VAD_WIDTH;
      let odds = sure ? vad[late + speech.column] : vad[(row + delays.earlySpeech) * VAD_WIDTH + earlySpeech.column];
      let second = sure ? vad[late + overlap.column] : settings.unknownOverlap;
      if (segmented && 2 * row < segmented.length && !Number.isNaN(segmented[2 * row])) {
        odds = settings.segmentedSpeech * segmented[2 * row] + settings.ownSpeech * odds + settings.speechBias;
        second =
          settings.segmentedOverlap * segmented[2 * row + 1] + settings.ownOverlap * second + settings.overlapBias;
      }
      speaking = odds > (speaking ? settings.speechOffset : settings.speechOnset);
      if (speaking) {
        const time = (this.#row + row) * ROW_SECONDS;
        if (length++ === 0) subsegments.push({ start: time, end: time, weight: 0, overlap: 0 });
        const last = subsegments[subsegments.length - 1];
        const weight = ROW_SECONDS * logistic(odds - settings.clearSpeech) * logistic(settings.halfAlone - second);
        last.end = (this.#row + row + 1) * ROW_SECONDS;
        last.weight += weight;
        last.overlap += (second - last.overlap) / length;
        const [from, to] = [(row + delays.embedding) * width, (subsegments.length - 1) * width];
        for (let d = 0; d < width; d++) embeddings[to + d] += weight * outputs[from + d];
      }
      if (!speaking || length >= settings.subsegmentRows) {
        length = 0;
        if (sure && row < finalRows) done = { rows: row + 1, subsegments: subsegments.length, speaking };
      }
    }
    this.#row += done.rows;
    this.#speaking = done.speaking;
    this.#vad.take(done.rows * VAD_WIDTH);
    this.#embeddings.take(done.rows * width);
    return {
      subsegments,
      embeddings: embeddings.subarray(0, subsegments.length * width),
      firstProvisional: done.subsegments,
    };
  }
}
