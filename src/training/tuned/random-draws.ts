import { createHash } from 'node:crypto';
import { type Random, seededRandom } from '../../kernels/random.js';

/** Seeded draws from the distributions that augmentation uses. */
export class RandomDraws {
  /** From [0, 1). */
  uniform: Random;

  /** Members of a team make the same draws, and so the same first weights, except within `named`. */
  constructor(
    private readonly seed: number,
    private readonly member = 0,
  ) {
    this.uniform = seededRandom(seed);
  }

  /** Runs `work` on draws that depend only on the seed, the member and `name`, so that a resumed run can make the same ones. */
  named<T>(name: string, work: () => T): T {
    const outer = this.uniform;
    this.uniform = seededRandom(
      createHash('sha256').update(`${this.seed} ${this.member} ${name}`).digest().readInt32LE(),
    );
    try {
      return work();
    } finally {
      this.uniform = outer;
    }
  }

  chance(probability: number): boolean {
    return this.uniform() < probability;
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.uniform();
  }

  logUniform(low: number, high: number): number {
    return low * (high / low) ** this.uniform();
  }

  /** An amplitude gain, uniform in decibels. */
  gain(lowDecibels: number, highDecibels: number): number {
    return 10 ** (this.between(lowDecibels, highDecibels) / 20);
  }

  below(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** A function that draws items in proportion to their weights. */
  weighted<T>(items: readonly T[], weightOf: (item: T) => number): () => T {
    let total = 0;
    const bounds = items.map((item) => (total += weightOf(item)));
    return () => {
      const point = this.uniform() * total;
      return items[bounds.findIndex((bound) => bound > point)];
    };
  }
}
