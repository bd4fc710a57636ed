import { cpuSeconds, family, megabytes } from './processes.js';

/** Short work is repeated for this long, since the system counts CPU time in steps of 10 ms. */
const ENOUGH_SECONDS = 0.6;
const MEMORY_MILLISECONDS = 250;

/** Whose time and memory count. */
export interface Meter {
  seconds(): number;
  pids(): number[];
}

export interface Cost {
  /** Of CPU, user and system, on all threads. */
  seconds: number;
  /** The highest that was seen, or 0. */
  megabytes: number;
}

/** Calls into the library. Its memory would be lost among the benchmark's own. */
export const thisProcess: Meter = { seconds: () => cpuSeconds(process.pid).own, pids: () => [] };

/** Commands that this process runs and waits for. */
export function commands(): Meter {
  const others = family(process.pid);
  return {
    seconds: () => cpuSeconds(process.pid).children,
    pids: () => family(process.pid).filter((pid) => !others.includes(pid)),
  };
}

/** A server with its job processes and their ffmpeg. */
export function service(pid: number): Meter {
  const pids = () => family(pid);
  return { pids, seconds: () => pids().reduce((sum, id) => sum + cpuSeconds(id).own + cpuSeconds(id).children, 0) };
}

/** The mean cost of at least `leastRuns` runs. */
export async function costOf(meter: Meter, work: () => unknown, leastRuns = 1): Promise<Cost> {
  let peak = 0;
  const watch = setInterval(() => {
    const total = meter.pids().reduce((sum, pid) => sum + megabytes(pid), 0);
    peak = Math.max(peak, total);
  }, MEMORY_MILLISECONDS);
  try {
    const [before, startedAt] = [meter.seconds(), performance.now()];
    let runs = 0;
    // Reading a meter takes longer than some work does, so the clock decides when to stop.
    for (; runs < leastRuns || performance.now() - startedAt < 1000 * ENOUGH_SECONDS; runs++) await work();
    return { seconds: (meter.seconds() - before) / runs, megabytes: peak };
  } finally {
    clearInterval(watch);
  }
}
