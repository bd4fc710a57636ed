import { withTemporaries } from '../../kernels/runtime.js';
import type { RandomDraws } from './random-draws.js';

/** Hands each example out several times, in random order, since making one costs about as much as learning from it. */
export class Replay<Example> {
  readonly #examples: Example[] = [];
  #draws = 0;

  /** `make` runs among temporaries, so it copies what it returns. */
  constructor(
    private readonly make: () => Example,
    private readonly capacity: number,
    private readonly uses: number,
    private readonly random: RandomDraws,
  ) {}

  draw(): Example {
    const filling = this.#examples.length < this.capacity;
    if (!filling && ++this.#draws % this.uses !== 0) return this.random.pick(this.#examples);
    const example = withTemporaries(this.make);
    this.#examples[filling ? this.#examples.length : (this.#draws / this.uses) % this.capacity] = example;
    return example;
  }
}
