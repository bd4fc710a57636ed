import { FRAMES_PER_SECOND } from './filter-bank.js';

/** A level follows a rise at once, and falls more slowly than a room's ring, which so counts for the same speaker. */
const FALL_DECIBELS = 40 / FRAMES_PER_SECOND;
/** The share of each new frame in a recent mean. */
const SMOOTHING = 0.15;
/** Two channels hear one room if their levels swing together with this correlation, over at least so many frames. */
const MIN_CORRELATION = 0.4;
const MIN_EVIDENCE_FRAMES = 40;
const MEMORY_FRAMES = 1000;
/** How fast the difference that a speaker makes is learned, and how fast it is forgotten while they are quiet. */
const LEARNING_RATE = 0.02;
const FORGETTING_DECIBELS = 0.2 / FRAMES_PER_SECOND;
/** A frame this close to what is known of a speaker is taken to be theirs. */
const SCATTER_DECIBELS = 4;
/** Two speakers' differences are taken to lie at least this far apart, which is all that is known until both have spoken. */
const LEAST_SPREAD_DECIBELS = 8;
/** Channels whose leads are this close carry one sound, which stays with the first and does not flit between them. */
const TIE_DECIBELS = 3;
/** A channel holds only bleed up to this share of the way to the other speaker's difference, and at most so far. */
const MARGIN_SHARE = 0.4;
const MOST_MARGIN_DECIBELS = 10;

/** The level of each band of a channel, as `Bleed` compares them. */
export class HeldLevels {
  readonly decibels: Float32Array;
  /** How far each level is above its recent mean. */
  readonly swings: Float32Array;
  #started = false;

  constructor(bands: number) {
    this.decibels = new Float32Array(bands).fill(-Infinity);
    this.swings = new Float32Array(bands);
  }

  append(powers: Float32Array): void {
    const { decibels, swings } = this;
    for (let band = 0; band < decibels.length; band++) {
      const level = Math.max(10 * Math.log10(powers[band] + 1e-10), decibels[band] - FALL_DECIBELS);
      if (this.#started) swings[band] = (1 - SMOOTHING) * (swings[band] + level - decibels[band]);
      decibels[band] = level;
    }
    this.#started = true;
  }
}

/**
 * Two microphones in one room hear each other's speaker at once, and nearly as loudly, so neither is an echo of the
 * other. What tells the speakers apart is the difference of the two levels, which has a usual value for each of them.
 */
export class Bleed {
  /** By how much each channel leads the other while its own speaker speaks. */
  readonly #leads = [0, 0];
  #difference = 0;
  /** Fading sums of the products of the two channels' swings. */
  readonly #sums = { frames: 0, xx: 0, xy: 0, yy: 0 };

  constructor(
    private readonly first: HeldLevels,
    private readonly second: HeldLevels,
  ) {}

  /** Returns the side that holds only the other's speaker, if one does. It learns from the frames that are `loud`. */
  judge(loud: boolean): number | undefined {
    const { decibels } = this.first;
    let sum = 0;
    for (let band = 0; band < decibels.length; band++) sum += decibels[band] - this.second.decibels[band];
    this.#difference += SMOOTHING * (sum / decibels.length - this.#difference);
    if (loud) this.#learn();
    const { frames, xx, xy, yy } = this.#sums;
    if (frames < MIN_EVIDENCE_FRAMES || xy <= MIN_CORRELATION * Math.sqrt(xx * yy)) return undefined;

    const leads = this.#leads;
    const louder = leads[1] > leads[0] + TIE_DECIBELS ? 1 : 0;
    const spread = Math.max(LEAST_SPREAD_DECIBELS, leads[0] + leads[1]);
    const margin = Math.min(MARGIN_SHARE * spread, MOST_MARGIN_DECIBELS);
    const way = leads[louder] - this.#leadOf(louder);
    return way < margin ? 1 - louder : way > spread - margin ? louder : undefined;
  }

  #leadOf(side: number): number {
    return side === 0 ? this.#difference : -this.#difference;
  }

  #learn(): void {
    for (let side = 0; side < 2; side++) {
      const surprise = this.#leadOf(side) - this.#leads[side];
      this.#leads[side] += surprise > -SCATTER_DECIBELS ? LEARNING_RATE * surprise : -FORGETTING_DECIBELS;
    }
    const [sums, x, y] = [this.#sums, this.first.swings, this.second.swings];
    const kept = 1 - 1 / (MEMORY_FRAMES * x.length);
    sums.frames++;
    for (let band = 0; band < x.length; band++) {
      sums.xx = kept * sums.xx + x[band] * x[band];
      sums.xy = kept * sums.xy + x[band] * y[band];
      sums.yy = kept * sums.yy + y[band] * y[band];
    }
  }
}
