import { expect, test, vi } from 'vitest';
import { caller } from '../support/jobs.js';
import { startService } from '../support/service.js';

async function startShared(settings = {}) {
  const service = await startService({ api_keys: 'ada:a,bob:b', ...settings });
  const connect = async (key, query = '') => {
    const client = await service.open(query, { headers: { authorization: `Bearer ${key}` } });
    return { ...client, first: await vi.waitUntil(() => client.messages[0], { timeout: 10_000, interval: 2 }) };
  };
  /** Opens sessions until one is refused. */
  const fill = async (key, query = '') => {
    for (let admitted = 0; ; admitted++) {
      const { first } = await connect(key, query);
      if (first.type === 'error') return [admitted, first.code];
    }
  };
  return { ...service, connect, fill };
}

test.each([
  [{ max_sessions: 8 }, 8, 4],
  [{ burst_sessions: 10 }, 10, 3],
])('with %j one owner may fill the server, and another still gets in', async (settings, alone, beside) => {
  const { fill } = await startShared(settings);
  expect(await fill('a')).toEqual([alone, 'server_full']);
  expect(await fill('b')).toEqual([beside, 'server_full']);
  expect(await fill('a')).toEqual([0, 'server_full']);
});

test('a token has a limit of its own, in which each split channel counts', async () => {
  const { url, fill } = await startShared();
  const token = async (query = '') => (await caller(url, 'a')(`POST /tokens${query}`)).body.token;
  expect(await fill(await token(), 'channels=16&split_channels=true')).toEqual([2, 'too_many_sessions']);
  expect(await fill(await token('?max_sessions=3'))).toEqual([3, 'too_many_sessions']);
});

test("one owner's cut connections end their own sessions, and not another's", async () => {
  const { url, connect } = await startShared({ max_sessions: 2 });
  const cut = async (key) => {
    const { socket, first } = await connect(key);
    socket.terminate();
    await vi.waitUntil(async () => (await statusOf(key, first)) === 'disconnected', 10_000);
    return first;
  };
  const statusOf = async (key, { session }) => (await caller(url, key)(`GET /sessions/${session}`)).body.status;
  const [bobs, adas] = [await cut('b'), await cut('a')];
  for (let i = 0; i < 3; i++) await cut('a');
  await expect.poll(() => statusOf('a', adas)).toBe('finished');
  expect((await connect('b', `resume=${bobs.resume}`)).first).toMatchObject({ type: 'ready', session: bobs.session });
});
