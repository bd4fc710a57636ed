import { type Matrix, matrixOf, multiply, transposed } from '../../kernels/matrix.js';
import { withTemporaries, zeros } from '../../kernels/runtime.js';
import { VOICE_WIDTH } from '../../models/model.js';

/**
 * After about this much speech, half of the power in a voice's sum is the voice, and half is what was said. Comparing
 * voices assumes more, because a trial picks the stretch that happens to differ most.
 */
const HALF_KNOWN_SECONDS = 1.5;
const HALF_KNOWN_SECONDS_WHEN_PICKED = 2;

/** What is known of one person: the sum of their cells, which points their way. Adapting it is adding to it. */
export class Voice {
  readonly sum = new Float64Array(VOICE_WIDTH);
  seconds = 0;
  readonly #direction = new Float32Array(VOICE_WIDTH);
  #stale = false;

  get length(): number {
    const { sum } = this;
    let energy = 1e-12;
    for (let d = 0; d < sum.length; d++) energy += sum[d] * sum[d];
    return Math.sqrt(energy);
  }

  /** The sum at length 1. */
  get direction(): Float32Array {
    if (this.#stale) {
      const scale = 1 / this.length;
      for (let d = 0; d < this.sum.length; d++) this.#direction[d] = this.sum[d] * scale;
      this.#stale = false;
    }
    return this.#direction;
  }

  /** The cosine to expect between `direction` and the person's true one. */
  get sureness(): number {
    const seconds = Math.max(0, this.seconds);
    return Math.sqrt(seconds / (seconds + HALF_KNOWN_SECONDS));
  }

  clear(): this {
    this.sum.fill(0);
    this.seconds = 0;
    this.#stale = true;
    return this;
  }

  /** Adds the vector at `offset`, or with a `sign` of −1 takes it away. */
  add(vectors: Float32Array | Float64Array, offset: number, seconds: number, sign = 1): void {
    const { sum } = this;
    for (let d = 0; d < sum.length; d++) sum[d] += sign * vectors[offset + d];
    this.seconds += sign * seconds;
    this.#stale = true;
  }
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let d = 0; d < a.length; d++) sum += a[d] * b[d];
  return sum;
}

/** A voice with less clear speech than this is next to nothing. */
export const SPENT_SECONDS = 0.5;

/**
 * The cosine that two voices would have with endless speech from each: about 1 for one person. One that is next to nothing
 * is more like any other than that, so that it is merged first, into the nearest.
 */
export function likeness(a: Voice, b: Voice, cosine = dot(a.direction, b.direction)): number {
  if (Math.min(a.seconds, b.seconds) < SPENT_SECONDS) return 10 + cosine;
  return (
    cosine *
    Math.sqrt((1 + HALF_KNOWN_SECONDS_WHEN_PICKED / a.seconds) * (1 + HALF_KNOWN_SECONDS_WHEN_PICKED / b.seconds))
  );
}

export function likestPair<Kind extends Voice>(
  voices: readonly Kind[],
): { earlier: Kind; later: Kind; likeness: number } {
  return withTemporaries(() => {
    const directions = directionsOf(voices);
    const cosines = multiply(directions, transposed(directions));
    let best = { earlier: voices[0], later: voices[0], likeness: -Infinity };
    for (let later = 1; later < voices.length; later++) {
      for (let earlier = 0; earlier < later; earlier++) {
        const value = likeness(voices[earlier], voices[later], cosines[later * voices.length + earlier]);
        if (value > best.likeness) best = { earlier: voices[earlier], later: voices[later], likeness: value };
      }
    }
    return best;
  });
}

/** A row for each voice, among the temporaries. */
export function directionsOf(voices: readonly Voice[]): Matrix {
  const directions = zeros(voices.length * VOICE_WIDTH);
  for (let index = 0; index < voices.length; index++) directions.set(voices[index].direction, index * VOICE_WIDTH);
  return matrixOf(directions, VOICE_WIDTH);
}
