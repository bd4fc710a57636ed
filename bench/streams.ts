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
  /** Prints the calls, the server's load and the lag of each second. */
  trace?: boolean;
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
  /** From the start of connecting to `ready`, or to the server's refusal. */
  admissionSeconds?: Spread;
  refusalSeconds?: Spread;
  /** From the cut to the new `ready`. */
  resumeSeconds?: Spread;
  /** CPU seconds for each second, while all calls were playing. */
  serverCores: number;
  generatorCores: number;
  /** Resident, just before the first call ends. */
  serverMemoryBytes: number;
  /** What that had grown by since the start, for each admitted call. */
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

/** Plays the recordings in turn, each looped or cut to `seconds`, at real-time pace to a server that has just started. */
export async function benchmarkStreams(paths: string | string[], load: Load): Promise<StreamsReport> {
  const { streams, seconds, source = sources.wideband, cuts = 0, options, serverFlags = [], trace } = load;
  const { rampSeconds = Math.min(10, seconds / 4) } = load;
  const { messageSeconds, sample_rate, encoding } = source;
  const query = { ...options, sample_rate, encoding };
  const tapes: Tape[] = [];
  for (const path of [paths].flat()) tapes.push(await readTape(path, seconds, source));

  return withServer(serverFlags, async (url) => {
    const idle = await readUsage(url);

    const [lags, admissions, refusals, resumes]: number[][] = [[], [], [], []];
    const callers = Array.from({ length: streams }, (_, index) => new Caller(url, tapes[index % tapes.length]));
    const playing: { caller: Caller; startedAt: number }[] = [];
    /** When each of those next has a message to send. A plain list is cheap to go through at every tick. */
    const dueAt: number[] = [];
    async function start(caller: Caller, index: number): Promise<void> {
      await sleep((1000 * rampSeconds * index) / streams);
      const askedAt = now();
      const isAdmitted = await caller.connect(query);
      const startedAt = now();
      caller.onLabels = (from) => lags.push(now() - startedAt - from);
      (isAdmitted ? admissions : refusals).push(startedAt - askedAt);
      if (!isAdmitted) return;
      playing.push({ caller, startedAt });
      dueAt.push(startedAt);
    }
    async function cut({ caller }: { caller: Caller }): Promise<void> {
      const cutAt = now();
      if (await caller.cut()) resumes.push(now() - cutAt);
    }
    const ticker = setInterval(() => {
      const time = now();
      for (let index = 0; index < dueAt.length; index++) {
        if (dueAt[index] > time) continue;
        const { caller, startedAt } = playing[index];
        const spoken = Math.floor((time - startedAt) / messageSeconds);
        caller.playTo(spoken);
        dueAt[index] = startedAt + (spoken + 1) * messageSeconds;
      }
    }, TICK_MILLISECONDS);
    let traced = { usage: idle, lags: 0 };
    async function printSecond(): Promise<void> {
      const [before, usage] = [traced, await readUsage(url)];
      traced = { usage, lags: lags.length };
      const { serverCores, generatorCores } = coresBetween(before.usage, usage);
      const cores = `${serverCores.toFixed(2)} + ${generatorCores.toFixed(2)} cores`;
      const lag = spreadOf(lags.slice(before.lags))?.p99;
      console.log(`${playing.length} admitted, load ${usage.load.toFixed(2)}, ${cores}, p99 of lag ${lag ?? 0} s`);
    }
    const tracer = trace ? setInterval(printSecond, 1000) : undefined;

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
      clearInterval(tracer);
      // Only now, or the calls would have met a server whose code was already compiled.
      const expected: string[] = [];
      for (const tape of tapes) expected.push(await runAlone(url, tape, query));

      const errors: StreamsReport['errors'] = {};
      for (const { error } of outcomes) if (error) errors[error] = (errors[error] ?? 0) + 1;
      return {
        admitted: playing.length,
        served: outcomes.filter(({ result }) => result).length,
        identical: outcomes.filter(({ result }, index) => result === expected[index % tapes.length]).length,
        errors,
        lagSeconds: spreadOf(lags),
        admissionSeconds: spreadOf(admissions),
        refusalSeconds: spreadOf(refusals),
        resumeSeconds: spreadOf(resumes),
        ...coresBetween(first, last),
        serverMemoryBytes: last.residentBytes,
        bytesPerSession: Math.round((last.residentBytes - idle.residentBytes) / playing.length),
      };
    } finally {
      clearInterval(ticker);
      clearInterval(tracer);
    }
  });
}

type Usage = Awaited<ReturnType<typeof readUsage>>;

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
    load: metric('load'),
  };
}

function coresBetween(first: Usage, last: Usage): Pick<StreamsReport, 'serverCores' | 'generatorCores'> {
  const cores = (key: keyof Usage) => Number(((last[key] - first[key]) / (last.at - first.at)).toFixed(3));
  return { serverCores: cores('serverSeconds'), generatorCores: cores('generatorSeconds') };
}

function spreadOf(values: number[]): Spread | undefined {
  const sorted = Float64Array.from(values).sort();
  const at = (share: number) => Number(sorted[Math.ceil(share * sorted.length) - 1].toFixed(3));
  return sorted.length > 0 ? { p50: at(0.5), p99: at(0.99), max: at(1) } : undefined;
}
