import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { serverMessageSchema } from '../../src/protocol/messages.js';
import { buildApp } from '../../src/server/app.js';
import { resolveSettings } from '../../src/server/settings/settings.js';
import { buildWorkerApp } from '../../src/server/worker-app.js';
import { backEnd, inCluster } from './back-end.js';
import { scratchFolder } from './scratch.js';

export const samplePath = fileURLToPath(new URL('../../samples/conversation.wav', import.meta.url));
export const sampleWav = readFileSync(samplePath);
export const BYTES_PER_SECOND = 32000;

/** The sample's first seconds as raw 16 kHz `pcm_s16le`. */
export function samplePcm(seconds = Infinity) {
  return sampleWav.subarray(sampleWav.indexOf('data') + 8).subarray(0, seconds * BYTES_PER_SECOND);
}

/** A cluster's worker, closed when the running test ends. `settings` name its data folder. */
export async function startWorker(settings, logs = []) {
  const all = resolveSettings({ workers: 1, ...(await backEnd(settings.data_dir)), ...settings });
  const app = await buildWorkerApp(all, { write: (line) => logs.push(JSON.parse(line)) });
  onTestFinished(() => app.close());
  return { app, logs, url: await app.listen({ host: '127.0.0.1', port: 0 }) };
}

/** The real app on a free loopback port, closed when the running test ends. In a cluster it comes with a worker. */
export async function startService(settings = {}, { withWorker = inCluster } = {}) {
  const logs = [];
  const dataDir = settings.data_dir ?? scratchFolder();
  const app = await buildApp(resolveSettings({ workers: 1, ...(await backEnd(dataDir)), ...settings }), {
    write: (line) => logs.push(JSON.parse(line)),
  });
  const worker = withWorker ? await startWorker({ ...settings, data_dir: dataDir }, logs) : undefined;
  if (worker) app.addHook('onClose', () => worker.app.close());
  const sockets = [];
  onTestFinished(async () => {
    for (const socket of sockets) socket.terminate();
    await app.close();
  });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });

  async function open(query = '', socketOptions = {}) {
    const client = await openSocket(`${url}/stream?${query}`, socketOptions);
    sockets.push(client.socket);
    return client;
  }

  /** A whole session: the audio in messages of one size, then `end`. */
  async function run(audio, { query = '', messageBytes = BYTES_PER_SECOND } = {}) {
    const client = await open(query);
    for (let at = 0; at < audio.length; at += messageBytes) client.send(audio.subarray(at, at + messageBytes));
    return client.end();
  }

  async function metric(name) {
    const node = worker && name.startsWith('job') ? worker.app : app;
    const lines = (await node.inject('/metrics')).body.split('\n');
    const line = lines.find((text) => text.startsWith(`whospoke_${name} `));
    return Number(line?.split(' ')[1] ?? 0);
  }

  return { app, url, dataDir, logs, open, run, metric };
}

/** A bare WebSocket that keeps what it hears, and holds each message to the published schema. */
export async function openSocket(url, socketOptions = {}) {
  const socket = new WebSocket(url, socketOptions);
  const messages = [];
  socket.on('message', (text) => messages.push(serverMessageSchema.parse(JSON.parse(text))));
  const closed = new Promise((resolve) =>
    socket.on('close', (code) => resolve({ code, messages, last: messages.at(-1) })),
  );
  await once(socket, 'open');
  const send = (data) =>
    socket.send(typeof data === 'string' || ArrayBuffer.isView(data) ? data : JSON.stringify(data));
  let cursor = 0;
  return {
    socket,
    messages,
    closed,
    send,
    /** The next message of a type, after the one that this last returned. */
    async next(type) {
      for (;;) {
        while (cursor < messages.length) if (messages[cursor++].type === type) return messages[cursor - 1];
        await once(socket, 'message');
      }
    },
    end() {
      send({ type: 'end' });
      return closed;
    },
  };
}
