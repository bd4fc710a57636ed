import { HeldLevels } from './bleed.js';
import { EnergyDetector } from './energy-detector.js';

export const ECHO_BANDS = 8;
/** Echo may come this many frames late. */
const MAX_DELAY_FRAMES = 35;

/** Echo is expected from this many frames on each side of its delay. */
const SPREAD_FRAMES = 2;
/** The share of its power that echo keeps from one frame to the next, as a room rings. */
const DECAY = 0.7;
const HISTORY_FRAMES = MAX_DELAY_FRAMES + SPREAD_FRAMES + 1;
/** A larger change of level between frames counts as this, so that a few onsets do not decide the delay. */
const MAX_RISE_DECIBELS = 4;
/** How many frames of the source's speech the search for the delay remembers, and how many it needs. */
const MEMORY_FRAMES = 1000;
const MIN_EVIDENCE_FRAMES = 50;
/** Below this correlation of two channels' changes in level, the delay is unknown and every delay is allowed for. */
const MIN_CORRELATION = 0.2;
/**
 * Gains are shares of power. They start high, so that the first echo is caught too, and go higher only once a delay
 * shows that there is echo: a channel that is a copy of another is not its echo.
 */
const FIRST_GAIN = 0.1;
const MAX_GAIN = 1;
const MIN_GAIN = 1e-6;
/**
 * The factors by which a gain moves in a frame. It settles where four frames in five are under it, and the listener's
 * own speech hardly lifts it.
 */
const GAIN_FALL = 1.02;
const GAIN_RISE = 1.08;
const GAIN_RISE_WHILE_TALKING = 1.005;

/** A channel's recent frames. */
export class Envelope {
  /** The newest first: a row of bands for each frame, and its change of level. */
  readonly powers = new Float32Array(HISTORY_FRAMES * ECHO_BANDS);
  readonly rises = new Float64Array(HISTORY_FRAMES);
  readonly levels = new HeldLevels(ECHO_BANDS);
  loud = false;
  /** Whether the newest frame holds only the speaker of another microphone in the room. */
  bleeding = false;
  /** Frames since its own party was last heard. */
  sinceSpeech = Infinity;
  readonly #detector = new EnergyDetector();
  #decibels = 0;

  /** Takes the next frame's power in each band. */
  append(powers: Float32Array): void {
    let total = 1e-20;
    for (let band = 0; band < ECHO_BANDS; band++) total += powers[band];
    const decibels = 10 * Math.log10(total);
    this.powers.copyWithin(ECHO_BANDS, 0).set(powers);
    this.rises.copyWithin(1, 0);
    this.rises[0] = Math.max(-MAX_RISE_DECIBELS, Math.min(MAX_RISE_DECIBELS, decibels - this.#decibels));
    this.#decibels = decibels;
    this.levels.append(powers);
    this.loud = this.#detector.isLoud(decibels);
  }
}

/** How one channel's speech comes back on another: a delay, and a gain in each band, both learned as they talk. */
export class EchoPath {
  readonly #gains = new Float32Array(ECHO_BANDS).fill(FIRST_GAIN);
  /** The source's power that may be arriving now, before the gains. */
  readonly #arriving = new Float32Array(ECHO_BANDS);
  /** Fading sums of the products of the two channels' rises, for each delay, and of their squares. */
  readonly #products = new Float32Array(MAX_DELAY_FRAMES + 1);
  #sourceSquares = 0;
  #listenerSquares = 0;
  #evidenceFrames = 0;
  #delay: number | undefined;

  constructor(
    private readonly source: Envelope,
    private readonly listener: Envelope,
  ) {}

  /** Whether the source spoke recently enough for its echo to be sounding. */
  get live(): boolean {
    return this.source.sinceSpeech < 2 * MAX_DELAY_FRAMES;
  }

  /** Adds to `echo` the power expected in each band of the newest frame. */
  predict(echo: Float32Array): void {
    const arriving = this.#arriving;
    const first = Math.max(0, (this.#delay ?? 0) - SPREAD_FRAMES);
    const last = (this.#delay ?? MAX_DELAY_FRAMES) + SPREAD_FRAMES;
    const { powers } = this.source;
    for (let band = 0; band < ECHO_BANDS; band++) {
      let most = DECAY * arriving[band];
      for (let at = first * ECHO_BANDS + band; at < (last + 1) * ECHO_BANDS; at += ECHO_BANDS)
        if (powers[at] > most) most = powers[at];
      arriving[band] = most;
      echo[band] += this.#gains[band] * arriving[band];
    }
  }

  /** Learns from the frame just predicted. `talking` says that the listener's own speech is in it. */
  learn(talking: boolean): void {
    if (this.source.sinceSpeech > (this.#delay ?? 0)) return;
    const heard = this.listener.powers;
    for (let band = 0; band < ECHO_BANDS; band++) {
      const gain = this.#gains[band];
      const step =
        heard[band] <= gain * this.#arriving[band] ? 1 / GAIN_FALL : talking ? GAIN_RISE_WHILE_TALKING : GAIN_RISE;
      this.#gains[band] = Math.max(MIN_GAIN, Math.min(this.#delay ? MAX_GAIN : FIRST_GAIN, gain * step));
    }
    this.#findDelay();
  }

  /** Echo rises and falls with its source whatever the filter, the codec and the gain between them. */
  #findDelay(): void {
    const { rises } = this.source;
    const rise = this.listener.rises[0];
    const products = this.#products;
    const kept = 1 - 1 / MEMORY_FRAMES;
    let best = 0;
    for (let delay = 0; delay <= MAX_DELAY_FRAMES; delay++) {
      products[delay] = kept * products[delay] + rise * rises[delay];
      if (products[delay] > products[best]) best = delay;
    }
    this.#sourceSquares = kept * this.#sourceSquares + rises[0] ** 2;
    this.#listenerSquares = kept * this.#listenerSquares + rise ** 2;
    const clear = products[best] > MIN_CORRELATION * Math.sqrt(this.#sourceSquares * this.#listenerSquares);
    this.#delay = ++this.#evidenceFrames >= MIN_EVIDENCE_FRAMES && clear ? best : undefined;
  }
}
