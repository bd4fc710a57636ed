import { CORES } from './cores.js';

const REVIEW_MILLISECONDS = 250;
/** The cores set aside for each that live sessions keep busy. Their work comes in bursts, and more may open. */
const HEADROOM = 1.75;
/** Tasks never stop altogether. */
const LEAST_SHARE = 0.02;
const SLICE_MILLISECONDS = 10;
const LONGEST_REST_MILLISECONDS = 1000;

/**
 * Gives tasks the processor time that live sessions leave. A low priority cannot: it yields to every program on the
 * machine, and under a quota it still spends the sessions' time.
 */
export class Pacer {
  /** How many cores the live sessions keep busy. */
  liveCores: () => number = () => 0;
  readonly #tasks = new Set<(share: number) => void>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly cores = CORES) {}

  /** Keeps telling a task the share of the time that it may work, until the returned function is called. */
  pace(tell: (share: number) => void): () => void {
    this.#tasks.add(tell);
    this.#timer ??= setInterval(() => this.#review(), REVIEW_MILLISECONDS);
    this.#review();
    return () => {
      this.#tasks.delete(tell);
      if (this.#tasks.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  }

  #review(): void {
    const live = this.liveCores();
    const share = live > 0 ? (this.cores - HEADROOM * live) / this.#tasks.size : 1;
    for (const tell of this.#tasks) tell(Math.min(1, Math.max(LEAST_SHARE, share)));
  }
}

/** Holds the calling thread to a share of the time, by blocking it between slices. Its ffmpeg then waits on the pipe. */
export class Brake {
  readonly #never = new Int32Array(new SharedArrayBuffer(4));
  #share = 1;
  #timer: NodeJS.Timeout | undefined;

  set(share: number): void {
    this.#share = share;
    if (share < 1 && !this.#timer) this.#work();
  }

  #work(): void {
    const startedAt = performance.now();
    this.#timer = setTimeout(() => {
      const rest = (performance.now() - startedAt) * (1 / this.#share - 1);
      Atomics.wait(this.#never, 0, 0, Math.min(rest, LONGEST_REST_MILLISECONDS));
      this.#timer = undefined;
      this.set(this.#share);
    }, SLICE_MILLISECONDS);
  }
}
