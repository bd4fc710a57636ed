import { getPriority } from 'node:os';
import { describe, expect, onTestFinished, test } from 'vitest';
import { asFlags, startServer } from '../../bench/server.js';
import { audioFiles, backEnd, inCluster } from '../support/back-end.js';
import { caller, clip } from '../support/jobs.js';
import { ended, hangingFfmpeg } from '../support/processes.js';
import { startService } from '../support/service.js';

const COMPRESSED = 'ID3 and then something for ffmpeg';

describe.runIf(process.platform === 'linux')('a running job', () => {
  test.each([
    ['canceled', (id) => `POST /jobs/${id}/cancel`, 'canceled'],
    ['erased', (id) => `DELETE /jobs/${id}`, 404],
  ])('that is %s loses its ffmpeg and its audio, and the next job runs', async (_, route, status) => {
    const runs = hangingFfmpeg();
    const { url, dataDir } = await startService();
    const call = caller(url);
    const { id } = (await call('POST /jobs', COMPRESSED)).body;
    const { ffmpeg, worker } = await runs.next();
    expect([getPriority(ffmpeg), getPriority(worker)]).toEqual([getPriority(), getPriority()]);
    expect((await call(`GET /jobs/${id}`)).body.status).toBe('running');
    const next = await call('POST /jobs?wait=0.05', clip(2));
    expect([next.status, next.body.status]).toEqual([202, 'queued']);
    const waiting = call(`GET /jobs/${id}?wait=600`);
    await call(route(id));
    expect((await waiting).body.status).toBe(status);
    expect(await audioFiles(dataDir)).not.toContain(id);
    await ended(ffmpeg, worker);
    expect((await call(`GET /jobs/${next.body.id}?wait=50`)).body.status).toBe('succeeded');
  });

  test.each([
    ['ffmpeg', 'decoder_failed'],
    ['worker', 'worker_died'],
  ])('whose %s is killed keeps its audio, lets the next job run, and is tried again', async (victim, code) => {
    const runs = hangingFfmpeg();
    const { url, dataDir } = await startService();
    const call = caller(url);
    const [bad, good] = [await call('POST /jobs', COMPRESSED), await call('POST /jobs', clip(2))];
    process.kill((await runs.next())[victim], 'SIGKILL');
    expect((await call(`GET /jobs/${good.body.id}?wait=50`)).body.status).toBe('succeeded');
    expect((await call(`GET /jobs/${bad.body.id}`)).body).toMatchObject({ last_error: { code } });
    await runs.next();
    expect(await audioFiles(dataDir)).toEqual([bad.body.id]);
  });

  test("of one owner holds up neither another's jobs nor their enrolments", async () => {
    const runs = hangingFfmpeg();
    const { url } = await startService({ api_keys: 'a,b' });
    const [a, b] = [caller(url, 'a'), caller(url, 'b')];
    const held = [await a('POST /jobs', COMPRESSED), await a('POST /jobs', COMPRESSED)];
    a('PUT /groups/team/speakers/Ada', COMPRESSED).catch(() => {});
    for (const _ of ['job', 'enrolment']) await runs.next();
    for (const _ of [1, 2]) expect((await b('POST /jobs?wait=25', clip(2))).body.status).toBe('succeeded');
    expect((await b('PUT /groups/team/speakers/Bo', clip(40))).status).toBe(201);
    const statuses = await Promise.all(held.map(async ({ body }) => (await a(`GET /jobs/${body.id}`)).body.status));
    expect(statuses).toEqual(['running', 'queued']);
  });

  test('ends with the server, however often and however that ends, and runs again after it', async () => {
    const runs = hangingFfmpeg();
    const settings = { ...(await backEnd()), workers: 1, worker_timeout: 1 };
    const api = inCluster && (await startService(settings, { withWorker: false }));
    const start = async () => {
      const server = await startServer(asFlags(settings), undefined, { command: inCluster ? 'worker' : 'serve' });
      onTestFinished(() => server.stop('SIGKILL'));
      return { ...server, url: api ? api.url : server.url };
    };
    let server = await start();
    const [held, queued] = [
      await caller(server.url)('POST /jobs', COMPRESSED),
      await caller(server.url)('POST /jobs', clip(2)),
    ];
    for (const signal of ['SIGKILL', 'SIGTERM', 'SIGKILL', 'SIGKILL']) {
      const { ffmpeg, worker } = await runs.next();
      await server.stop(signal);
      await ended(ffmpeg, worker);
      server = await start();
    }
    const call = caller(server.url);
    expect((await call(`POST /jobs/${held.body.id}/cancel`)).body.status).toBe('canceled');
    expect((await call(`GET /jobs/${queued.body.id}?wait=50`)).body.result.duration).toBe(2);
  });
});

test('a long job shows its progress', async () => {
  const call = caller((await startService()).url);
  const { id } = (await call('POST /jobs', clip(20, 80))).body;
  let job = { progress: 0 };
  while (job.progress === 0) job = (await call(`GET /jobs/${id}?wait=0.1`)).body;
  expect(job).toMatchObject({ status: 'running', progress: expect.toSatisfy((share) => share < 1) });
});
