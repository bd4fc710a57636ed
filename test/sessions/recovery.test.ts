import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { asFlags } from '../../bench/server.js';
import { Timeline } from '../../src/timeline/timeline.js';
import { backEnd, inCluster, isStored, openStore } from '../support/back-end.js';
import { cliPath, listeningUrl } from '../support/cli.js';
import { caller } from '../support/jobs.js';
import { openSocket, samplePcm, startService, startWorker } from '../support/service.js';

const patiently = { timeout: 40_000, interval: 50 };
const timesOf = (segments) => segments.map(({ start, end, speaker }) => [start, end, speaker]);

/** A server in a process of its own, with a call of 30 seconds that has been labelled and stored. */
async function startCall() {
  const hooks = [];
  const receiver = createServer(async (request, response) => response.end(void hooks.push(await json(request))));
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => receiver.close());
  const settings = { ...(await backEnd()), workers: 1, worker_timeout: 1, webhook_allowed_addresses: '127.0.0.1' };
  const child = spawn(process.execPath, [cliPath, 'serve', ...asFlags({ ...settings, port: 0, node_name: 'a' })]);
  onTestFinished(() => child.kill('SIGKILL'));
  const url = await listeningUrl(child);
  const client = await openSocket(
    `${url}/stream?external_id=c&webhook_url=http://127.0.0.1:${receiver.address().port}`,
  );
  const { session: id } = await client.next('ready');
  for (const from of [0, 15]) {
    client.send(samplePcm(from + 15).subarray(32000 * from));
    client.send({ type: 'snapshot' });
    await client.next('result');
    const labelledTo = Math.max(...client.messages.map(({ to = 0 }) => to));
    await vi.waitUntil(() => isStored(settings.data_dir, `"to":${labelledTo},"segments"`), {
      ...patiently,
      interval: 500,
    });
  }
  return { settings, child, client, id, hooks };
}

test('a call whose server is killed comes back as interrupted, with its labels and its webhook', async () => {
  const { settings, child, client, id, hooks } = await startCall();
  child.kill('SIGKILL');
  await once(child, 'exit');
  // In a cluster, a worker is all that need be left.
  await (inCluster ? startWorker : startService)(settings).then(async ({ app }) => {
    await vi.waitUntil(() => hooks.length, patiently);
    await app.close();
  });
  const { url } = await startService(settings);
  const { webhook: _, ...session } = (await caller(url)(`GET /sessions/${id}`)).body;
  expect(hooks[0]).toMatchObject({ type: 'session.failed', data: session });
  expect(session).toMatchObject({
    status: 'failed',
    outcome: 'interrupted',
    received_bytes: 30 * 32000,
    result: { external_id: 'c', warnings: [{ code: 'cut_short' }] },
  });
  const heard = new Timeline();
  for (const { type, from, to, segments } of client.messages)
    if (type === 'segments') heard.replace(from, to, segments);
  expect(timesOf(session.result.segments)).toEqual(timesOf(heard.segments()));
  expect(new Set(session.result.speakers.map(({ id }) => id))).toEqual(
    new Set(heard.segments().map(({ speaker }) => speaker)),
  );
  expect(session.result.duration).toBeGreaterThanOrEqual(29);
});

if (inCluster)
  test('a node that was only stalled takes its call back, and the whole result is sent', async () => {
    const { settings, child, client, id, hooks } = await startCall();
    child.kill('SIGSTOP');
    await startWorker(settings);
    const { sessions } = await openStore(settings.data_dir);
    await vi.waitUntil(async () => (await sessions.find(id))?.info.webhook.status === 'delivered', patiently);
    child.kill('SIGCONT');
    client.send(samplePcm(5));
    await client.end();
    await vi.waitUntil(() => hooks.at(-1).type === 'session.finished', patiently);
    expect(hooks[0].data.outcome).toBe('interrupted');
    expect(hooks.at(-1).data).toMatchObject({ outcome: 'completed', result: { duration: 35 } });
    expect(await sessions.checkpoints(id)).toEqual([]);
  });
