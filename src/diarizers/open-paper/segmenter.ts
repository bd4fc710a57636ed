import { Backlog } from '../../audio/backlog.js';
import { Deltas } from '../../features/deltas.js';
import { EnergyDetector } from '../../features/energy-detector.js';
import { FRAMES_PER_SECOND } from '../../features/filter-bank.js';
import { CEPSTRA, MFCC_WIDTH, Mfcc } from '../../features/mfcc.js';
import type { Band } from '../../models/model.js';

/** 12 cepstra and the energy, with their deltas and accelerations. */
export const DIMENSIONS = 3 * MFCC_WIDTH;
export const SAMPLE_RATES: Record<Band, number> = { wideband: 16000, narrowband: 8000 };

/** A pause this long ends a segment, since the speaker may change in it. */
const ENDING_PAUSE_FRAMES = 20;
/** A pause shorter than this between two segments is not silence, but the start of the second. */
const BRIDGED_PAUSE_FRAMES = 50;
/** A sound with fewer loud frames than this is a click, too short to classify. */
const MIN_LOUD_FRAMES = 15;
/** A segment that reaches the longest length is cut at its quietest frame after this share of it. */
const EARLIEST_CUT = 0.25;
/** Frames further below a segment's peak are not scored: they hold the background, which all the speakers share. */
const SCORED_RANGE_DECIBELS = 15;
const ENERGY = CEPSTRA;

const common = { frameSeconds: 0.025, preEmphasis: 0.97 };
const analysers: Record<Band, Mfcc> = {
  wideband: new Mfcc({ ...common, sampleRate: SAMPLE_RATES.wideband, bands: 26, lowHertz: 60, highHertz: 6000 }),
  narrowband: new Mfcc({ ...common, sampleRate: SAMPLE_RATES.narrowband, bands: 20, lowHertz: 200, highHertz: 3500 }),
};

/** A stretch of the stream. Stretches follow one another without holes. */
export interface Stretch {
  startFrame: number;
  endFrame: number;
  /** A segment to classify, or else silence. */
  loud: boolean;
  /** A row for each frame to score, with the energy counted from the stretch's peak, so that level does not matter. */
  features: Float32Array;
}

/** The open-set paper's front end: features, cut into segments by their energy. */
export class Segmenter {
  readonly #mfcc: Mfcc;
  readonly #maxFrames: number;
  readonly #samples = new Backlog();
  readonly #deltas = new Deltas(MFCC_WIDTH, MFCC_WIDTH);
  readonly #accelerations = new Deltas(2 * MFCC_WIDTH, MFCC_WIDTH);
  readonly #detector = new EnergyDetector();
  /** The frames from `#startFrame` on, and which of them are loud. */
  readonly #features = new Backlog();
  readonly #loud: boolean[] = [];
  #startFrame = 0;
  /** Whether the last stretch was a segment. */
  #afterSegment = false;

  constructor(band: Band, maxSegmentSeconds: number) {
    this.#mfcc = analysers[band];
    this.#maxFrames = Math.round(maxSegmentSeconds * FRAMES_PER_SECOND);
  }

  /** Returns the stretches that these samples complete; with `last`, all that remain. */
  push(samples: Float32Array, last = false): Stretch[] {
    this.#samples.append(samples);
    const rows = this.#accelerations.push(this.#deltas.push(this.#mfcc.analyse(this.#samples), last), last);
    this.#features.append(rows);
    for (let at = ENERGY; at < rows.length; at += DIMENSIONS) this.#loud.push(this.#detector.isLoud(rows[at]));
    return this.#stretches(last);
  }

  /** Ends the stretch that is under way, and returns it. */
  flush(): Stretch[] {
    return this.#stretches(true);
  }

  #stretches(last: boolean): Stretch[] {
    const stretches: Stretch[] = [];
    for (let stretch = this.#next(last); stretch; stretch = this.#next(last)) stretches.push(stretch);
    return stretches;
  }

  #next(last: boolean): Stretch | undefined {
    const loud = this.#loud;
    if (loud.length === 0) return undefined;
    if (!loud[0] && !this.#afterSegment)
      return this.#cut(loud.includes(true) ? loud.indexOf(true) : loud.length, false);
    let end = 0;
    let loudFrames = 0;
    let frame = 0;
    const paused = (): boolean => frame - end >= (loudFrames > 0 ? ENDING_PAUSE_FRAMES : BRIDGED_PAUSE_FRAMES);
    for (; frame < loud.length && !paused(); frame++) {
      if (frame === this.#maxFrames) return this.#cut(this.#quietestFrame(), true);
      if (loud[frame]) {
        end = frame + 1;
        loudFrames++;
      }
    }
    if (!paused() && !last) return undefined;
    return loudFrames < MIN_LOUD_FRAMES ? this.#cut(frame, false) : this.#cut(end, true);
  }

  /** Where to cut a segment that has reached the longest length: speakers change in dips of energy. */
  #quietestFrame(): number {
    const features = this.#features.values;
    let quietest = this.#maxFrames;
    for (let frame = Math.ceil(this.#maxFrames * EARLIEST_CUT); frame < this.#maxFrames; frame++) {
      if (features[frame * DIMENSIONS + ENERGY] < features[quietest * DIMENSIONS + ENERGY]) quietest = frame;
    }
    return quietest;
  }

  #cut(frames: number, wanted: boolean): Stretch {
    const rows = this.#features.take(frames * DIMENSIONS);
    const loudFrames = this.#loud.splice(0, frames);
    const loud = wanted && loudFrames.includes(true);
    let peak = -Infinity;
    for (let frame = 0; frame < frames; frame++) {
      if (!loud || loudFrames[frame]) peak = Math.max(peak, rows[frame * DIMENSIONS + ENERGY]);
    }
    let kept = 0;
    for (let frame = 0; frame < frames; frame++) {
      const row = frame * DIMENSIONS;
      rows[row + ENERGY] -= peak;
      if (loud && !(loudFrames[frame] && rows[row + ENERGY] > -SCORED_RANGE_DECIBELS)) continue;
      rows.copyWithin(DIMENSIONS * kept++, row, row + DIMENSIONS);
    }
    const startFrame = this.#startFrame;
    this.#startFrame += frames;
    this.#afterSegment = loud;
    return { startFrame, endFrame: this.#startFrame, loud, features: rows.slice(0, kept * DIMENSIONS) };
  }
}
