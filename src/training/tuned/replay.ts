import { withTemporaries } from '../../kernels/runtime.js';
import type { RandomDraws } from './random-draws.js';

/** Hands each example out several times, in random order, since making one costs about as much as learning from it. */
export class Replay<Example> {
  readonly #held: { number: number; example: Example }[] = [];

  /** `make` runs among temporaries, so it copies what it returns. */
  constructor(
    private readonly make: () => Example,
    private readonly capacity: number,
    private readonly newEachStep: number,
    private readonly random: RandomDraws,
  ) {}

  /** Examples are numbered, and each step draws from a later range. One that is not held is made from its number. */
  draw(step: number): Example {
    const number = Math.floor(step * this.newEachStep) + this.random.below(this.capacity);
    const place = number % this.capacity;
    if (this.#held[place]?.number !== number)
      this.#held[place] = { number, example: this.random.named(`example ${number}`, () => withTemporaries(this.make)) };
    return this.#held[place].example;
  }
}
