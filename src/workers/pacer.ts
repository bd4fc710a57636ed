import { performance } from 'node:perf_hooks';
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

  /** Keeps telling a task how many cores' worth of time it may use, until the returned function is called. */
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
    const share = live > 0 ? (this.cores - HEADROOM * live) / this.#tasks.size : Infinity;
    for (const tell of this.#tasks) tell(Math.max(LEAST_SHARE, share));
  }
}

/**
 * Holds the calling thread and its helpers to so many cores, by blocking the thread between slices. Its ffmpeg then waits
 * on the pipe, and its inference processes for their next requests.
 */
export class Brake {
  readonly #never = new Int32Array(new SharedArrayBuffer(4));
  #share = Infinity;
  #timer: NodeJS.Timeout | undefined;

  /** `helped` gives the milliseconds of processor time that other processes have reported spending for this thread. */
  constructor(private readonly helped = () => 0) {}

  set(share: number): void {
    this.#share = share;
    if (share < Infinity && !this.#timer) this.#work();
  }

  #work(): void {
    const [before, helpedBefore] = [performance.eventLoopUtilization(), this.helped()];
    this.#timer = setTimeout(() => {
      const { active, idle } = performance.eventLoopUtilization(before);
      // A thread that is idle with no other help is taken to be waiting for its ffmpeg.
      const spent = active + Math.max(idle, this.helped() - helpedBefore);
      const rest = Math.max(0, spent / this.#share - active - idle);
      Atomics.wait(this.#never, 0, 0, Math.min(rest, LONGEST_REST_MILLISECONDS));
      this.#timer = undefined;
      this.set(this.#share);
    }, SLICE_MILLISECONDS);
  }
}
