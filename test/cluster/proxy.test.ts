import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePorts, startProgram } from '../../bench/cluster-servers.js';
import { backEnd } from '../support/back-end.js';
import { caller } from '../support/jobs.js';
import { needs } from '../support/needs.js';
import { openSocket, samplePcm, startService } from '../support/service.js';

const CONFIG = fileURLToPath(new URL('../../deploy/haproxy.cfg', import.meta.url));

test.runIf(needs('haproxy'))(
  "the shipped proxy takes each request to its session's node, even a full one",
  async () => {
    const settings = { ...(await backEnd()), max_sessions: 2 };
    const start = (node_name) => startService({ ...settings, node_name }, { withWorker: false });
    const nodes = { api1: await start('api1'), api2: await start('api2') };
    const [port] = await freePorts(1);
    const url = `http://127.0.0.1:${port}`;
    const [API1_ADDRESS, API2_ADDRESS] = Object.values(nodes).map((node) => new URL(node.url).host);
    const env = { ...process.env, PROXY_ADDRESS: `127.0.0.1:${port}`, API1_ADDRESS, API2_ADDRESS };
    const stop = await startProgram(['haproxy', '-f', CONFIG], { env }, () => fetch(`${url}/healthz`));
    onTestFinished(() => stop('SIGKILL'));
    const call = caller(url);
    async function connect(path) {
      const client = await openSocket(url + path);
      onTestFinished(() => client.socket.terminate());
      return client;
    }
    const nodeOf = ({ session }) => session.split('.')[0];

    const calls = [];
    for (let i = 0; i < 2; i++) calls.push(await (await connect('/stream')).next('ready'));
    expect(calls.map(nodeOf).sort()).toEqual(['api1', 'api2']);

    // Once the proxy has seen that api1 is full, new requests go to api2 alone.
    await (await nodes.api1.open()).next('ready');
    const isReady = async () => (await call('GET /readyz')).status === 200;
    await vi.waitUntil(async () => (await Promise.all(Array.from({ length: 8 }, isReady))).every(Boolean), 20_000);

    for (const { session, resume } of calls) {
      for (let i = 0; i < 4; i++) expect((await call(`GET /sessions/${session}`)).body.status).toBe('live');
      const watcher = await connect(`/sessions/${session}/events`);
      async function comeBack() {
        const client = await connect(`/stream?resume=${resume}`);
        expect((await client.next('ready')).session).toBe(session);
        return client;
      }
      for (let i = 0; i < 3; i++) await comeBack();
      const client = await comeBack();
      client.send(samplePcm(3));
      const { last } = await client.end();
      expect([last.duration, (await watcher.closed).last]).toEqual([3, last]);
    }

    await nodes.api1.app.close();
    const { session } = calls.find((ready) => nodeOf(ready) === 'api1');
    await expect
      .poll(async () => (await call(`GET /sessions/${session}`)).body.status, { timeout: 20_000 })
      .toBe('finished');

    // With no node ready, a client still hears why.
    for (let i = 0; i < 2; i++) await (await nodes.api2.open()).next('ready');
    const refusals = () => nodes.api2.metric('http_requests_total{method="GET",route="/readyz",status="503"}');
    const before = await refusals();
    await expect.poll(refusals, { timeout: 20_000 }).toBeGreaterThan(before + 2);
    expect((await (await connect('/stream')).closed).last.code).toBe('server_full');
  },
);
