import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../../bench/cluster-servers.js';
import { asFlags } from '../../bench/server.js';
import { s3Fetch } from '../../src/store/s3-fetch.js';
import { audioFiles, backEnd, openStore } from '../support/back-end.js';
import { cliPath } from '../support/cli.js';
import { caller, clip } from '../support/jobs.js';
import { openSocket, samplePcm, startService, startWorker } from '../support/service.js';

const patiently = { timeout: 30_000 };

/** Passes requests on to the bucket, but for those to which `intercept` gives a status and a body, or `'silence'`. */
async function gatewayTo(bucketUrl, intercept) {
  const bucket = new URL(bucketUrl);
  const gateway = createServer((incoming, outgoing) => {
    const verdict = intercept(incoming);
    if (verdict === 'silence') return;
    if (verdict) return incoming.resume().on('end', () => outgoing.writeHead(verdict[0]).end(verdict[1]));
    const { method, url: path, headers } = incoming;
    incoming.pipe(
      request(bucket.origin, { method, path, headers }, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).listen(0, '127.0.0.1');
  onTestFinished(() => gateway.close().closeAllConnections());
  await once(gateway, 'listening');
  return `http://127.0.0.1:${gateway.address().port}${bucket.pathname}`;
}

test('without PostgreSQL a node says so and goes on streaming, and afterwards nothing is missing', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const settings = { ...(await backEnd()), database_url: postgres.url, log_level: 'debug' };
  const { app, url, open, run, metric, logs } = await startService(settings, { withWorker: false });
  const call = caller(url);
  const { token } = (await call('POST /tokens')).body;
  const job = (await call('POST /jobs', clip(2))).body;
  const waiting = call(`GET /jobs/${job.id}?wait=50`);
  const before = await open(`token=${token}`);
  const { resume, session } = await before.next('ready');
  expect((await call('GET /readyz')).status).toBe(200);

  await postgres.halt();
  expect((await call('GET /readyz')).body).toMatchObject({ status: 503, code: 'store_unavailable' });
  expect([(await call('GET /healthz')).status, await metric('sessions_active'), await metric('store_up')]).toEqual([
    200, 1, 0,
  ]);
  const refused = await call('POST /jobs', clip(2));
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '5']);
  expect(await audioFiles(settings.data_dir)).toEqual([job.id]);
  expect(await (await open(`token=${token}`)).closed).toMatchObject({
    code: 1013,
    last: { code: 'store_unavailable' },
  });
  const twilio = await openSocket(`${url}/stream/twilio`);
  twilio.send({ event: 'start', start: { tracks: ['inbound'], customParameters: { token } } });
  expect(await twilio.closed).toMatchObject({ code: 1013, messages: [] });
  expect(await metric('sessions_refused_total{code="store_unavailable"}')).toBe(2);
  expect((await run(samplePcm(2))).last).toMatchObject({ type: 'result', duration: 2 });
  const resumed = await open(`resume=${resume}&token=${token}`);
  resumed.send(samplePcm(3));
  expect((await resumed.end()).last).toMatchObject({ type: 'result', duration: 3 });

  await postgres.resume();
  const worker = await startWorker(settings, logs);
  expect((await waiting).body.status).toBe('succeeded');
  const other = caller((await startService(settings, { withWorker: false })).url);
  await expect.poll(async () => (await other(`GET /sessions/${session}`)).body.result?.duration, patiently).toBe(3);

  await postgres.halt();
  expect((await caller(worker.url)('GET /readyz')).status).toBe(503);
  await postgres.resume();
  await expect.poll(async () => (await call('POST /jobs?wait=20', clip(1))).body.status, patiently).toBe('succeeded');

  await postgres.halt();
  await Promise.all([app.close(), worker.app.close()]);
  expect(JSON.stringify(logs)).not.toContain(new URL(postgres.url).password);
});

