// Measures a cluster of real processes, with PostgreSQL and SeaweedFS. Needs Linux.
//   faults [JOBS]    2 API nodes and 3 workers; workers are killed at random, and PostgreSQL crashes once
//   scaling [JOBS]   throughput of 1 worker against 2, each pinned to a core of its own
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import pRetry from 'p-retry';
import { S3mini } from 's3mini';
import { diarizeFile } from '../src/diarizers/diarize-file.js';
import type { Job } from '../src/protocol/jobs.js';
import { isAudioId } from '../src/store/audio-store.js';
import { runSql, startPostgres, startS3 } from './cluster-servers.js';
import { asFlags, type Server, startServer } from './server.js';

const SAMPLE = readFileSync(new URL('../samples/conversation.wav', import.meta.url));
const UPLOADERS = 3;
const OUTAGE_MILLISECONDS = 3000;
const JOBS_BETWEEN_KILLS = 10;
const SCALING_SECONDS = 600;
const SCALING_ROUNDS = 3;

const scratch = mkdtempSync(join(tmpdir(), 'whospoke-'));
const nodes = new Set<Server>();
const postgres = await startPostgres();
const s3 = await startS3();
const settings = { ...s3.settings, database_url: postgres.url, data_dir: scratch, workers: 1 };

async function startNode(...[flags, ...rest]: Parameters<typeof startServer>): Promise<Server> {
  const node = await startServer([...asFlags(settings), ...flags], ...rest);
  nodes.add(node);
  return node;
}

/** The sample, cut or looped to that length. */
function recording(seconds: number): Buffer<ArrayBuffer> {
  const bytes = Buffer.concat([SAMPLE.subarray(0, 44), Buffer.alloc(32000 * seconds, SAMPLE.subarray(44))]);
  bytes.writeUInt32LE(bytes.length - 8, 4);
  bytes.writeUInt32LE(bytes.length - 44, 40);
  return bytes;
}

async function call(url: string, request?: RequestInit): Promise<Job> {
  const response = await fetch(url, request);
  if (response.ok) return response.json();
  throw new Error(await response.text());
}

async function faults(count: number): Promise<object> {
  const clips = await pMap([10, 20, 40, 80], async (seconds) => {
    const [body, path] = [recording(seconds), join(scratch, `${seconds}.wav`)];
    writeFileSync(path, body);
    return { body, expected: JSON.parse(JSON.stringify(await diarizeFile(path))) };
  });
  const finishes: string[] = [];
  const takenOver: string[] = [];
  const onLog = (line: string) => {
    if (line.includes('"job finished"')) finishes.push(JSON.parse(line).job);
    if (line.includes('silent node') && line.includes('"queue":"jobs"')) takenOver.push(JSON.parse(line).id);
  };
  // One that starts during the outage is refused, and started again as an orchestrator would.
  const startWorker = () => pRetry(() => startNode([], onLog, { command: 'worker' }), { factor: 1, retries: 30 });
  const [apis, workers] = await Promise.all([
    Promise.all(['api1', 'api2'].map((name) => startNode(['--node-name', name], onLog))),
    Promise.all([startWorker(), startWorker(), startWorker()]),
  ]);
  const pick = <T>(items: T[]) => items[Math.floor(Math.random() * items.length)];
  let [killed, refusedUploads, isOver] = [0, 0, false];
  const startedAt = performance.now();

  async function killWorkers(): Promise<void> {
    while (!isOver) {
      const after = finishes.length + Math.ceil(Math.random() * JOBS_BETWEEN_KILLS);
      while (!isOver && finishes.length < after) await sleep(10);
      await sleep(200 * Math.random());
      if (isOver) return;
      const victim = Math.floor(Math.random() * workers.length);
      await workers[victim].stop('SIGKILL');
      killed++;
      workers[victim] = await startWorker();
    }
  }

  async function crashPostgres(): Promise<void> {
    while (finishes.length < count / 3) await sleep(10);
    await postgres.halt();
    await sleep(OUTAGE_MILLISECONDS);
    await postgres.resume();
  }

  // As a careful client does, each sends a recording again under the same key until it gets its 202.
  async function submit(_: unknown, index: number): Promise<{ id: string; expected: unknown }> {
    // Only a little ahead of the workers, so that the outage meets uploads too.
    while (index > finishes.length + takenOver.length + count / 4) await sleep(10);
    const { body, expected } = pick(clips);
    const request = { method: 'POST', body, headers: { 'idempotency-key': randomUUID() } };
    const retries = { retries: 120, factor: 1, minTimeout: 500, onFailedAttempt: () => void refusedUploads++ };
    return { id: (await pRetry(() => call(`${pick(apis).url}/jobs`, request), retries)).id, expected };
  }

  const troubles = Promise.all([killWorkers(), crashPostgres()]);
  const accepted = await pMap(Array.from({ length: count }), submit, { concurrency: UPLOADERS });
  let right = 0;
  for (const { id, expected } of accepted) {
    const job = await pRetry(() => call(`${pick(apis).url}/jobs/${id}?wait=240`));
    if (job.status === 'succeeded' && isDeepStrictEqual(job.result, expected)) right++;
  }
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  isOver = true;
  await troubles;
  const rows = async (table: string) => (await runSql(postgres.url, `select from ${table}`)).length;
  // A worker that died between a result and the removal of its audio leaves that to the job's next try.
  for (let tries = 0; tries < 60 && (await rows("bullmq.job where queue = 'whospoke-jobs'")) > 0; tries++)
    await sleep(1000);
  const { s3_url: endpoint, s3_access_key_id: accessKeyId, s3_secret_access_key: secretAccessKey } = s3.settings;
  const objects = await new S3mini({ endpoint, accessKeyId, secretAccessKey }).listObjects();
  const audio = objects?.map(({ Key }) => Key).filter(isAudioId) ?? [];
  const audioOfJobs = audio.filter((key) => accepted.some(({ id }) => id === key)).length;
  const [jobs, results] = [await rows('whospoke.jobs'), await rows('whospoke.results')];
  const finishedTwice = finishes.length - new Set(finishes).size;
  if ([right, jobs, results].some((found) => found !== count) || finishedTwice + audioOfJobs > 0) process.exitCode = 1;
  return {
    accepted: accepted.length,
    killed,
    takenOver: takenOver.length,
    refusedUploads,
    right,
    jobs,
    results,
    finishedTwice,
    audioOfJobs,
    audioOfRefusedUploads: audio.length - audioOfJobs,
    seconds,
  };
}

