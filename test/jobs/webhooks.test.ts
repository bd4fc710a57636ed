import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isAllowedAddress } from '../../src/jobs/webhook-targets.js';
import { openStore } from '../support/back-end.js';
import { caller, clip } from '../support/jobs.js';
import { scratchFolder } from '../support/scratch.js';
import { startService } from '../support/service.js';

const allowed = { webhook_allowed_addresses: '127.0.0.1' };

/** A receiver on loopback that gives the status last passed to `answer`. */
async function receiver(status = 204) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    response.writeHead(status, { location: '/elsewhere' }).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return { received, answer: (next) => (status = next), target: `http://127.0.0.1:${server.address().port}/hook` };
}

async function webhookOf(url, id, until, key?) {
  const read = async () => (await caller(url, key)(`GET /jobs/${id}`)).body.webhook;
  await vi.waitUntil(async () => until(await read()), 30_000);
  return read();
}

test("the finished job is delivered, signed with its owner's secret", async () => {
  const { received, target } = await receiver();
  const { url } = await startService({ ...allowed, api_keys: 'a,b' });
  const { webhook: _, ...job } = (await caller(url, 'a')(`POST /jobs?wait=50&webhook_url=${target}`, clip(3))).body;
  expect(await webhookOf(url, job.id, ({ attempts }) => attempts, 'a')).toEqual({
    url: target,
    status: 'delivered',
    attempts: 1,
  });
  const [{ headers, body }] = received;
  expect(JSON.parse(body)).toEqual({ type: 'job.succeeded', timestamp: job.finished_at, data: job });
  const { secret } = (await caller(url, 'a')('GET /webhook-secret')).body;
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  const key = Buffer.from(secret.replace('whsec_', ''), 'base64');
  expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', key).update(signed).digest('base64')}`);
  expect((await caller(url, 'b')('GET /webhook-secret')).body.secret).not.toBe(secret);
});

test('a redirect is a failure, and the retry survives a restart under the same id', async () => {
  const { received, target, answer } = await receiver(307);
  const first = await startService(allowed);
  const { id } = (await caller(first.url)(`POST /jobs?webhook_url=${target}`, 'not audio')).body;
  expect(await webhookOf(first.url, id, ({ attempts }) => attempts)).toMatchObject({
    status: 'pending',
    last_error: 'The receiver answered 307.',
  });
  await first.app.close();
  const failures = received.length;
  answer(200);
  const { url } = await startService({ ...allowed, data_dir: first.dataDir });
  await webhookOf(url, id, ({ status }) => status === 'delivered');
  expect(received.map(({ headers, body }) => [headers['webhook-id'], JSON.parse(body).type])).toEqual(
    Array(failures + 1).fill([id, 'job.failed']),
  );
});

test("one owner's hanging receivers do not hold up another's", async () => {
  let givenUp = 0;
  const silent = createServer((request) => request.socket.on('close', () => givenUp++)).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close().closeAllConnections());
  await once(silent, 'listening');
  const { target, received } = await receiver();
  const dataDir = scratchFolder();
  const store = await openStore(dataDir);
  const finished = { status: 'canceled', progress: 0, crashes: 0, created_at: 1, options_json: '{}' };
  const due = (owner, webhook_url, webhook_due_at) => {
    const webhook = { webhook_url, webhook_due_at, webhook_status: 'pending', webhook_attempts: 0 };
    return { id: randomUUID(), owner, ...finished, ...webhook };
  };
  const hanging = Array.from({ length: 70 }, () => due('ada', `http://127.0.0.1:${silent.address().port}`, 1));
  await store.db
    .insertInto('jobs')
    .values([...hanging, due('bob', target, 2)])
    .execute();
  await store.close();
  const { url } = await startService({ ...allowed, data_dir: dataDir, api_keys: 'ada:a,bob:b' });
  await vi.waitUntil(() => received.length, 30_000);
  expect(givenUp).toBe(0);
  silent.removeAllListeners('request').on('request', (_, response) => response.end());
  silent.closeAllConnections();
  const statuses = async () =>
    (await caller(url, 'a')('GET /jobs?limit=70')).body.jobs.map(({ webhook }) => webhook.status);
  await expect.poll(statuses, { timeout: 30_000, interval: 250 }).toEqual(Array(70).fill('delivered'));
});

test('a job and a session outlive their retention until their webhooks are delivered', async () => {
  const { target, answer, received } = await receiver(503);
  const { url, open } = await startService({ ...allowed, job_retention: 0.1, session_retention: 0.1 });
  const call = caller(url);
  await call(`POST /jobs?webhook_url=${target}`, clip(1));
  await (await open(`webhook_url=${target}`)).end();
  // The second tries come a second after the end.
  await vi.waitUntil(() => received.length >= 4, 30_000);
  answer(204);
  const kept = async () => [...(await call('GET /jobs')).body.jobs, ...(await call('GET /sessions')).body.sessions];
  await expect.poll(kept, { timeout: 45_000 }).toEqual([]);
  const types = new Set(received.slice(2).map(({ body }) => JSON.parse(body).type));
  expect(types).toEqual(new Set(['job.succeeded', 'session.finished']));
});

test('410 ends the retries', async () => {
  const { target } = await receiver(410);
  const { url } = await startService(allowed);
  const { id } = (await caller(url)(`POST /jobs?webhook_url=${target}`, clip(1))).body;
  expect(await webhookOf(url, id, ({ attempts }) => attempts)).toMatchObject({ status: 'failed' });
});

test('loopback is refused at upload and at delivery, unless it is allowed', async () => {
  const { received, target } = await receiver(500);
  const first = await startService(allowed);
  const { id } = (await caller(first.url)(`POST /jobs?webhook_url=${target}`, clip(1))).body;
  await webhookOf(first.url, id, ({ attempts }) => attempts);
  await first.app.close();
  const before = received.length;
  const { url } = await startService({ data_dir: first.dataDir });
  await webhookOf(url, id, ({ last_error }) => /private IP address/.test(last_error));
  for (const host of ['127.0.0.1', 'localhost', '0x7f.1']) {
    const { status, body } = await caller(url)(`POST /jobs?webhook_url=${target.replace('127.0.0.1', host)}`, clip(1));
    expect([status, body.detail]).toEqual([400, expect.stringContaining('private address')]);
  }
  expect(received).toHaveLength(before);
});

test('the check of an address knows the private ranges', () => {
  const closed =
    '0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.168.0.1 :: ::1 ::ffff:10.1.2.3 fd00::1 fe80::1';
  expect(closed.split(' ').filter((address) => isAllowedAddress(address, []))).toEqual([]);
  expect(closed.split(' ').filter((address) => isAllowedAddress(address, ['10.0.0.0/8']))).toEqual(['10.1.2.3']);
  expect(['172.32.0.1', '2600::1'].map((address) => isAllowedAddress(address, []))).toEqual([true, true]);
});
