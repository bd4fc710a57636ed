import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import request from 'supertest';
import { expect, onTestFinished, test } from 'vitest';
import { exportFormats, exportResult } from '../../src/timeline/export.js';
import { Timeline } from '../../src/timeline/timeline.js';
import { spans } from '../support/segments.js';
import { openSocket, samplePcm, startService } from '../support/service.js';

const resultIn = ({ type, final, ...result }) => result;

/** A session with 10 seconds of audio behind it. */
async function startCall({ open }, query = '', socketOptions = {}) {
  const client = await open(query, socketOptions);
  const { session } = await client.next('ready');
  client.send(samplePcm(10));
  client.send({ type: 'snapshot' });
  return { client, path: `/sessions/${session}`, id: session, soFar: resultIn(await client.next('result')) };
}

test('a live session gives its labels so far in every format, and labels a transcript', async () => {
  const service = await startService();
  const { path, soFar } = await startCall(service, 'external_id=call-7');
  const { body } = await request(service.url).get(path).expect(200);
  expect(body).toMatchObject({ status: 'live', external_id: 'call-7', received_bytes: 320_000, result: soFar });
  for (const format of exportFormats) {
    const response = await service.app.inject(`${path}/result?format=${format}`);
    if (format === 'json') expect(response.json()).toEqual(soFar);
    else expect(response.body).toBe(exportResult(soFar, format, 'call-7'));
  }
  const labelled = await request(service.url)
    .post(`${path}/transcript`)
    .attach('file', Buffer.from('1\n00:00:01,000 --> 00:00:02,000\nHello\n'), 'a.srt')
    .expect(200);
  expect(labelled.text ?? String(labelled.body)).toContain('s001');
});

test('a finished session is found by an external id that holds U+0000', async () => {
  const first = await startService();
  await first.run(samplePcm(1), { query: 'external_id=a%00b' });
  await first.app.close();
  const { app } = await startService({ data_dir: first.dataDir });
  const found = async (id) => (await app.inject(`/sessions?external_id=${id}`)).json().sessions;
  expect([await found('a%00b'), await found('a')]).toMatchObject([[{ external_id: 'a\0b' }], []]);
});

test('a result outlives the server, until it expires', async () => {
  const first = await startService();
  const { client, path } = await startCall(first);
  const { last } = await client.end();
  await first.app.close();
  const second = await startService({ data_dir: first.dataDir, session_retention: 0.2 });
  await request(second.url).get(`${path}/result`).expect(200, resultIn(last));
  const brief = await startCall(second);
  await brief.client.end();
  await expect.poll(async () => (await second.app.inject(brief.path)).statusCode, { timeout: 20_000 }).toBe(404);
});

test('the list pages through live and finished sessions, and filters them', async () => {
  const { app, open } = await startService();
  const ids = [];
  for (let i = 0; i < 5; i++) {
    const client = await open(`external_id=${i % 2}`);
    ids.push((await client.next('ready')).session);
    if (i < 3) await client.end();
  }
  const list = async (query) => (await app.inject(`/sessions?${query}`)).json();
  const idsOf = (...pages) => pages.flatMap(({ sessions }) => sessions.map(({ id }) => id)).sort();
  const first = await list('limit=3');
  const second = await list(`limit=3&cursor=${first.next_cursor}`);
  expect([idsOf(first, second), second.next_cursor]).toEqual([ids.toSorted(), null]);
  expect(idsOf(await list('external_id=1'))).toEqual([ids[1], ids[3]].sort());
  expect(idsOf(await list('status=live'))).toEqual(ids.slice(3).sort());
});

test('a watcher gets the timeline so far and all that follows, also after the end', async () => {
  const service = await startService();
  const { client, path } = await startCall(service);
  const early = await openSocket(`${service.url}${path}/events`);
  expect(await early.next('segments')).toMatchObject({ from: 0 });
  client.send(samplePcm(5));
  const { last } = await client.end();
  for (const watcher of [early, await openSocket(`${service.url}${path}/events`)]) {
    const { messages, code } = await watcher.closed;
    const timeline = new Timeline();
    for (const { type, from, to, segments } of messages) if (type === 'segments') timeline.replace(from, to, segments);
    expect([spans(timeline.segments()), messages.at(-1), code]).toEqual([spans(last.segments), last, 1000]);
    expect(messages.filter(({ type }) => type === 'ready')).toEqual([]);
  }
});

test.each(['live', 'finished'])('deleting a %s session leaves nothing', async (status) => {
  const service = await startService();
  const { client, path } = await startCall(service);
  if (status === 'finished') await client.end();
  await request(service.url).delete(path).expect(204);
  expect((await client.closed).code).toBe(status === 'live' ? 4410 : 1000);
  await request(service.url).get(path).expect(404);
  expect((await (await service.open(`resume=${client.messages[0].resume}`)).closed).code).toBe(4404);
});

test("to another owner, or another of the owner's tokens, a session does not exist", async () => {
  const [mine, theirs] = ['key-of-the-first-owner', 'key-of-the-second-owner'];
  const service = await startService({ api_keys: `a:${mine},b:${theirs}` });
  const call = (method, path, key) => request(service.url)[method](path).auth(key, { type: 'bearer' });
  const newToken = async () => (await call('post', '/tokens', mine)).body.token;
  const [token, otherToken] = [await newToken(), await newToken()];
  const { client, path } = await startCall(service, `token=${token}`);
  for (const next of [() => client.end(), () => {}]) {
    for (const key of [mine, token]) expect((await call('get', '/sessions', key)).body.sessions).toHaveLength(1);
    for (const key of [mine, token]) await call('get', `${path}/result`, key).expect(200);
    for (const key of [theirs, otherToken]) {
      expect((await call('get', '/sessions', key)).body.sessions).toEqual([]);
      await call('get', path, key).expect(404);
      await call('get', `${path}/result`, key).expect(404);
      await call('delete', path, key).expect(404);
      const watcher = await openSocket(`${service.url}${path}/events`, { headers: { authorization: `Bearer ${key}` } });
      expect((await watcher.closed).code).toBe(4404);
    }
    await next();
  }
});

test.each([
  ['ends', ({ client }) => client.end(), 'completed', 'finished'],
  ['is cut short by a shutdown', (_, { app }) => app.close(), 'shutting_down', 'failed'],
])('a session that %s goes to its webhook', async (_, finish, outcome, status) => {
  const receiver = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => receiver.close());
  await once(receiver, 'listening');
  const delivered = once(receiver, 'request').then(([incoming, answer]) => text(incoming).finally(() => answer.end()));
  const service = await startService({ webhook_allowed_addresses: '127.0.0.1' });
  const call = await startCall(service, `webhook_url=http://127.0.0.1:${receiver.address().port}/`);
  await finish(call, service);
  const data = { id: call.id, status, outcome, result: resultIn((await call.client.closed).last) };
  delete data.result.ended_by;
  expect(JSON.parse(await delivered)).toMatchObject({ type: `session.${status}`, data });
});

test('a webhook to a private address that is not listed is refused', async () => {
  const { url, open } = await startService();
  expect((await (await open(`webhook_url=${url}`)).closed).last).toMatchObject({ code: 'invalid_option' });
});
