import { Backlog } from '../../audio/backlog.js';
import { SAMPLE_RATE } from '../../features/spectrogram.js';
import { temporary } from '../../kernels/runtime.js';
import { ROW_SECONDS } from '../../models/model.js';

/** The segmentation network tells this many people apart within a window. They are its local speakers. */
export const LOCAL_SPEAKERS = 3;
/** Who is talking in each of the network's classes. */
const CLASSES = [[], [0], [1], [2], [0, 1], [0, 2], [1, 2]];
/** The sample at the middle of the network's first frame, and the samples from one frame to the next. */
const [FIRST_FRAME, FRAME_STEP] = [495, 270];
/** A row holds the probability that each local speaker is talking, then that anyone is, and then that two are. */
const [SPEECH, OVERLAP, COLUMNS] = [LOCAL_SPEAKERS, LOCAL_SPEAKERS + 1, LOCAL_SPEAKERS + 2];
/** No probability is taken to be nearer than this to 0 or 1. */
const LEAST_DOUBT = 1e-3;

export interface Span {
  start: number;
  end: number;
}

const rowAt = (time: number): number => Math.round(time / ROW_SECONDS);

/** What the segmentation network heard in one window, on the rows of our own networks. */
export class Window implements Span {
  readonly #firstRow: number;
  readonly #rows: number;
  readonly #values: Float32Array;

  constructor(
    readonly start: number,
    readonly end: number,
    logProbabilities: Float32Array,
  ) {
    this.#firstRow = rowAt(start);
    this.#rows = rowAt(end) - this.#firstRow;
    this.#values = new Float32Array(this.#rows * COLUMNS);
    const last = logProbabilities.length / CLASSES.length - 1;
    const frameAt = (row: number): number =>
      Math.min(last, Math.max(0, Math.ceil((row * ROW_SECONDS * SAMPLE_RATE - FIRST_FRAME) / FRAME_STEP)));
    for (let row = 0, at = 0; row < this.#rows; row++, at += COLUMNS) {
      const from = frameAt(row);
      const frames = Math.max(1, frameAt(row + 1) - from);
      for (let index = from * CLASSES.length; index < (from + frames) * CLASSES.length; index++) {
        const talking = CLASSES[index % CLASSES.length];
        const share = Math.exp(logProbabilities[index]) / frames;
        for (const local of talking) this.#values[at + local] += share;
        if (talking.length > 0) this.#values[at + SPEECH] += share;
        if (talking.length > 1) this.#values[at + OVERLAP] += share;
      }
    }
  }

  /** How far it is trusted at a time: most in its middle, where it has heard both sides, and not at all outside. */
  trustAt(time: number): number {
    const place = (time - this.start) / (this.end - this.start);
    return place < 0 || place >= 1 ? 0 : 0.54 - 0.46 * Math.cos(2 * Math.PI * place);
  }

  /** The mean probability, over a span, of a local speaker or of one of the later columns. */
  meanOver({ start, end }: Span, column: number): number {
    const from = Math.max(0, rowAt(start) - this.#firstRow);
    const to = Math.min(this.#rows, rowAt(end) - this.#firstRow);
    let sum = 0;
    for (let row = from; row < to; row++) sum += this.#values[row * COLUMNS + column];
    return to > from ? sum / (to - from) : 0;
  }
}

/** The overlapping windows of the segmentation network, and what they say together. */
export class Segmentation {
  /** No further window will tell of the audio before this time. */
  finalTo = 0;
  readonly #windows: Window[] = [];
  /** For each row from `#firstRow` on, the log odds of speech and of overlap, or NaN where no window covers it. */
  readonly #odds = new Backlog();
  #firstRow = 0;

  add(window: Window): void {
    const [first, end] = [window.start, window.end].map(rowAt);
    if (this.#odds.length === 0) this.#firstRow = first;
    this.#windows.push(window);
    this.#odds.append(new Float32Array(2 * (end - this.#firstRow) - this.#odds.length).fill(NaN));
    const [odds, covering] = [this.#odds.values, this.during(window)];
    for (let row = Math.max(first, this.#firstRow); row < end; row++) {
      const span = { start: row * ROW_SECONDS, end: (row + 1) * ROW_SECONDS };
      let [trusted, speech, overlap] = [0, 0, 0];
      for (const each of covering) {
        const trust = each.trustAt(span.start + ROW_SECONDS / 2);
        trusted += trust;
        speech += trust * each.meanOver(span, SPEECH);
        overlap += trust * each.meanOver(span, OVERLAP);
      }
      odds[2 * (row - this.#firstRow)] = logOdds(speech / trusted);
      odds[2 * (row - this.#firstRow) + 1] = logOdds(overlap / trusted);
    }
  }

  /** The windows that reach into a span. */
  during({ start, end }: Span): Window[] {
    const windows = this.#windows;
    const first = windows.findLastIndex((window) => window.end <= start) + 1;
    return windows.slice(first, windows.findLastIndex((window) => window.start < end) + 1);
  }

  /** Forgets the windows that end by `time`. */
  settle(time: number): void {
    while (this.#windows[0]?.end <= time) this.#windows.shift();
  }

  /** The log odds of speech and of overlap for the rows from `row` on, in pairs. Those before it are forgotten. */
  oddsFrom(row: number): Float32Array {
    this.#firstRow += this.#odds.take(2 * Math.max(0, row - this.#firstRow)).length / 2;
    const uncovered = 2 * Math.max(0, this.#firstRow - row);
    const odds = temporary(uncovered + this.#odds.length).fill(NaN, 0, uncovered);
    odds.set(this.#odds.values, uncovered);
    return odds;
  }
}

function logOdds(probability: number): number {
  return Math.log((probability + LEAST_DOUBT) / (1 - probability + LEAST_DOUBT));
}
