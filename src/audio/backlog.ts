import { unfilledTemporary } from '../kernels/runtime.js';

/** The values that a streaming stage has received and not yet used up. */
export class Backlog {
  #buffer = new Float32Array(0);
  #start = 0;
  #end = 0;

  get length(): number {
    return this.#end - this.#start;
  }

  /** A view of everything held, valid until the next `append`. */
  get values(): Float32Array {
    return this.#buffer.subarray(this.#start, this.#end);
  }

  append(values: Float32Array): void {
    const needed = this.length + values.length;
    if (this.#end + values.length > this.#buffer.length) {
      // Spare room makes moves rare; a buffer that one burst made large is given back.
      if (needed * 1.25 > this.#buffer.length || needed * 8 < this.#buffer.length) {
        const held = this.values;
        this.#buffer = new Float32Array(Math.ceil(needed * 1.5));
        this.#buffer.set(held);
      } else {
        this.#buffer.copyWithin(0, this.#start, this.#end);
      }
      this.#end -= this.#start;
      this.#start = 0;
    }
    this.#buffer.set(values, this.#end);
    this.#end += values.length;
  }

  /**
   * Uses up everything held, and returns a temporary array of it and then `values`. A stage that works on that, and
   * appends only what it has left over, keeps its streams small.
   */
  takeWith(values: Float32Array): Float32Array {
    const joined = unfilledTemporary(this.length + values.length);
    joined.set(this.values);
    joined.set(values, this.length);
    this.#start = this.#end = 0;
    return joined;
  }

  /** Drops the newest values, leaving `length`. */
  truncate(length: number): void {
    this.#end = Math.min(this.#end, this.#start + length);
  }

  /** Uses up the oldest values. The view of them is valid until the next `append`. */
  take(count: number): Float32Array {
    const start = this.#start;
    this.#start = Math.min(start + count, this.#end);
    return this.#buffer.subarray(start, this.#start);
  }
}
