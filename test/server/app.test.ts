import { readFileSync } from 'node:fs';
import request from 'supertest';
import { expect, test } from 'vitest';
import { samplePcm, startService } from '../support/service.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

test.each(['/healthz', '/readyz'])('%s says ok', async (path) => {
  const { url } = await startService();
  await request(url).get(path).expect(200, { status: 'ok' });
});

test.each([
  ['/nowhere?secret=1', 404, 'not_found'],
  ['/%zz', 400, 'invalid_request'],
  ['/jobs/x/cancel', 405, 'method_not_allowed'],
  ['/stream', 426, 'upgrade_required'],
])('%s is a problem document', async (path, status, code) => {
  const { url } = await startService();
  const { body } = await request(url)
    .get(path)
    .expect(status)
    .expect('content-type', /^application\/problem\+json/);
  expect(body).toEqual({ title: expect.any(String), status, code, detail: expect.not.stringContaining('secret') });
});

test('/metrics counts sessions and audio, under our prefix', async () => {
  const { url, open, run, metric } = await startService();
  await open();
  await run(samplePcm(4));
  await (await open('nope=1')).closed;
  const { text } = await request(url)
    .get('/metrics')
    .expect(200)
    .expect('content-type', /^text\/plain/);
  expect(text.split('\n').filter((line) => !/^(whospoke_|#|$)/.test(line))).toEqual([]);
  expect(await metric('sessions_active')).toBe(1);
  expect(await metric('sessions_closed_total{outcome="completed"}')).toBe(1);
  expect(await metric('sessions_refused_total{code="invalid_option"}')).toBe(1);
  expect(await metric('audio_seconds_total')).toBeCloseTo(4);
  expect(await metric('worker_busy_seconds_total')).toBeGreaterThan(0);
});

test('logs carry the session id', async () => {
  const { run, logs } = await startService();
  const [{ session }] = (await run(samplePcm(1))).messages;
  expect(logs.filter((line) => line.session === session)).toMatchObject([
    { msg: 'session opened' },
    { msg: 'session closed', outcome: 'completed', received_bytes: 32000 },
  ]);
});

test('openapi.yaml is what the schemas give (if not: npm run openapi)', async () => {
  const { url } = await startService();
  const { text } = await request(url).get('/openapi.yaml').buffer().expect(200).expect('content-type', /yaml/);
  expect(read('openapi.yaml')).toBe(text);
});
