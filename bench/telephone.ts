// Reruns the telephone paper's Figure 5, and measures the method's time and memory: npm run bench:telephone -- CORPUS

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDiarizer } from '../src/diarizers/create.js';
import { diarizeFile } from '../src/diarizers/diarize-file.js';
import { TelephonePaperMethod } from '../src/diarizers/telephone-paper/method.js';
import { withTemporaries } from '../src/kernels/runtime.js';
import { type OptionsInput, resolveOptions, type TelephonePaperOptions } from '../src/protocol/options.js';
import { poolScores, ratesOf, scoreRecording } from '../src/timeline/score.js';
import type { Segment } from '../src/timeline/segment.js';
import { wavFile } from '../test/support/wav.js';
import { diarizeChannels, joined, RATE, readNarrowband } from './calls.js';
import { listRecordings } from './corpus.js';
import { COLLAR, percent } from './measures.js';
import { linePlot } from './plot.js';

const PAPER = { mode: 'telephone', preset: 'paper' } as const;
const ITS_SECONDS = [15, 30, 60, 90, 120, 180];
const SEEDS = [0, 1, 2];
const BLOCK = RATE / 5;

const [corpus, only] = process.argv.slice(2);
const calls: { samples: Float32Array; reference: Segment[] }[] = [];
for (const { path, reference } of await listRecordings(join(corpus, 'dev/calls'))) {
  calls.push({ samples: await readNarrowband(path), reference });
}
if (only !== 'cost') await figure5();
if (only !== 'figure') await cost();

async function figure5(): Promise<void> {
  const der = (options: OptionsInput) => {
    const scores = SEEDS.flatMap((seed) =>
      calls.map(({ samples, reference }) =>
        scoreRecording(reference, diarizeChannels([samples], { ...PAPER, ...options, seed }), { collar: COLLAR }),
      ),
    );
    return percent(ratesOf(poolScores(scores)).der);
  };
  const rows = [...ITS_SECONDS, 'all'].map((its_seconds) => ({
    its_seconds,
    plain: der({ its_seconds }),
    deltas: der({ its_seconds, deltas: true }),
  }));
  console.log(`Figure 5: DER (%), the mean of ${SEEDS.length} seeds`);
  console.table(rows);
  const plot = linePlot({
    xLabel: 'Training set (seconds)',
    yLabel: 'DER on dev/calls (%)',
    xs: ITS_SECONDS,
    lines: [
      { name: 'Without deltas', ys: ITS_SECONDS.map((_, index) => rows[index].plain) },
      { name: 'With deltas', ys: ITS_SECONDS.map((_, index) => rows[index].deltas) },
    ],
    level: { name: 'Whole call, without deltas', y: rows[ITS_SECONDS.length].plain },
  });
  await writeFile(new URL('../docs/telephone-figure-5.svg', import.meta.url), plot);
}

async function cost(): Promise<void> {
  const steps = calls.map(({ samples }) => {
    const diarizer = createDiarizer(PAPER, { sample_rate: RATE });
    const collecting = milliseconds(() => diarizer.push(samples.subarray(0, 120 * RATE)));
    const times: number[] = [];
    while (diarizer.busy) times.push(milliseconds(() => diarizer.step()));
    return { collecting, total: times.reduce((sum, time) => sum + time), longest: Math.max(...times) };
  });

  const halfHour = joined(Array(6).fill(calls[0].samples));
  const method = new TelephonePaperMethod(resolveOptions(PAPER) as TelephonePaperOptions, 2);
  for (let at = 0; at < halfHour.length; at += BLOCK) {
    withTemporaries(() => method.push(halfHour.subarray(at, at + BLOCK)));
    while (method.busy) withTemporaries(() => method.step());
  }
  const backtrack = milliseconds(() => method.unsentLabels());

  const session = createDiarizer(PAPER, { sample_rate: RATE });
  const followTo = (seconds: number) => {
    for (let at = 0; session.duration < seconds; at = (at + BLOCK) % halfHour.length) {
      session.push(halfHour.subarray(at, at + BLOCK));
      while (session.busy) session.step();
    }
    return { segments: session.result().segments.length, bytes: heldBytes() };
  };
  const early = followTo(1800);
  const snapshot = median([0, 1, 2, 3, 4].map(() => milliseconds(() => session.result())));
  const late = followTo(5 * 3600);

  const folder = await mkdtemp(join(tmpdir(), 'whospoke-'));
  await writeFile(join(folder, 'call.wav'), wavFile(halfHour, { rate: RATE }));
  const before = process.cpuUsage();
  const { duration } = await diarizeFile(join(folder, 'call.wav'), PAPER);
  const { user, system } = process.cpuUsage(before);
  await rm(folder, { recursive: true });

  const figures = {
    'features of 120 s, median (ms)': median(steps.map(({ collecting }) => collecting)),
    'stage one on 120 s, median (ms)': median(steps.map(({ total }) => total)),
    'stage one on 120 s, slowest (ms)': Math.max(...steps.map(({ total }) => total)),
    'longest step (ms)': Math.max(...steps.map(({ longest }) => longest)),
    'backtracking after 30 minutes (ms)': backtrack,
    'whole snapshot after 30 minutes (ms)': snapshot,
    '30-minute WAV (times real time per core)': duration / ((user + system) / 1e6),
    'segments added from 30 minutes to 5 hours': late.segments - early.segments,
    'memory added meanwhile (kB)': (late.bytes - early.bytes) / 1000,
  };
  console.table(
    Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toPrecision(4))])),
  );
}

function milliseconds(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

function heldBytes(): number {
  // Array buffers are freed a collection after the arrays that held them.
  for (let pass = 0; pass < 3; pass++) globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
