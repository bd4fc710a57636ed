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
  /** Where each flush that is still to be done was asked for. */
  readonly #marks: number[] = [];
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

  /** Whether a mark comes before the end of the next block. */
  get atMark(): boolean {
    return this.#marks.length > 0 && this.#marks[0] < this.#blockEnd();
  }

  /** Whether the next block lies wholly in a gap, and holds no mark. */
  get inGap(): boolean {
    const gap = this.#gaps.at(0);
    return !this.atMark && gap !== undefined && gap.start <= this.#handedOn && gap.end >= this.#blockEnd();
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

  /** Marks the end of the audio so far. */
  mark(): void {
    this.#marks.push(this.#wholeSamples);
  }

  /** Removes the first mark. Gives its time, and a copy of the part of the next block that lies before it. */
  takeMark(): { time: number; samples: Float32Array } {
    const [end] = this.#marks.splice(0, 1);
    return { time: end / this.format.channels / this.format.sample_rate, samples: this.#copyUpTo(end).block };
  }

  /** The next block, or what there is of it, with gaps as digital silence. Valid until the next `push`. */
  take(): Float32Array {
    const start = this.#handedOn;
    const end = Math.min(this.#blockEnd(), this.#wholeSamples);
    const { inGap } = this;
    const copy = this.#gaps.length > 0 ? this.#copyUpTo(end) : undefined;
    this.#blocks++;
    if (!inGap) this.heardTo = this.takenTo;
    this.#handedOn = end;
    while (this.#gaps.length > 0 && this.#gaps[0].end <= end) this.#gaps.shift();
    const samples = this.#samples.take(copy?.used ?? end - start);
    return copy?.block ?? samples;
  }

  /** Passes over the blocks that lie wholly in a gap. */
  skipGap(): void {
    while (this.inGap) {
      this.#handedOn = this.#blockEnd();
      this.#blocks++;
    }
  }

  get #wholeSamples(): number {
    return this.#received - (this.#received % this.format.channels);
  }

  /** What waits before `end`, with gaps as digital silence, and how many of the held samples that takes. */
  #copyUpTo(end: number): { block: Float32Array; used: number } {
    const start = this.#handedOn;
    const block = new Float32Array(end - start);
    let used = 0;
    for (let at = start, index = 0; at < end; index++) {
      const gap = this.#gaps.at(index) ?? { start: end, end };
      const count = Math.max(0, Math.min(gap.start, end) - at);
      block.set(this.#samples.values.subarray(used, used + count), at - start);
      used += count;
      at = gap.end;
    }
    return { block, used };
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
