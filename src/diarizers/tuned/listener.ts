import { spanOf } from '../../acoustic/network.js';
import { Backlog } from '../../audio/backlog.js';
import { BANDS, filterBank, HOP, Leveller, SAMPLE_RATE } from '../../features/spectrogram.js';
import { zeros } from '../../kernels/runtime.js';
import { ACTIVITY_OUTPUTS, ACTIVITY_WIDTH, FRAMES_PER_ROW, type TunedModel, VOICE_WIDTH } from '../../models/model.js';

/** The voice network, which is most of the cost, rests while the log odds of speech stay under this. */
const SURELY_SILENT = -2.5;
const SILENT_DECIBELS = -120;

/** The same number of new rows from each network. Valid among the temporaries that they were made in. */
export interface Heard {
  activity: Float32Array;
  voice: Float32Array;
  /** The level at the end of each row, in decibels. */
  levels: Float32Array;
}

/** The tuned preset's front end for one stream: a spectrogram, and the two networks that read it. */
export class Listener {
  readonly #samples = new Backlog();
  readonly #leveller = new Leveller();
  readonly #activity: (frames: Float32Array) => Float32Array;
  #voice: ((frames: Float32Array) => Float32Array) | undefined;
  /** The frames that the voice network has not read, after those that it needs to start from. */
  readonly #frames = new Backlog();
  readonly #levels = new Backlog();
  readonly #context: number;
  /** How many samples of digital silence fill every stage, how many have come, and the activity that they give. */
  readonly #fillingZeros: number;
  #zeros = 0;
  #inSilence: Float32Array | undefined;

  /** Both networks start as if after silence, so that the first four frames give the first row. */
  constructor(private readonly model: TunedModel) {
    const [activity, voice] = [model.activity, model.voice].map(({ layers }) => {
      const { first, next } = spanOf(layers);
      return new Leveller().push(zeros(((first - next) / BANDS) * (BANDS + 1)));
    });
    this.#activity = model.activity.open();
    this.#activity(activity);
    this.#frames.append(voice);
    this.#context = voice.length;
    this.#fillingZeros = (activity.length / BANDS) * HOP + SAMPLE_RATE;
  }

  push(samples: Float32Array): Heard {
    this.#zeros = samples.some((sample) => sample !== 0) ? 0 : this.#zeros + samples.length;
    if (this.#zeros - samples.length < this.#fillingZeros || samples.length % (FRAMES_PER_ROW * HOP) !== 0)
      return this.#hear(samples);
    // More silence changes nothing, which makes a gap nearly free.
    this.#inSilence ??= this.#hear(samples).activity.slice(0, ACTIVITY_WIDTH);
    const rows = samples.length / (FRAMES_PER_ROW * HOP);
    const activity = zeros(rows * ACTIVITY_WIDTH);
    for (let at = 0; at < activity.length; at += ACTIVITY_WIDTH) activity.set(this.#inSilence, at);
    this.#leveller.correct(rows * FRAMES_PER_ROW, false);
    return { activity, voice: zeros(rows * VOICE_WIDTH), levels: zeros(rows).fill(SILENT_DECIBELS) };
  }

  #hear(samples: Float32Array): Heard {
    this.#samples.append(samples);
    const frames = this.#leveller.push(filterBank.analyse(this.#samples));
    this.#frames.append(frames);
    const activity = this.#activity(frames);
    const rows = activity.length / ACTIVITY_WIDTH;
    let [least, most] = [Infinity, -Infinity];
    for (let at = ACTIVITY_OUTPUTS.earlySpeech.column; at < activity.length; at += ACTIVITY_WIDTH) {
      least = Math.min(least, activity[at]);
      most = Math.max(most, activity[at]);
    }
    this.#leveller.correct(frames.length / BANDS, rows > 0 && least > 0);

    const used = rows * FRAMES_PER_ROW * BANDS;
    const unread = this.#frames.values.subarray(this.#voice ? this.#context : 0, this.#context + used);
    this.#voice = most < SURELY_SILENT ? undefined : (this.#voice ?? this.model.voice.open());
    const voice = this.#voice?.(unread) ?? zeros(rows * VOICE_WIDTH);
    this.#frames.take(used);
    this.#levels.append(this.#leveller.levels);
    const frameLevels = this.#levels.take(rows * FRAMES_PER_ROW);
    const levels = zeros(rows);
    for (let row = 0; row < rows; row++) levels[row] = 10 * Math.log10(frameLevels[(row + 1) * FRAMES_PER_ROW - 1]);
    return { activity, voice, levels };
  }
}
