import request from 'supertest';
import { expect, test, vi } from 'vitest';
import { resolveSettings } from '../../src/server/settings/settings.js';
import { samplePath, samplePcm, startService } from '../support/service.js';

test.each([
  ['speekers=2', 'speekers'],
  ['sample_rate=4000', 'sample_rate must be a whole number from 8000 to 96000'],
  ['sample_rate=8000&sample_rate=16000', 'sample_rate'],
  ['encoding=mp3', 'encoding must be one of'],
  ['tau=', 'tau'],
  ['constructor=1', 'constructor'],
  ['model=nope', 'nope'],
  [`model=${samplePath}`, 'model'],
])('?%s is refused after the handshake, by name', async (query, cause) => {
  const { messages, code } = await (await (await startService()).open(query)).closed;
  expect(messages).toMatchObject([{ type: 'error', fatal: true, message: expect.stringContaining(cause) }]);
  expect(code).toBe(4400);
});

test.each([
  ['a foreign page', undefined, 'https://other.example', undefined, 4403],
  ['a sandboxed page', undefined, 'null', undefined, 4403],
  ['a page on another local port', undefined, 'http://127.0.0.1:1', undefined, 4403],
  ['a page whose name points at this machine', undefined, 'http://other.example:8080', 'other.example:8080', 4403],
  ['a look-alike of a listed page', 'https://app.example', 'https://app.example.other.example', undefined, 4403],
  ['a listed page', 'https://a.example, HTTPS://App.example:443/', 'https://app.example', undefined, 1000],
  ['any page, given *', '*', 'https://other.example', undefined, 1000],
  ['a library that sends our address', undefined, 'http://127.0.0.1:8080', '127.0.0.1:8080', 1000],
  ['a library that sends our local name', undefined, 'http://whospoke:8080', 'whospoke:8080', 1000],
])('the origin of %s', async (_, allowed_origins, origin, host, closeCode) => {
  const { open } = await startService({ allowed_origins });
  const client = await open('', { origin, headers: host && { host } });
  expect((await client.end()).code).toBe(closeCode);
});

test('an allowed origin without a scheme is refused at start-up', () => {
  expect(() => resolveSettings({ allowed_origins: 'localhost:3000' })).toThrow(/allowed_origins must be origins/);
});

test('closing the app gives every session its final result, and says which were cut short', async () => {
  const { app, open } = await startService();
  const live = await open();
  live.send(samplePcm(5));
  await live.next('segments');
  const ended = await open();
  const [, serverSide] = app.websocketServer.clients;
  const endArrived = new Promise((resolve) => serverSide.on('message', (_, isBinary) => isBinary || resolve()));
  ended.send(samplePcm(5));
  ended.send({ type: 'end' });
  await endArrived;
  await app.close();
  expect(await ended.closed).toMatchObject({ code: 1000, last: { final: true, duration: 5 } });
  expect((await ended.closed).last.ended_by).toBeUndefined();
  expect(await live.closed).toMatchObject({
    code: 1000,
    last: { final: true, duration: 5, ended_by: 'shutting_down' },
  });
});

test('while it waits for a client to close, /readyz says that it is shutting down', async () => {
  const { app, url, open } = await startService();
  const { socket } = await open();
  socket.pause();
  const closed = app.close();
  await vi.waitFor(() =>
    request(url)
      .get('/readyz')
      .expect(503, /shutting_down/),
  );
  socket.resume();
  await closed;
});
