import { expect, test } from 'vitest';
import { Api, connect, Timeline, watch } from '../../src/client/index.js';
import { samplePcm, startService } from '../support/service.js';

const key = 'a-long-enough-key-for-a-test';
const spans = (segments) => segments.map(({ start, end, speaker }) => [start, end, speaker]);

async function follow(messages) {
  const timeline = new Timeline();
  let last = null;
  for await (last of messages) if (last.type === 'segments') timeline.replace(last.from, last.to, last.segments);
  return { segments: spans(timeline.segments()), last };
}

/** A session with labels, and a watcher that has had its first message. */
async function startWatching(settings = {}) {
  const service = await startService({ api_keys: key });
  const { token } = await new Api(service.url, { key }).createToken();
  const stream = await connect(service.url, {}, { token });
  await stream.send(samplePcm(8));
  await stream.snapshot();
  const watcher = watch(service.url, stream.session, { token, ...settings });
  expect((await watcher.next()).value).toMatchObject({ type: 'speaker', id: 's001' });
  return { ...service, stream, watcher };
}

test('one who joins during a session, or after it, ends with its labels', async () => {
  const { url, stream, watcher } = await startWatching();
  await stream.send(samplePcm(16).subarray(samplePcm(8).length));
  const result = await stream.end();
  const expected = { segments: spans(result.segments), last: { type: 'result', final: true, ...result } };
  expect(await follow(watcher)).toEqual(expected);
  expect(await follow(watch(url, stream.session, { key }))).toEqual(expected);
});

test('an abort ends the wait, and not the session', async () => {
  const stop = new AbortController();
  const { stream, watcher } = await startWatching({ signal: stop.signal });
  const following = follow(watcher).catch((error) => error);
  await stream.snapshot();
  stop.abort();
  expect((await following).name).toBe('AbortError');
  expect((await stream.end()).duration).toBe(8);
});

test('a refusal, a cut and a server that is gone each have their code', async () => {
  const { app, url, stream, watcher } = await startWatching();
  await expect(follow(watch(url, stream.session))).rejects.toMatchObject({ code: 'unauthorized' });
  await expect(follow(watch(url, 'nobody', { key }))).rejects.toMatchObject({ code: 'not_found' });
  for (const socket of app.websocketServer.clients) socket.terminate();
  await expect(follow(watcher)).rejects.toMatchObject({ code: 'connection_lost' });
  stream.close();
  await app.close();
  await expect(follow(watch(url, stream.session, { key }))).rejects.toMatchObject({ code: 'connection_failed' });
});
