import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { tryJob } from '../../src/jobs/job-worker.js';
import { resolveOptions } from '../../src/protocol/options.js';
import { Resolver } from '../../src/store/resolver.js';
import { TaskRunner } from '../../src/workers/task-runner.js';
import { openStore } from '../support/back-end.js';
import { hangingFfmpeg } from '../support/processes.js';
import { scratchFolder } from '../support/scratch.js';

/** Stores a job, and returns a function that makes one try and gives its error's code or the seconds to pause. */
async function storedJob(audio = 'ID3 and then something for ffmpeg') {
  const store = await openStore();
  const runner = new TaskRunner(1);
  onTestFinished(() => runner.close());
  const id = randomUUID();
  await store.audio.put(id, Readable.from([Buffer.from(audio)]));
  await store.jobs.insert({ id, owner: 'ada', options: resolveOptions({}, { batch: true }) }, 1);
  const context = { log: { error() {} }, store, resolver: new Resolver(store), runner };
  return async () => {
    const outcome = await tryJob(await store.jobs.start(id), new AbortController().signal, context);
    return outcome.error?.code ?? Math.ceil((outcome - Date.now()) / 1000);
  };
}

test('a fault in the file fails a job at once', async () => {
  expect(await (await storedJob('#EXTM3U\n'))()).toBe('invalid_audio');
});

test('a missing ffmpeg is waited for, with growing pauses', async () => {
  const attempt = await storedJob();
  vi.stubEnv('PATH', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect([await attempt(), await attempt(), await attempt(), await attempt()]).toEqual([1, 5, 30, 'ffmpeg_missing']);
});

describe.runIf(process.platform === 'linux')('a signal to the processes of a job', () => {
  test.each([
    ['SIGKILL', ['worker'], [1, 30, 'worker_died']],
    ['SIGTERM', ['ffmpeg', 'worker'], [1, 1, 1, 1]],
  ])('counts against it only if it is not the one that stops a service: %s', async (signal, victims, expected) => {
    const runs = hangingFfmpeg();
    const attempt = await storedJob();
    const outcomes = [];
    for (const _ of expected) {
      const trying = attempt();
      const pids = await runs.next();
      for (const victim of victims) process.kill(pids[victim], signal);
      outcomes.push(await trying);
    }
    expect(outcomes).toEqual(expected);
  });
});
