import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StreamQuery } from '../src/client/index.js';
import { Caller, now } from './caller.js';
import { startServer } from './server.js';
import { readTape, type Source, sources, type Tape } from './tape.js';

/** The generator wakes this often and sends all that is due, which costs far less than a timer for each stream. */
const TICK_MILLISECONDS = 10;

export interface Load {
  streams: number;
  seconds: number;
  source?: Source;
  /** The calls start evenly over this time. */
  rampSeconds?: number;
  /** This many calls lose their connections at once, halfway through. */
  cuts?: number;
  options?: StreamQuery;
  serverFlags?: string[];
}

interface Spread {
  p50: number;
  p99: number;
  max: number;
}

export interface StreamsReport {
  admitted: number;
  /** Streams that got a final result. */
  served: number;
  /** Streams whose final result equals that of the same audio sent alone. */
  identical: number;
  /** Refusals and failures, by code. */
  errors: Record<string, number>;
  /** Seconds from when the first instant that a message newly labels was spoken to when the message arrived. */
  lagSeconds?: Spread;
  /** From the start of connecting to the server's refusal. */
  refusalSeconds?: Spread;
  /** From the cut to the new `ready`. */
  resumeSeconds?: Spread;
  /** CPU seconds for each second, while all calls were playing. */
  serverCores: number;
  generatorCores: number;
  /** Resident, just before the first call ends. */
  serverMemoryBytes: number;
  /** What that had grown by, for each admitted call. */
  bytesPerSession: number;
}

/** Runs `work` against a new server process on loopback, with a data folder of its own. */
export async function withServer<T>(flags: string[], work: (url: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'whospoke-load-'));
  const server = await startServer(['--data-dir', folder, '--shutdown-grace', '0', ...flags]);
  try {
    return await work(server.url);
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
}

/** The result of a tape that is sent as fast as the server takes it. */
export async function runAlone(url: string, tape: Tape, query: object): Promise<string> {
  const caller = new Caller(url, tape);
  await caller.connect(query);
  await caller.rushTo();
  const { result, error } = await caller.outcome;
  if (!result) throw new Error(`A session failed: ${error}.`);
  return result;
}

/** Plays the recordings in turn, each looped or cut to `seconds`, to a server process at real-time pace. */
export async function benchmarkStreams(paths: string | string[], load: Load): Promise<StreamsReport> {
  const { streams, seconds, source = sources.wideband, cuts = 0, options, serverFlags = [] } = load;
  const { rampSeconds = Math.min(10, seconds / 4) } = load;
  const { messageSeconds, sample_rate, encoding } = source;
  const query = { ...options, sample_rate, encoding };
  const tapes: Tape[] = [];
  for (const path of [paths].flat()) tapes.push(await readTape(path, seconds, source));

  return withServer(serverFlags, async (url) => {
    const expected: string[] = [];
    for (const tape of tapes) expected.push(await runAlone(url, tape, query));
    const idle = await readUsage(url);

    const [lags, refusals, resumes]: number[][] = [[], [], []];
    const callers = Array.from({ length: streams }, (_, index) => new Caller(url, tapes[index % tapes.length]));
    const playing: { caller: Caller; startedAt: number }[] = [];
    async function start(caller: Caller, index: number): Promise<void> {
      await sleep((1000 * rampSeconds * index) / streams);
      const askedAt = now();
      const isAdmitted = await caller.connect(query);
      const startedAt = now();
      caller.onLabels = (from) => lags.push(now() - startedAt - from);
      if (isAdmitted) playing.push({ caller, startedAt });
      else refusals.push(startedAt - askedAt);
    }
    async function cut({ caller }: { caller: Caller }): Promise<void> {
      const cutAt = now();
      if (await caller.cut()) resumes.push(now() - cutAt);
    }
    const ticker = setInterval(() => {
      const time = now();
      for (const { caller, startedAt } of playing) caller.playTo(Math.floor((time - startedAt) / messageSeconds));
    }, TICK_MILLISECONDS);

    try {
      const origin = now();
      const until = (time: number) => sleep(Math.max(0, 1000 * (origin + time - now())));
      await Promise.all(callers.map(start));
      const first = await readUsage(url);
      await until((rampSeconds + seconds) / 2);
      await Promise.all(playing.slice(0, cuts).map(cut));
      await until(seconds);
      const last = await readUsage(url);
      const outcomes = await Promise.all(callers.map(({ outcome }) => outcome));

      const errors: StreamsReport['errors'] = {};
      for (const { error } of outcomes) if (error) errors[error] = (errors[error] ?? 0) + 1;
      return {
        admitted: playing.length,
        served: outcomes.filter(({ result }) => result).length,
        identical: outcomes.filter(({ result }, index) => result === expected[index % tapes.length]).length,
        errors,
        lagSeconds: spreadOf(lags),
        refusalSeconds: spreadOf(refusals),
        resumeSeconds: spreadOf(resumes),
        serverCores: (last.serverSeconds - first.serverSeconds) / (last.at - first.at),
        generatorCores: (last.generatorSeconds - first.generatorSeconds) / (last.at - first.at),
        serverMemoryBytes: last.residentBytes,
        bytesPerSession: Math.round((last.residentBytes - idle.residentBytes) / playing.length),
      };
    } finally {
      clearInterval(ticker);
    }
  });
}

/** CPU time and memory so far. */
export async function readUsage(url: string) {
  const text = await (await fetch(`${url}/metrics`)).text();
  const metric = (name: string) => Number(new RegExp(`^whospoke_${name} (.+)$`, 'm').exec(text)?.[1]);
  const { user, system } = process.cpuUsage();
  return {
    at: now(),
    generatorSeconds: (user + system) / 1e6,
    serverSeconds: metric('process_cpu_seconds_total') + metric('inference_cpu_seconds_total'),
    residentBytes: metric('process_resident_memory_bytes'),
    audioSeconds: metric('audio_seconds_total'),
  };
}

function spreadOf(values: number[]): Spread | undefined {
  const sorted = Float64Array.from(values).sort();
  const at = (share: number) => Number(sorted[Math.ceil(share * sorted.length) - 1].toFixed(3));
  return sorted.length > 0 ? { p50: at(0.5), p99: at(0.99), max: at(1) } : undefined;
}
