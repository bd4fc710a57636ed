import { spanOf } from '../../acoustic/network.js';
import { Backlog } from '../../audio/backlog.js';
import { filterBank, GainNormaliser, HOP, MEL_BANDS, SAMPLE_RATE } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import { peakOf } from '../../kernels/samples.js';
import { FRAMES_PER_ROW, type TunedModel, VAD_OUTPUTS, VAD_WIDTH } from '../../models/model.js';

/** The same number of new rows from each network. Valid among the temporaries that they were made in. */
export interface Rows {
  vad: Float32Array;
  embeddings: Float32Array;
}

/** Whatever turns a stream's samples into rows. A benchmark puts stored rows in the networks' place. */
export interface FrontEnd {
  push(samples: Float32Array): Rows;
}

/** A spectrogram, and the voice activity and embedding networks that read it. */
export class NetworkFrontEnd implements FrontEnd {
  readonly #samples = new Backlog();
  readonly #normaliser = new GainNormaliser();
  readonly #vad: (frames: Float32Array) => Float32Array;
  #embed: ((frames: Float32Array) => Float32Array) | undefined;
  /** The frames that the embedding network has not read, after those that it needs to start from. */
  readonly #frames = new Backlog();
  readonly #context: number;
  /** How many samples of digital silence fill every stage, how many have come, and the row that they give. */
  readonly #fillingZeros: number;
  #zeros = 0;
  #inSilence: Float32Array | undefined;

  /** Both networks start as if after silence, so that the first four frames give the first row. */
  constructor(private readonly model: TunedModel) {
    const [vad, embedding] = [model.vad, model.embedding].map(({ layers }) => {
      const { first, next } = spanOf(layers);
      return new GainNormaliser().push(temporary(((first - next) / MEL_BANDS) * (MEL_BANDS + 1)));
    });
    this.#vad = model.vad.open();
    this.#vad(vad);
    this.#frames.append(embedding);
    this.#context = embedding.length;
    this.#fillingZeros = (vad.length / MEL_BANDS) * HOP + SAMPLE_RATE;
  }

  push(samples: Float32Array): Rows {
    this.#zeros = !samples[0] && peakOf(samples) === 0 ? this.#zeros + samples.length : 0;
    if (this.#zeros - samples.length < this.#fillingZeros || samples.length % (FRAMES_PER_ROW * HOP) !== 0)
      return this.#hear(samples);
    // More silence changes nothing, which makes it nearly free.
    this.#inSilence ??= this.#hear(samples).vad.slice(0, VAD_WIDTH);
    const rows = samples.length / (FRAMES_PER_ROW * HOP);
    const vad = temporary(rows * VAD_WIDTH);
    for (let at = 0; at < vad.length; at += VAD_WIDTH) vad.set(this.#inSilence, at);
    this.#normaliser.correct(rows * FRAMES_PER_ROW, false);
    const embeddings = temporary(rows * this.model.embedding.width);
    return { vad, embeddings };
  }

  #hear(samples: Float32Array): Rows {
    const { embedding, settings } = this.model;
    const frames = this.#normaliser.push(filterBank.analyse(this.#samples, samples));
    const vad = this.#vad(frames);
    const rows = vad.length / VAD_WIDTH;
    let [least, most] = [Infinity, -Infinity];
    for (let at = VAD_OUTPUTS.earlySpeech.column; at < vad.length; at += VAD_WIDTH) {
      least = Math.min(least, vad[at]);
      most = Math.max(most, vad[at]);
    }
    this.#normaliser.correct(frames.length / MEL_BANDS, rows > 0 && least > 0);

    const used = rows * FRAMES_PER_ROW * MEL_BANDS;
    const held = this.#frames.takeWith(frames);
    this.#frames.append(held.subarray(used));
    const unread = held.subarray(this.#embed ? this.#context : 0, this.#context + used);
    this.#embed = most < settings.surelySilent ? undefined : (this.#embed ?? embedding.open());
    const embeddings = this.#embed?.(unread) ?? temporary(rows * embedding.width);
    return { vad, embeddings };
  }
}
