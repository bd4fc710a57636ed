import { Backlog } from '../../audio/backlog.js';
import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import { VAD_OUTPUTS, VAD_WIDTH } from '../../models/model.js';
import type { Settings } from '../../models/settings.js';
import type { PretrainedNetworks } from '../../pretrained/interface.js';
import { MAX_WINDOWS, WINDOW_SAMPLES } from '../../pretrained/requests.js';
import type { Probe } from '../tuned/cluster.js';
import type { Clustering } from '../tuned/clustering.js';
import type { Rows } from '../tuned/front-end.js';
import { chooseProbes } from './probes.js';
import { Schedule } from './schedule.js';
import { Segmentation, type Span, Window } from './segmentation.js';
import { WindowRequests } from './window-requests.js';

const WINDOW_SECONDS = WINDOW_SAMPLES / SAMPLE_RATE;
/** How much audio passes while an answer is worked out. A batch allows more, so that every core has work. */
const ANSWER_SECONDS = { live: 2.5, batch: 20 };
/** A cluster that is found later than this after its speech has none of it to be probed. It bounds memory. */
const HELD_SECONDS = { live: 30, batch: 90 };
const NO_ROWS: Rows = { vad: new Float32Array(), embeddings: new Float32Array() };

/** What the accurate preset adds to the tuned one: it holds recent audio, and asks the pretrained networks about it. */
export class Refiner {
  readonly segmentation = new Segmentation();
  /** How far the rows that `push` returns trail the audio. A batch waits until every window has told of them. */
  readonly lag: number;
  readonly #pace: 'live' | 'batch';
  readonly #schedule = new Schedule();
  readonly #windows: WindowRequests;
  readonly #audio = new Backlog();
  readonly #delayed: { time: number; rows: Rows }[] = [];
  #blocks = 0;
  #samples = 0;
  #windowEnd = 0;
  /** When our own detector last allowed that anyone might be speaking. */
  #lastSound = -Infinity;
  /** The time by which answers must have come before the next call. */
  #neededAt = 0;
  #ended = false;

  constructor(
    readonly networks: PretrainedNetworks,
    private readonly settings: Settings,
    private readonly blockSeconds: number,
    batch: boolean,
  ) {
    this.#pace = batch ? 'batch' : 'live';
    this.#windows = new WindowRequests(networks, (span) => this.#samplesOf(span));
    this.lag = batch ? WINDOW_SECONDS + ANSWER_SECONDS.batch + 2 * blockSeconds : 0;
  }

  get waiting(): Promise<void> | undefined {
    return this.#schedule.missingAt(this.#neededAt);
  }

  /** Takes a block and our own networks' rows for it, and returns the rows to go on with. */
  push(samples: Float32Array, rows: Rows): Rows {
    const now = ++this.#blocks * this.blockSeconds;
    this.useAnswers();
    if (!this.#ended) this.#hear(samples, rows, now);
    if (this.lag === 0) return rows;
    const { vad, embeddings } = rows;
    this.#delayed.push({
      time: now,
      rows: { vad: vad.slice(), embeddings: embeddings.slice() },
    });
    return (this.#delayed[0].time + this.lag <= now && this.#delayed.shift()?.rows) || NO_ROWS;
  }

  /** The audio is over. From now on `waiting` waits for every answer. */
  end(): void {
    this.#ended = true;
    this.#neededAt = Infinity;
    if (this.#samples > this.#windowEnd * SAMPLE_RATE) this.#segment(this.#samples / SAMPLE_RATE, Infinity);
    else this.#later(Promise.resolve(), () => (this.segmentation.finalTo = Infinity));
    this.#windows.send();
  }

  useAnswers(): void {
    this.#schedule.useUpTo(this.#neededAt);
  }

  /** Sends the large speaker model what it should hear of the audio that is held. Returns whether any answer is to come. */
  probe(clustering: Clustering): boolean {
    const { embed } = this.networks;
    if (!embed) return false;
    const { assignment } = clustering;
    const heldFrom = (this.#samples - this.#audio.length) / SAMPLE_RATE;
    const held = assignment.subsegments
      .slice(assignment.since(heldFrom).first + Number(heldFrom > 0))
      .filter(({ end }) => end * SAMPLE_RATE <= this.#samples);
    const probes = chooseProbes(held, this.segmentation, this.settings);
    for (const parts of probes) {
      const speech = joined(parts.map((part) => this.#samplesOf(part)));
      const probe: Probe = {};
      assignment.mark(parts, probe);
      this.#later(embed(speech), (embedding) => clustering.learn(probe, embedding, heldFrom));
    }
    return probes.length > 0;
  }

  #hear(samples: Float32Array, { vad }: Rows, now: number): void {
    const { windowStepSeconds, surelySilent } = this.settings;
    this.#audio.append(samples);
    this.#samples += samples.length;
    this.#audio.take(Math.max(0, this.#audio.length - HELD_SECONDS[this.#pace] * SAMPLE_RATE));
    for (let at = VAD_OUTPUTS.earlySpeech.column; at < vad.length; at += VAD_WIDTH)
      if (vad[at] > surelySilent) this.#lastSound = now;
    const end = this.#windowEnd + windowStepSeconds;
    if (this.#samples >= end * SAMPLE_RATE) this.#segment(end, end + windowStepSeconds - WINDOW_SECONDS);
    this.#neededAt = now + this.blockSeconds;
  }

  /** Asks for the window that ends at `end`. Once it has come, nothing before `finalTo` can change. */
  #segment(end: number, finalTo: number): void {
    this.#windowEnd = end;
    const start = Math.max(0, end - WINDOW_SECONDS);
    const isHeard = this.#lastSound > start;
    const answer = isHeard ? this.#windows.add({ start, end }) : Promise.resolve(undefined);
    if (!isHeard || this.#windows.unsent >= this.#windowsAtOnce) this.#windows.send();
    this.#later(answer, (logProbabilities) => {
      if (logProbabilities) this.segmentation.add(new Window(start, end, logProbabilities));
      this.segmentation.finalTo = finalTo;
    });
  }

  /** The windows that can be asked for before the first is due are divided so that a second process has work too. */
  get #windowsAtOnce(): number {
    const asked = ANSWER_SECONDS[this.#pace] / this.settings.windowStepSeconds;
    return Math.floor(Math.min(asked, MAX_WINDOWS) / (this.networks.threads === 1 ? 1 : 2));
  }

  #later<Answer>(answer: Promise<Answer>, use: (answer: Answer) => void): void {
    this.#schedule.add(this.#blocks * this.blockSeconds + ANSWER_SECONDS[this.#pace], answer, use);
  }

  #samplesOf({ start, end }: Span): Float32Array {
    const first = this.#samples - this.#audio.length;
    return this.#audio.values.subarray(Math.round(start * SAMPLE_RATE) - first, Math.round(end * SAMPLE_RATE) - first);
  }
}

function joined(pieces: Float32Array[]): Float32Array {
  const whole = temporary(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}
