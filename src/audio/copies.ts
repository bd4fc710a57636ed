import { scatter } from '../kernels/samples.js';

/** Two channels with this correlation are one signal. A lossy codec leaves more, and a room far less. */
const COPY_CORRELATION = 0.95;
/** A copy that is this many times weaker says which side the talker is on, so the channels are still worth splitting. */
const MOST_POWER_RATIO = 2;

/** Tells whether all of a stream's channels are copies of the first, in either phase. */
export class Copies {
  readonly #sums: { xx: number; xy: number; yy: number }[];

  constructor(channels: number) {
    this.#sums = Array.from({ length: channels - 1 }, () => ({ xx: 0, xy: 0, yy: 0 }));
  }

  get atAnyLevel(): boolean {
    return this.#sums.every(({ xx, xy, yy }) => Math.abs(xy) > COPY_CORRELATION * Math.sqrt(xx * yy));
  }

  get atOneLevel(): boolean {
    return this.atAnyLevel && this.#sums.every(({ xx, yy }) => Math.max(xx / yy, yy / xx) < MOST_POWER_RATIO);
  }

  /** Takes what `compare` gave for a block. What came before it keeps the share `kept` of its weight. */
  add(comparison: ReturnType<typeof compare>, kept = 1): void {
    for (const [index, sums] of this.#sums.entries())
      for (const name of ['xx', 'xy', 'yy'] as const) sums[name] = kept * sums[name] + comparison[index][name];
  }
}

export function compare([first, ...others]: Float32Array[]): ReturnType<typeof scatter>[] {
  return others.map((other) => scatter(first, other));
}
