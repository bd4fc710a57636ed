// Measures batch jobs against a real server process. Needs Linux, and ffmpeg for `timing`.
//   kills [COUNT]                           kill -9 at random moments under upload load
//   timing RECORDING HOURS FORMAT [RATE]    upload to result, and peak memory, for a recording looped to that length
//   url RECORDING HOURS FORMAT [RATE]       the same, where the server downloads it from loopback
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once as onceEvent } from 'node:events';
import { createReadStream, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { diarizeFile } from '../src/diarizers/diarize-file.js';
import type { Job, JobPage } from '../src/protocol/jobs.js';
import { family, megabytes } from './processes.js';
import { startServer } from './server.js';

const SAMPLE = new URL('../samples/conversation.wav', import.meta.url);
const UPLOADERS = 3;
const LONGEST_WAIT_MILLISECONDS = 1000;

async function kills(scratch: string, count: number): Promise<object> {
  const clips = await Promise.all(
    [2, 3, 5, 8].map(async (seconds) => {
      const bytes = Buffer.from(readFileSync(SAMPLE).subarray(0, 44 + 32000 * seconds));
      bytes.writeUInt32LE(bytes.length - 8, 4);
      bytes.writeUInt32LE(bytes.length - 44, 40);
      const path = join(scratch, `${seconds}.wav`);
      writeFileSync(path, bytes);
      return { path, expected: JSON.parse(JSON.stringify(await diarizeFile(path))) };
    }),
  );
  const dataDir = join(scratch, 'data');
  const finishes: string[] = [];
  const start = () =>
    startServer(
      ['--data-dir', dataDir],
      (line) => line.includes('"job finished"') && finishes.push(JSON.parse(line).job),
    );
  let server = await start();
  let [killed, retries] = [0, 0];
  const accepted = new Map<string, unknown>();
  // As a careful client does, each sends a recording again under the same key until it gets its 202.
  const uploaders = Array.from({ length: UPLOADERS }, async () => {
    while (killed < count) {
      const { path, expected } = clips[Math.floor(Math.random() * clips.length)];
      const headers = { 'idempotency-key': randomUUID() };
      for (;;) {
        const job = await upload(`${server.url}/jobs`, path, headers).catch(() => undefined);
        if (job) accepted.set(job.id, expected);
        else retries++;
        await sleep(400 * Math.random());
        if (job) break;
      }
    }
  });
  try {
    let finishedWhileKilling = 0;
    while (killed < count) {
      // Every other time the wait starts once jobs are finishing, so that kills fall in every stage of a job.
      while (killed % 2 === 1 && finishes.length === finishedWhileKilling) await sleep(10);
      await sleep(Math.random() * LONGEST_WAIT_MILLISECONDS);
      await server.stop('SIGKILL');
      finishedWhileKilling = finishes.length;
      killed++;
      server = await start();
    }
    await Promise.all(uploaders);
    const get = async (path: string) => (await fetch(server.url + path)).json();
    let [right, stored] = [0, 0];
    for (const [id, expected] of accepted) {
      if (isDeepStrictEqual((await get(`/jobs/${id}?wait=120`)).result, expected)) right++;
    }
    for (let query: string | null = ''; query !== null; ) {
      const page: JobPage = await get(`/jobs?limit=1000${query}`);
      stored += page.jobs.length;
      query = page.next_cursor && `&cursor=${page.next_cursor}`;
    }
    await server.stop();
    const finishedTwice = finishes.length - new Set(finishes).size;
    const orphans = readdirSync(join(dataDir, 'audio')).length;
    if (right < accepted.size || stored !== accepted.size || finishedTwice + orphans > 0) process.exitCode = 1;
    return { killed, accepted: accepted.size, retries, finishedWhileKilling, stored, right, finishedTwice, orphans };
  } finally {
    await server.stop();
  }
}

async function timing(
  mode: string,
  scratch: string,
  recording: string,
  hours: number,
  format: string,
  rate = '16000',
): Promise<object> {
  const [once, path] = [join(scratch, 'once.wav'), join(scratch, `long.${format}`)];
  const ffmpeg = (...args: string[]) => execFileSync('ffmpeg', ['-v', 'error', ...args]);
  ffmpeg('-i', recording, '-ar', rate, '-ac', '1', once);
  ffmpeg(
    '-stream_loop',
    '-1',
    '-i',
    once,
    '-t',
    String(3600 * hours),
    ...(format === 'wav' ? ['-rf64', 'auto'] : []),
    path,
  );
  const server = await startServer(['--data-dir', join(scratch, 'data'), '--url-allowed-addresses', '127.0.0.1']);
  const files = createServer((_, response) => createReadStream(path).pipe(response)).unref();
  await onceEvent(files.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(files.address() as AddressInfo).port}`;
  const download = async (jobs: string): Promise<Job> =>
    (await fetch(jobs, { method: 'POST', body: JSON.stringify({ url }) })).json();
  const peak = { total: 0, server: 0 };
  const watch = setInterval(() => {
    peak.server = Math.max(peak.server, megabytes(server.pid));
    peak.total = Math.max(
      peak.total,
      family(server.pid).reduce((sum, pid) => sum + megabytes(pid), 0),
    );
  }, 250);
  try {
    const startedAt = performance.now();
    const { result, error } = await (mode === 'timing' ? upload : download)(`${server.url}/jobs?wait=3600`, path);
    if (!result) throw new Error(`The job gave no result. ${error?.message}`);
    return {
      uploadMegabytes: Math.round(statSync(path).size / 1e6),
      audioSeconds: result.duration,
      seconds: Math.round(performance.now() - startedAt) / 1000,
      peakMegabytesOfServer: peak.server,
      peakMegabytesWithJobAndFfmpeg: peak.total,
    };
  } finally {
    clearInterval(watch);
    await server.stop();
  }
}

function upload(url: string, path: string, headers = {}): Promise<Job> {
  return new Promise((resolve, reject) => {
    const file = createReadStream(path);
    const post = request(url, { method: 'POST', headers }, (response) => {
      if (Number(response.statusCode) < 300) resolve(json(response) as Promise<Job>);
      else reject(new Error(`The upload got ${response.resume().statusCode}.`));
    });
    file.pipe(post.on('error', reject).on('close', () => file.destroy()));
  });
}

const [mode, ...args] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'whospoke-'));
try {
  if (mode === 'kills') console.table(await kills(scratch, Number(args[0] ?? 50)));
  else if (['timing', 'url'].includes(mode) && args.length >= 3)
    console.table(await timing(mode, scratch, args[0], Number(args[1]), args[2], args[3]));
  else throw new Error('Give "kills [COUNT]" or "timing|url RECORDING HOURS FORMAT [RATE]".');
} finally {
  rmSync(scratch, { recursive: true });
}
