import request from 'supertest';
import { expect, test } from 'vitest';
import { ApiKeys } from '../../src/server/access/api-keys.js';
import { caller, clip } from '../support/jobs.js';
import { startService } from '../support/service.js';

const api_keys = 'ada:first-secret, ada:second-secret,bob:third-secret,bare-secret';
const bearer = (key) => ({ headers: { authorization: `Bearer ${key}` } });

test('every documented route but the health checks needs a key', async () => {
  const { app, url } = await startService({ api_keys });
  const routes = Object.entries(app.swagger().paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{.*?\}/g, 'x')}`),
  );
  expect(routes.length).toBeGreaterThan(15);
  for (const key of [undefined, 'wrong', 'ada:first-secret']) {
    const open = [];
    for (const route of routes) {
      const { status, headers } = await caller(url, key)(route);
      if (status !== 401 || headers.get('www-authenticate') !== 'Bearer') open.push(route);
    }
    expect(open).toEqual(['GET /healthz', 'GET /readyz']);
  }
});

test('/stream takes a key, and says so after the handshake', async () => {
  const { open } = await startService({ api_keys });
  expect(await (await open()).closed).toMatchObject({ code: 4401, last: { code: 'unauthorized' } });
  expect((await (await open('', bearer('bare-secret'))).end()).code).toBe(1000);
});

test("an owner's keys share their jobs, nobody else sees them, and no key is logged", async () => {
  const { url, logs } = await startService({ api_keys, log_level: 'debug' });
  const headers = { 'idempotency-key': 'same' };
  const { id } = (await caller(url, 'first-secret')('POST /jobs?wait=50', clip(2), headers)).body;
  for (const key of ['third-secret', 'bare-secret']) {
    const call = caller(url, key);
    expect((await call('GET /jobs')).body.jobs).toEqual([]);
    for (const route of ['GET ', 'GET /result', 'POST /transcript', 'POST /cancel', 'DELETE ']) {
      expect((await call(route.replace(' ', ` /jobs/${id}`))).status).toBe(404);
    }
    expect((await call('POST /jobs', clip(2), headers)).body.id).not.toBe(id);
  }
  expect((await caller(url, 'second-secret')(`GET /jobs/${id}`)).body.status).toBe('succeeded');
  await caller(url, 'wrong-secret')('GET /jobs?key=first-secret');
  expect(JSON.stringify(logs)).not.toContain('-secret');
});

test('the rate limit is for each owner, over all their keys', async () => {
  const { url, open } = await startService({ api_keys, rate_limit: 2 });
  for (const key of ['first-secret', 'second-secret']) expect((await caller(url, key)('GET /jobs')).status).toBe(200);
  const { status, body, headers } = await caller(url, 'first-secret')('GET /jobs');
  expect([status, body.code]).toEqual([429, 'rate_limited']);
  expect(Number(headers.get('retry-after'))).toBeGreaterThan(0);
  expect((await (await open('', bearer('first-secret'))).closed).code).toBe(4429);
  expect((await caller(url, 'third-secret')('GET /jobs')).status).toBe(200);
});

test.each([
  [{}, { origin: 'https://other.example' }, 403],
  [{}, { host: 'other.example:8080' }, 403],
  [{}, { host: 'localhost:8080', origin: 'http://localhost:8080' }, 200],
  [{}, { host: '[::1]:8080' }, 200],
  [{ allowed_origins: 'https://app.example' }, { host: 'app.example' }, 200],
  [{ api_keys }, { host: 'app.example', origin: 'https://app.example' }, 200],
  [{ api_keys }, { host: 'app.example', origin: 'https://other.example' }, 403],
])('with the settings %j, the headers %j get %i', async (settings, headers, status) => {
  const { url } = await startService(settings);
  await request(url).get('/jobs').set(headers).auth('bare-secret', { type: 'bearer' }).expect(status);
});

test.each(['0.0.0.0', '::', '192.0.2.1', 'localhost.example'])('listening on %s needs keys', async (host) => {
  await expect(startService({ host })).rejects.toThrow(/needs keys/);
});

test.each(['ada:', ':hush', 'a:b:hush', 'hush hush', 'ada:hush,bob:hush', ' , '])(
  'the keys %j are refused unquoted',
  (list) => {
    expect(() => new ApiKeys(list)).toThrow(/^(?!.*hush).*WHOSPOKE_API_KEYS/);
  },
);
