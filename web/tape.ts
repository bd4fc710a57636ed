import type { Span } from '../src/timeline/segment.js';
import { wavOfBlocks } from './decode.js';
import type { Clip, Sound } from './sound.js';

/** 58 MB from a microphone. */
const KEPT_SECONDS = 600;

interface Block extends Span {
  samples: Int16Array;
}

/** The last minutes of a live session, to be heard again and enrolled from, even after it has ended. */
export class Tape implements Sound {
  /** How much has been heard in all. */
  seconds = 0;
  readonly #blocks: Block[] = [];

  constructor(readonly sampleRate: number) {}

  get keptFrom(): number {
    return this.#blocks[0]?.start ?? 0;
  }

  add(samples: Int16Array): void {
    const start = this.seconds;
    this.seconds += samples.length / this.sampleRate;
    if (samples.length > 0) this.#blocks.push({ start, end: this.seconds, samples });
    while (this.#blocks.length > 1 && this.keptFrom < this.seconds - KEPT_SECONDS) this.#blocks.shift();
  }

  async clip(span: Span): Promise<Clip> {
    const blocks = this.#blocks.filter(({ start, end }) => end > span.start && start < span.end);
    return { blob: await this.#wav(blocks, 'That is no longer kept'), start: blocks[0].start, end: Infinity };
  }

  excerpt(spans: readonly Span[]): Promise<Blob> {
    const blocks = spans.flatMap((span) => this.#blocks.filter(({ start }) => start >= span.start && start < span.end));
    return this.#wav(blocks, 'They have said too little lately');
  }

  async #wav(blocks: Block[], ifNone: string): Promise<Blob> {
    if (blocks.length === 0)
      throw new Error(`${ifNone}. This page holds the last ${KEPT_SECONDS / 60} minutes of sound.`);
    return wavOfBlocks(
      blocks.map(({ samples }) => samples),
      this.sampleRate,
    );
  }
}
