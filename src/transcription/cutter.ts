import { Backlog } from '../audio/backlog.js';
import { EnergyDetector } from '../features/energy-detector.js';
import { FRAMES_PER_SECOND } from '../features/filter-bank.js';
import { SILENCE_DECIBELS } from '../features/mfcc.js';
import { PIECE_RATE, type Piece, type Stretch, wavOf } from './piece.js';

const FRAME_SAMPLES = PIECE_RATE / FRAMES_PER_SECOND;
/** A pause that is longer than this is left out, but for a margin on either side. */
const LONG_PAUSE_FRAMES = 200;
const MARGIN_FRAMES = 50;
/** Anything shorter is a click. */
const SHORTEST_SOUND_FRAMES = 4;
/** A word that is left out is lost, so even a voice this far below the loudest is sent. */
const BELOW_PEAK_DECIBELS = 60;
/** A piece ends in the middle of the quietest stretch of this length in its last third. */
const CUT_FRAMES = 30;

/** Cuts one signal into pieces for a recogniser, which end at pauses and hold no long silence. */
export class Cutter {
  readonly #maxFrames: number;
  readonly #detector = new EnergyDetector(BELOW_PEAK_DECIBELS);
  readonly #input = new Backlog();
  /** The frames since the last sound, of which it is not yet known whether they are sent. */
  readonly #pause = new Backlog();
  readonly #kept = new Backlog();
  /** Where the kept frames lie in the recording, counted in frames. */
  #stretches: Stretch[] = [];
  /** The frame of the recording that `#pause` begins with. */
  #pauseFrom: number;
  #isInLongPause = true;
  #loudFrames = 0;
  /** How many of the kept frames it takes to hold their last sound. */
  #soundFrames = 0;

  /** The signal begins `from` seconds into the recording. */
  constructor(
    maxSeconds: number,
    private readonly channel: number | undefined,
    from = 0,
  ) {
    this.#maxFrames = Math.floor(maxSeconds * FRAMES_PER_SECOND);
    this.#pauseFrom = Math.round(from * FRAMES_PER_SECOND);
  }

  push(samples: Float32Array): Piece[] {
    this.#input.append(samples);
    while (this.#input.length >= FRAME_SAMPLES) this.#hear(this.#input.take(FRAME_SAMPLES));
    return this.#fullPieces();
  }

  end(): Piece[] {
    if (!this.#isInLongPause) this.#keep(framesIn(this.#pause));
    return [...this.#fullPieces(), ...this.#cut(framesIn(this.#kept))];
  }

  #hear(frame: Float32Array): void {
    const pause = this.#pause;
    pause.append(frame);
    this.#loudFrames = this.#detector.isLoud(decibelsOf(frame)) ? this.#loudFrames + 1 : 0;
    if (this.#loudFrames >= SHORTEST_SOUND_FRAMES) {
      this.#keep(framesIn(pause));
      this.#soundFrames = framesIn(this.#kept);
      this.#isInLongPause = false;
    } else if (this.#isInLongPause) {
      const dropped = Math.max(0, framesIn(pause) - MARGIN_FRAMES);
      pause.take(dropped * FRAME_SAMPLES);
      this.#pauseFrom += dropped;
    } else if (framesIn(pause) > LONG_PAUSE_FRAMES) {
      this.#keep(MARGIN_FRAMES);
      this.#isInLongPause = true;
    }
  }

  #keep(frames: number): void {
    const last = this.#stretches.at(-1);
    if (last && last.from + last.length === this.#pauseFrom) last.length += frames;
    else this.#stretches.push({ from: this.#pauseFrom, length: frames });
    this.#kept.append(this.#pause.take(frames * FRAME_SAMPLES));
    this.#pauseFrom += frames;
  }

  #fullPieces(): Piece[] {
    const pieces: Piece[] = [];
    while (framesIn(this.#kept) > this.#maxFrames) pieces.push(...this.#cut(this.#quietestFrame()));
    return pieces;
  }

  #quietestFrame(): number {
    const first = Math.floor((2 * this.#maxFrames) / 3);
    const { values } = this.#kept;
    const levels = Array.from({ length: this.#maxFrames - first }, (_, index) =>
      decibelsOf(values.subarray((first + index) * FRAME_SAMPLES, (first + index + 1) * FRAME_SAMPLES)),
    );
    let [sum, least, end] = [0, Infinity, 0];
    for (const [index, level] of levels.entries()) {
      sum += level - (index >= CUT_FRAMES ? levels[index - CUT_FRAMES] : 0);
      if (index >= CUT_FRAMES - 1 && sum <= least) [least, end] = [sum, index + 1];
    }
    return first + end - CUT_FRAMES / 2;
  }

  /** The first kept frames as a piece, unless they hold no sound. */
  #cut(frames: number): Piece[] {
    const hasSound = this.#soundFrames > 0;
    this.#soundFrames -= frames;
    const stretches: Stretch[] = [];
    const rest: Stretch[] = [];
    let left = frames;
    for (const { from, length } of this.#stretches) {
      const taken = Math.min(left, length);
      if (taken > 0) stretches.push({ from: from / FRAMES_PER_SECOND, length: taken / FRAMES_PER_SECOND });
      if (taken < length) rest.push({ from: from + taken, length: length - taken });
      left -= taken;
    }
    this.#stretches = rest;
    const samples = this.#kept.take(frames * FRAME_SAMPLES);
    return hasSound ? [{ wav: wavOf(samples), stretches, channel: this.channel }] : [];
  }
}

function framesIn({ length }: Backlog): number {
  return length / FRAME_SAMPLES;
}

/** The power of the differences between samples, in which a DC offset and rumble hardly count. */
function decibelsOf(frame: Float32Array): number {
  let sum = 0;
  for (let at = 1; at < frame.length; at++) sum += (frame[at] - frame[at - 1]) ** 2;
  return Math.max(SILENCE_DECIBELS, 10 * Math.log10(sum));
}