/** Jobs are uploaded beforehand, and timed from the first result to the last, so only the workers' rate counts. */
async function scaling(count: number): Promise<object> {
  const { url } = await startNode([]);
  const body = recording(SCALING_SECONDS);

  async function jobsPerSecond(workerCount: number): Promise<number> {
    const upload = () => call(`${url}/jobs`, { method: 'POST', body });
    const jobs = await pMap(Array.from({ length: count }), upload, { concurrency: 1 });
    const cores = Array.from({ length: workerCount }, (_, core) => core);
    const workers = await Promise.all(cores.map((core) => startNode([], undefined, { command: 'worker', core })));
    const ends = await pMap(
      jobs,
      async ({ id }) => {
        const { status, finished_at = '' } = await call(`${url}/jobs/${id}?wait=240`);
        if (status !== 'succeeded') throw new Error(`A job is ${status}.`);
        return Date.parse(finished_at);
      },
      { concurrency: 1 },
    );
    await Promise.all(workers.map((worker) => worker.stop()));
    // Each worker's first job also pays for its start.
    const timed = ends.sort((a, b) => a - b).slice(workerCount - 1);
    return (1000 * (timed.length - 1)) / (timed[timed.length - 1] - timed[0]);
  }

  const rounds = [];
  for (let round = 0; round < SCALING_ROUNDS; round++) {
    const [one, two] = [await jobsPerSecond(1), await jobsPerSecond(2)];
    const timesRealTime = (rate: number) => Math.round(rate * SCALING_SECONDS);
    rounds.push({
      oneWorker: timesRealTime(one),
      twoWorkers: timesRealTime(two),
      ratio: Number((two / one).toFixed(2)),
    });
  }
  return rounds;
}

const [mode, count] = process.argv.slice(2);
try {
  if (mode === 'faults') console.table(await faults(Number(count ?? 200)));
  else if (mode === 'scaling') console.table(await scaling(Number(count ?? 40)));
  else throw new Error('Give "faults [JOBS]" or "scaling [JOBS]".');
} catch (error) {
  console.error(error);
  process.exitCode = 1;
} finally {
  await Promise.all([...nodes].map((node) => node.stop('SIGKILL')));
  await Promise.all([postgres.close(), s3.close()]);
  rmSync(scratch, { recursive: true });
  // After a failure, the loops that make the faults are still waiting.
  process.exit();
}