test("S3's passing faults are ridden out, and an upload that it did not keep is not accepted", async () => {
  const settings = await backEnd();
  let intercept = () => undefined;
  const s3_url = await gatewayTo(settings.s3_url, (incoming) => intercept(incoming));
  const call = caller((await startService({ ...settings, s3_url })).url);

  let requests = 0;
  intercept = () => (requests++ % 2 ? undefined : [503, '<Error><Code>SlowDown</Code></Error>']);
  expect((await call('POST /jobs?wait=50', clip(20, 10))).body.result.duration).toBe(200);
  const failsToComplete = ({ method, url }) => method === 'POST' && url.includes('uploadId');
  intercept = (incoming) =>
    failsToComplete(incoming) ? [200, '<Error><Code>InternalError</Code></Error>'] : undefined;
  expect((await call('POST /jobs', clip(20, 10))).body).toMatchObject({ status: 503, code: 'store_unavailable' });
  expect((await call('GET /jobs')).body.jobs).toHaveLength(1);
  await expect.poll(() => audioFiles(settings.data_dir), patiently).toEqual([]);
});

test('without its bucket a node refuses uploads, but stays ready and goes on streaming', async () => {
  const settings = await backEnd();
  let answer: unknown;
  const s3_url = await gatewayTo(settings.s3_url, () => answer);
  const { url, run } = await startService({ ...settings, s3_url }, { withWorker: false });
  const call = caller(url);
  answer = [403, '<Error><Code>AccessDenied</Code></Error>'];
  expect((await call('POST /jobs', clip(2))).body).toMatchObject({ status: 503, code: 'store_unavailable' });
  expect((await call('GET /readyz')).status).toBe(200);
  expect((await run(samplePcm(2))).last).toMatchObject({ type: 'result', duration: 2 });
});

test('audio is missing only if the right bucket says so', async () => {
  const settings = await backEnd();
  let answer: unknown;
  const s3_url = await gatewayTo(settings.s3_url, () => answer);
  const { audio } = await openStore(settings.data_dir, { s3_url });
  const id = randomUUID();
  await audio.put(id, Readable.from([Buffer.from('x')]));
  for (const body of [
    '404 page not found',
    ...['Bucket', 'Key'].map((what) => `<Error><Code>NoSuch${what}</Code></Error>`),
  ]) {
    answer = [404, body];
    await expect(audio.withFile(id, readFile)).rejects.toMatchObject({ name: 'StoreUnavailable' });
  }
  answer = undefined;
  expect(String(await audio.withFile(id, readFile))).toBe('x');
  await expect(audio.withFile(randomUUID(), readFile)).rejects.toMatchObject({ code: 'not_found' });
});

test('a sweep without the permissions for parts still ends well, and lists only the receipts', async () => {
  const settings = await backEnd();
  const listed = [];
  const s3_url = await gatewayTo(settings.s3_url, ({ url }) => {
    if (url.includes('list-type')) listed.push(url);
    return url.includes('uploads') ? [403, '<Error><Code>AccessDenied</Code></Error>'] : undefined;
  });
  const store = await openStore(settings.data_dir, { s3_url });
  await store.audio.put(randomUUID(), Readable.from([Buffer.from('x')]));
  await store.sweepAudio(Infinity);
  expect([listed, await audioFiles(settings.data_dir)]).toEqual([[expect.stringContaining('whospoke-receipts')], []]);
});

test('a request that meets silence is sent again, and an answer that stands still is given up', async () => {
  let requests = 0;
  const server = createServer((_, outgoing) => requests++ > 0 && outgoing.write('half')).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const response = await s3Fetch(1)(`http://127.0.0.1:${server.address().port}`);
  await expect(response.text()).rejects.toThrow('It was silent for 1 s.');
});

test('a worker stops on SIGTERM though the bucket has gone silent, and another runs its job', async () => {
  const settings = { ...(await backEnd()), worker_timeout: 2 };
  const call = caller((await startService(settings, { withWorker: false })).url);
  const { id } = (await call('POST /jobs', clip(2))).body;
  const s3_url = await gatewayTo(settings.s3_url, ({ url }) => {
    if (!url.includes(id)) return undefined;
    worker.kill('SIGTERM');
    return 'silence';
  });
  const worker = spawn(process.execPath, [cliPath, 'worker', ...asFlags({ ...settings, s3_url, port: 0 })]);
  onTestFinished(() => worker.kill('SIGKILL'));
  await expect.poll(() => worker.exitCode, patiently).toBe(1);
  await startWorker(settings);
  expect((await call(`GET /jobs/${id}?wait=20`)).body.status).toBe('succeeded');
});
