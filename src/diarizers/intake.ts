import { types } from 'node:util';
import { Backlog } from '../audio/backlog.js';
import { WhospokeError } from '../errors.js';
import { peakOf } from '../kernels/samples.js';
import type { AudioFormat } from '../protocol/audio-format.js';

const MAX_DURATION_SECONDS = 7 * 24 * 3600;
/** Floats hold audio at any scale up to that of 32-bit integers. Anything larger is not audio. */
const MAX_SAMPLE = 2 ** 31;

/** Checks a stream's samples and gaps, and hands them on in blocks whose edges depend on audio time alone. */
export class Intake {
  /** When the last block that held any samples ended. */
  heardTo = 0;
  readonly #samples = new Backlog();
  /** Positions count interleaved samples from the start, gaps included. */
  readonly #gaps: { start: number; end: number }[] = [];
  #received = 0;
  #handedOn = 0;
  #blocks = 0;

  constructor(
    private readonly format: Omit<AudioFormat, 'encoding'>,
    private readonly blockSeconds: number,
  ) {}

  get duration(): number {
    return Math.floor(this.#received / this.format.channels) / this.format.sample_rate;
  }

  /** Whether a whole block is waiting. */
  get ready(): boolean {
    return this.#received >= this.#blockEnd();
  }

  /** Whether the next block lies wholly in a gap. */
  get inGap(): boolean {
    const gap = this.#gaps.at(0);
    return gap !== undefined && gap.start <= this.#handedOn && gap.end >= this.#blockEnd();
  }

  /** The time up to which blocks have been handed on. */
  get takenTo(): number {
    return this.#blocks * this.blockSeconds;
  }

  push(samples: Float32Array): void {
    if (!types.isFloat32Array(samples)) {
      const given = Object.prototype.toString.call(samples).slice(8, -1);
      throw new TypeError(`Samples must be a Float32Array at full scale 1, not ${given}.`);
    }
    if (!(peakOf(samples) <= MAX_SAMPLE)) throw this.#badSample(samples);
    this.#advance(samples.length);
    this.#samples.append(samples);
  }

  gap(seconds: number): void {
    if (typeof seconds !== 'number' || !(seconds >= 0))
      throw new WhospokeError('invalid_audio', `A gap cannot last ${seconds} seconds.`);
    const start = this.#received;
    this.#advance(Math.round(seconds * this.format.sample_rate) * this.format.channels);
    const last = this.#gaps.at(-1);
    if (last?.end === start) last.end = this.#received;
    else if (this.#received > start) this.#gaps.push({ start, end: this.#received });
  }

  /** The next block, or what there is of it, with gaps as digital silence. Valid until the next `push`. */
  take(): Float32Array {
    const start = this.#handedOn;
    const end = Math.min(this.#blockEnd(), this.#received - (this.#received % this.format.channels));
    const { inGap } = this;
    this.#blocks++;
    if (!inGap) this.heardTo = this.takenTo;
    this.#handedOn = end;
    if (this.#gaps.length === 0) return this.#samples.take(end - start);
    const block = new Float32Array(end - start);
    for (let at = start; at < end; ) {
      const gap = this.#gaps.at(0) ?? { start: end, end };
      if (gap.start > at) block.set(this.#samples.take(Math.min(gap.start, end) - at), at - start);
      if (gap.end <= end) this.#gaps.shift();
      at = gap.end;
    }
    return block;
  }

  /** Passes over the blocks that lie wholly in a gap. */
  skipGap(): void {
    while (this.inGap) {
      this.#handedOn = this.#blockEnd();
      this.#blocks++;
    }
  }

  #blockEnd(): number {
    return Math.round((this.#blocks + 1) * this.blockSeconds * this.format.sample_rate) * this.format.channels;
  }

  #advance(count: number): void {
    if (this.#received + count > MAX_DURATION_SECONDS * this.format.sample_rate * this.format.channels) {
      throw new WhospokeError('too_long', `A recording may last at most ${MAX_DURATION_SECONDS / 3600} hours.`);
    }
    this.#received += count;
  }

  #badSample(samples: Float32Array): WhospokeError {
    const index = samples.findIndex((sample) => !(Math.abs(sample) <= MAX_SAMPLE));
    const seconds = this.duration + index / this.format.channels / this.format.sample_rate;
    const message = `The sample at ${seconds.toFixed(3)} s is ${samples[index]}, which is not audio. Is the encoding right?`;
    return new WhospokeError('invalid_audio', message);
  }
}
