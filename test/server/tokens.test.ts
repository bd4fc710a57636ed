import request from 'supertest';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isStored } from '../support/back-end.js';
import { caller, clip, form } from '../support/jobs.js';
import { startService } from '../support/service.js';

const api_keys = 'ada:first-secret,ada:second-secret';
const issue = async (url, query = '', key = 'first-secret') =>
  (await caller(url, key)(`POST /tokens?${query}`)).body.token;

test('a token opens a stream from the query or the header, and is neither logged nor stored', async () => {
  const { url, open, logs, dataDir } = await startService({ api_keys, log_level: 'debug' });
  const token = await issue(url);
  const { code, messages } = await (await open(`token=${token}`)).end();
  expect(code).toBe(1000);
  expect((await (await open('', { headers: { authorization: `Bearer ${token}` } })).end()).code).toBe(1000);
  expect((await (await open(`token=${token}&latency=x`)).closed).code).toBe(4400);
  for (const wrong of [`${token}x`, 'first-secret', `${token}&token=${token}`]) {
    expect((await (await open(`token=${wrong}`)).closed).code).toBe(4401);
  }
  expect((await caller(url)(`GET /jobs?token=${token}`)).status).toBe(401);
  expect(JSON.stringify([logs, messages])).not.toContain(token);
  expect(await isStored(dataDir, token)).toBe(false);
});

test('a token reaches its own jobs and no others, and its owner reaches all', async () => {
  const { url } = await startService({ api_keys });
  const [owner, first, second] = ['first-secret', await issue(url), await issue(url)].map((key) => caller(url, key));
  const ids = [];
  for (const call of [owner, first, second]) {
    ids.push((await call('POST /jobs?wait=50', clip(2), { 'idempotency-key': 'same' })).body.id);
  }
  expect((await owner('GET /jobs')).body.jobs).toHaveLength(3);
  expect((await first('GET /jobs')).body.jobs.map(({ id }) => id)).toEqual([ids[1]]);
  for (const route of ['GET ', 'GET /result', 'POST /transcript', 'POST /cancel', 'DELETE ']) {
    const statuses = [];
    const body = route.includes('transcript') ? '1\n00:00:00,000 --> 00:00:01,000\nHello\n' : undefined;
    for (const id of ids) statuses.push((await first(route.replace(' ', ` /jobs/${id}`), body)).status);
    expect(statuses).toEqual([404, route === 'DELETE ' ? 204 : 200, 404]);
  }
});

test('every route but those of jobs and sessions refuses a token', async () => {
  const { app, url } = await startService({ api_keys });
  const call = caller(url, await issue(url));
  const paths = Object.entries(app.swagger().paths).filter(
    ([path]) => !/^\/(jobs|sessions|stream|v1|defaults|healthz|readyz)/.test(path),
  );
  expect(paths.map(([path]) => path)).toEqual(expect.arrayContaining(['/tokens', '/webhook-secret', '/metrics']));
  for (const [path, methods] of paths) {
    for (const method of Object.keys(methods)) {
      const { status } = await call(`${method.toUpperCase()} ${path.replace(/\{.*?\}/g, 'x')}`);
      expect([method, path, status]).toEqual([method, path, 403]);
    }
  }
});

test('a token reaches only the group that it was made for', async () => {
  const { url, open } = await startService({ api_keys });
  const [plain, named] = [await issue(url), await issue(url, 'group=team')];
  expect((await (await open(`token=${named}&group=team`)).end()).code).toBe(1000);
  for (const token of [plain, named]) {
    expect(await (await open(`token=${token}&group=board`)).closed).toMatchObject({
      code: 4403,
      last: { code: 'forbidden' },
    });
    expect((await caller(url, token)('POST /jobs', form(['file', clip(1)], ['group', 'board']))).status).toBe(403);
  }
});

test('a token survives a restart, and dies with its time or its key', async () => {
  const before = await startService({ api_keys });
  const [kept, dropped] = [await issue(before.url, 'expires_in=60'), await issue(before.url, '', 'second-secret')];
  await before.app.close();
  const { url } = await startService({ api_keys: 'ada:first-secret', data_dir: before.dataDir });
  expect((await caller(url, kept)('GET /jobs')).status).toBe(200);
  expect((await caller(url, dropped)('GET /jobs')).status).toBe(401);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect((await caller(url, kept)('GET /jobs')).status).toBe(401);
});

test.each([
  [undefined, 201, { expires_in: 900 }],
  ['{"expires_in":5,"group":"team"}', 201, { expires_in: 5, group: 'team' }],
  ['{"expires_in":86401}', 400, { code: 'invalid_option' }],
  ['{"ttl":5}', 400, { detail: 'Unknown option "ttl".' }],
  ['expires_in=5', 400, { code: 'invalid_request' }],
])('the body %j gets %i', async (text, status, body) => {
  const { url } = await startService();
  expect(await caller(url)('POST /tokens', text, { 'content-type': 'application/json' })).toMatchObject({
    status,
    body,
  });
});

test('a listed page passes its preflight and can read refusals; another does neither', async () => {
  const origin = 'https://app.example';
  const { url } = await startService({ api_keys, allowed_origins: origin });
  const asking = { 'access-control-request-method': 'DELETE', 'access-control-request-headers': 'authorization' };
  const preflight = (from) =>
    request(url)
      .options('/jobs/x')
      .set({ origin: from, ...asking });
  expect((await preflight(origin).expect(204)).headers).toMatchObject({
    'access-control-allow-origin': origin,
    'access-control-allow-headers': 'authorization',
    'access-control-allow-methods': expect.stringContaining('DELETE'),
  });
  await request(url).get('/jobs').set({ origin }).expect(401).expect('access-control-allow-origin', origin);
  expect((await preflight('https://other.example').expect(403)).headers).not.toHaveProperty(
    'access-control-allow-origin',
  );
});
