// What Linux says of running processes.
import { readdirSync, readFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    // The process has just ended.
    return '';
  }
}

/** A process and its descendants. */
export function family(pid: number): number[] {
  const children = readdirSync('/proc').filter(
    (name) => /\) \S (\d+)/.exec(readProc(`${name}/stat`))?.[1] === String(pid),
  );
  return [pid, ...children.map(Number).flatMap(family)];
}

/** Proportional set size, which counts a page that processes share only once among them. */
export function megabytes(pid: number): number {
  return Math.round((1024 * Number(/^Pss:\s+(\d+)/m.exec(readProc(`${pid}/smaps_rollup`))?.[1] ?? 0)) / 1e6);
}

/** User and system time of a process's threads, and of the children that it has waited for. */
export function cpuSeconds(pid: number): { own: number; children: number } {
  const fields = readProc(`${pid}/stat`).split(') ').at(-1)?.split(' ') ?? [];
  const seconds = (at: number) => (Number(fields[at] ?? 0) + Number(fields[at + 1] ?? 0)) / TICKS_PER_SECOND;
  return { own: seconds(11), children: seconds(13) };
}
