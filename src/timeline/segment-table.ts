import type { Segment } from './segment.js';

/** One array that grew would leave twice its size behind as garbage. */
const BLOCK_NUMBERS = 3000;

/** Segments in the order of their adding, in a third of the memory that objects take. */
export class SegmentTable implements Iterable<Segment> {
  /** Each segment's start, end and speaker's index. */
  readonly #blocks: number[][] = [[]];
  readonly #speakers = new Map<string, number>();

  add({ start, end, speaker }: Segment): void {
    const index = entryOf(this.#speakers, speaker, () => this.#speakers.size);
    if (this.#blocks[this.#blocks.length - 1].push(start, end, index) >= BLOCK_NUMBERS) this.#blocks.push([]);
  }

  *[Symbol.iterator](): Generator<Segment> {
    const names = [...this.#speakers.keys()];
    for (const block of this.#blocks) {
      for (let at = 0; at < block.length; at += 3)
        yield { start: block[at], end: block[at + 1], speaker: names[block[at + 2]] };
    }
  }
}

/** A key's value, made if it is new. The key is copied, since a slice of a file's text would keep all that text alive. */
export function entryOf<Value>(map: Map<string, Value>, key: string, create: () => Value): Value {
  const value = map.get(key) ?? create();
  if (!map.has(key)) map.set(structuredClone(key), value);
  return value;
}
