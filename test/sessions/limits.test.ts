import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BYTES_PER_SECOND, samplePcm, startService } from '../support/service.js';

const patiently = { timeout: 200_000, interval: 100 };

test('a 10 s message of 96 kHz stereo float fits', async () => {
  const client = await (await startService()).open('sample_rate=96000&channels=2&encoding=pcm_f32le');
  client.send(new Float32Array(10 * 96000 * 2));
  expect((await client.end()).last).toMatchObject({ final: true, duration: 10 });
});

test('a fast sender is read no further ahead than its work, and loses nothing', async () => {
  const { app, open } = await startService();
  const [[serverSide], client] = await Promise.all([once(app.server, 'connection'), open()]);
  const pcm = samplePcm(40);
  let longestLeadSeconds = 0;
  app.websocketServer.clients.forEach((socket) => {
    const send = socket.send.bind(socket);
    socket.send = (text, done) => {
      const { to } = JSON.parse(text);
      if (to) longestLeadSeconds = Math.max(longestLeadSeconds, serverSide.bytesRead / BYTES_PER_SECOND - to);
      send(text, done);
    };
  });
  for (let second = 0; second < 600; second++) {
    client.send(pcm.subarray((second % 40) * BYTES_PER_SECOND).subarray(0, BYTES_PER_SECOND));
  }
  expect((await client.end()).last).toMatchObject({ final: true, duration: 600 });
  expect(longestLeadSeconds).toBeGreaterThan(0);
  expect(longestLeadSeconds).toBeLessThan(30);
});

/** Asks for about 25 MB of replies, more than the server and the kernel will hold, and reads none. */
async function stopReading(service) {
  const client = await service.open(`external_id=${'é'.repeat(256)}`);
  client.socket.pause();
  // Until there is audio, each snapshot costs a new diarizer.
  client.send(samplePcm(0.1));
  for (let i = 0; i < 20_000; i++) client.send({ type: 'snapshot' });
  const [serverSide] = service.app.websocketServer.clients;
  return { client, serverSide };
}

test('a client that stops reading is slowed, and gets everything once it reads', async () => {
  const { client, serverSide } = await stopReading(await startService());
  await vi.waitUntil(() => serverSide.bufferedAmount > 4 * 2 ** 20, patiently);
  client.socket.resume();
  const { messages, code } = await client.end();
  expect(messages.filter(({ type }) => type === 'result')).toHaveLength(20_001);
  expect(code).toBe(1000);
});

test('a client that never reads costs bounded memory and is closed with the reason', async () => {
  const service = await startService({ idle_timeout: 1 });
  const { client, serverSide } = await stopReading(service);
  await vi.waitUntil(() => service.metric('sessions_closed_total{outcome="slow_reader"}'), patiently);
  expect(serverSide.bufferedAmount).toBeLessThan(4.1 * 2 ** 20);
  client.socket.resume();
  expect(await client.closed).toMatchObject({ code: 4429, last: { code: 'slow_reader' } });
});

test('an idle session gets its labels so far and is closed', async () => {
  const client = await (await startService({ idle_timeout: 0.5 })).open();
  client.send(samplePcm(5));
  const { messages, code } = await client.closed;
  expect(messages.slice(-2)).toMatchObject([
    { type: 'result', final: false, duration: 5 },
    { code: 'idle_timeout', fatal: true, message: expect.stringContaining('keepalive') },
  ]);
  expect(code).toBe(4408);
});

test('keepalives hold a session open while a silent one that opened later times out', async () => {
  const { open } = await startService({ idle_timeout: 1 });
  const kept = await open();
  const heartbeat = setInterval(() => kept.send({ type: 'keepalive' }), 20);
  onTestFinished(() => clearInterval(heartbeat));
  expect((await (await open()).closed).code).toBe(4408);
  expect((await kept.end()).code).toBe(1000);
});

test('a burst is refused past the room assumed for it, with a hint of when to retry', async () => {
  const { app, open } = await startService({ burst_sessions: 5 });
  const clients = await Promise.all(Array.from({ length: 12 }, () => open()));
  await vi.waitUntil(() => clients.every(({ messages }) => messages.length > 0));
  const refusals = clients.map(({ messages }) => messages[0]).filter(({ type }) => type === 'error');
  expect(refusals.map(({ code }) => code)).toEqual(Array(7).fill('server_full'));
  for (const { retry_after } of refusals) expect(retry_after).toBeGreaterThan(0);
  expect(await app.inject('/readyz')).toMatchObject({
    statusCode: 503,
    headers: { 'retry-after': expect.any(String) },
  });
});

test('a full server refuses with a reason, until a client leaves', async () => {
  const { app, open, run, metric } = await startService({ max_sessions: 1, resume_window: 0 });
  const first = await open();
  expect(await (await open()).closed).toMatchObject({ code: 1013, messages: [{ code: 'server_full' }] });
  expect((await app.inject('/readyz')).json()).toMatchObject({ status: 503, code: 'server_full' });
  first.socket.terminate();
  await vi.waitUntil(() => metric('sessions_closed_total{outcome="disconnected"}'), patiently);
  expect((await run(samplePcm(1))).code).toBe(1000);
});
