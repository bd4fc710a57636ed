import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { connect, Timeline } from '../../src/client/index.js';
import { MAX_AUDIO_MESSAGE_BYTES } from '../../src/protocol/limits.js';
import { spans } from '../support/segments.js';
import { samplePcm, sampleWav, startService } from '../support/service.js';

async function collect(stream) {
  const messages = [];
  for await (const message of stream) messages.push(message);
  return messages;
}

/** A server that greets as ours does, and then does what the test says. */
async function startScripted(script) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());
  server.on('connection', (socket) => {
    const send = (message) => socket.send(JSON.stringify(message));
    send({ type: 'ready', session: 'a', options: {} });
    script(socket, send);
  });
  await once(server, 'listening');
  return `ws://127.0.0.1:${server.address().port}`;
}

test('yields what the server sends, and keeps the timeline and the speakers', async () => {
  const { url, run } = await startService();
  const stream = await connect(url, { latency: 2, external_id: 'a&b=c', model: undefined });
  const heard = collect(stream);
  await stream.send(samplePcm());
  const result = await stream.end();
  const { messages, last } = await run(samplePcm(), { query: 'latency=2&external_id=a%26b%3Dc' });
  expect((await heard).slice(1)).toEqual(messages.slice(1));
  expect({ type: 'result', final: true, ...result }).toEqual(last);
  expect(spans(stream.timeline.segments())).toEqual(spans(result.segments));
  expect([...stream.speakers.keys()]).toEqual(result.speakers.map(({ id }) => id));
  for (const { start, end, speaker } of result.segments) expect(stream.speakerAt(start, end)).toBe(speaker);
  expect(await stream.end()).toBe(result);
  await expect(stream.send(samplePcm(1))).rejects.toThrow('has ended');
});

test('answers snapshots in order, around gaps and any kind of buffer', async () => {
  const stream = await connect(`${(await startService()).url}/stream/?sample_rate=8000`);
  await stream.send(new Int16Array(16000).subarray(8000));
  const first = stream.snapshot();
  stream.gap(20);
  stream.keepalive();
  await stream.send(new ArrayBuffer(32000));
  const results = await Promise.all([first, stream.snapshot(), stream.end()]);
  expect(results.map(({ duration }) => duration)).toEqual([1, 23, 23]);
});

test('converts samples to the encoding of the stream', async () => {
  const { url } = await startService();
  const integers = new Int16Array(new Uint8Array(samplePcm(8)).buffer);
  const floats = Float32Array.from(integers, (sample) => sample / 2 ** 15);
  async function resultOf(encoding, ...pieces) {
    const stream = await connect(url, { encoding });
    for (const piece of pieces) await stream.send(piece);
    const { duration, segments } = await stream.end();
    return { duration, segments };
  }
  const expected = await resultOf(undefined, samplePcm(8));
  expect(expected.segments).not.toEqual([]);
  for (const encoding of [undefined, 'pcm_f32le']) {
    for (const samples of [integers, floats, Float64Array.from(floats)]) {
      expect(await resultOf(encoding, samples)).toEqual(expected);
    }
  }
  expect(await resultOf('pcm_f32le', sampleWav.subarray(0, 44), integers)).toEqual(expected);
});

test('refuses what it cannot convert, and goes on', async () => {
  const { url } = await startService();
  const [stream, phone] = [await connect(url), await connect(url, { encoding: 'mulaw' })];
  for (const audio of [new Int32Array(8), new Uint16Array(8), [0.5], 'AAAA', undefined]) {
    await expect(stream.send(audio)).rejects.toThrow(TypeError);
  }
  await expect(stream.send(Float32Array.of(12000))).rejects.toThrow('from -1 to 1');
  await expect(phone.send(new Int16Array(8))).rejects.toThrow('Int16Array cannot be sent as mulaw');
  expect([(await stream.end()).duration, (await phone.end()).duration]).toEqual([0, 0]);
});

test('sends Blobs in the order given, though they are read in another, and keeps messages in their place', async () => {
  const { url, run } = await startService();
  const stream = await connect(url);
  const [slow, quick] = [new Blob([samplePcm(3)]), new Blob([samplePcm(8).subarray(96000)])];
  const read = slow.arrayBuffer();
  slow.arrayBuffer = () => quick.arrayBuffer().then(() => read);
  void stream.send(slow);
  const flushed = stream.flush();
  void stream.send(quick);
  const { segments } = await stream.end();
  expect(await flushed).toBeGreaterThanOrEqual(3);
  expect(segments).toEqual((await run(samplePcm(8))).last.segments);
});

test('refuses a gap that the server would ignore', async () => {
  const stream = await connect((await startService()).url);
  expect(() => stream.gap(Number.NaN)).toThrow('not NaN');
  expect((await stream.end()).duration).toBe(0);
});

test('cuts a buffer that is too large for one message', async () => {
  const stream = await connect((await startService()).url, { sample_rate: 48000, encoding: 'pcm_f32le' });
  const samples = new Float32Array(48000 * 50);
  expect(samples.byteLength).toBeGreaterThan(MAX_AUDIO_MESSAGE_BYTES);
  await stream.send(samples);
  expect((await stream.end()).duration).toBe(50);
});

test('send waits while the server is not reading', async () => {
  let serverSide = null;
  let receivedBytes = 0;
  const url = await startScripted((socket) => {
    serverSide = socket.on('message', (bytes) => (receivedBytes += bytes.length));
    socket.pause();
  });
  const stream = await connect(url);
  const sent = stream.send(new Uint8Array(64 * 2 ** 20));
  serverSide.resume();
  await sent;
  // The rest is in the kernel's buffers.
  expect(receivedBytes).toBeGreaterThan(16 * 2 ** 20);
  stream.close();
});

test('folds the events that nobody reads into one that gives the same timeline', async () => {
  const url = await startScripted((_, send) => {
    for (let from = 0; from < 10_500; from++) {
      const segments = [{ start: from, end: from + 0.5, speaker: `s00${from % 3}` }];
      send({ type: 'segments', from, to: from + 1, settled_to: from, segments });
    }
    send({ type: 'result', final: true });
  });
  const stream = await connect(url);
  await stream.end();
  const messages = await collect(stream);
  const timeline = new Timeline();
  for (const { type, from, to, segments } of messages) if (type === 'segments') timeline.replace(from, to, segments);
  expect(messages.length).toBeLessThan(600);
  expect(timeline.segments()).toHaveLength(10_500);
});

test('connect rejects with the cause', async () => {
  const { app, url } = await startService();
  await expect(connect(url, { sample_rate: 1 })).rejects.toMatchObject({ code: 'invalid_option' });
  await expect(connect('localhost:8080')).rejects.toThrow('must be like ws://');
  await app.close();
  await expect(connect(url)).rejects.toMatchObject({ code: 'connection_failed' });
});

test('a fatal error reaches the iterator and every call', async () => {
  const stream = await connect((await startService()).url, { encoding: 'pcm_f32le' });
  await stream.send(new Float32Array(16000).fill(Number.NaN));
  for (const call of [() => stream.snapshot(), () => collect(stream), () => stream.end()]) {
    await expect(call()).rejects.toMatchObject({ name: 'WhospokeError', code: 'invalid_audio' });
  }
});

test('a lost connection that cannot be resumed is an error, not an early end', async () => {
  const stream = await connect(await startScripted((socket) => socket.on('message', () => socket.terminate())));
  await expect(stream.end()).rejects.toMatchObject({ code: 'connection_lost' });
});

test('resumes wherever it is cut, with each gap counted once and each snapshot answered', async () => {
  const { app, url } = await startService({ api_keys: 'a-key-for-this-test' });
  const pcm = samplePcm(6);
  let cuts = [];
  app.websocketServer.on('connection', (socket) => {
    let left = cuts.shift();
    socket.on('message', () => left-- === 0 && socket.terminate());
  });
  async function run() {
    const stream = await connect(url, {}, { key: 'a-key-for-this-test' });
    const snapshots = [];
    for (let at = 0; at < pcm.length; at += 48_000) {
      await stream.send(pcm.subarray(at, at + 48_000));
      stream.gap(1);
      snapshots.push(stream.snapshot());
    }
    const result = await stream.end();
    for (const [index, { duration }] of (await Promise.all(snapshots)).entries()) {
      expect(duration).toBeGreaterThanOrEqual(2.5 * (index + 1));
    }
    expect(spans(stream.timeline.segments())).toEqual(spans(result.segments));
    return result;
  }
  const expected = await run();
  const property = fc.asyncProperty(fc.array(fc.nat(12), { minLength: 1, maxLength: 3 }), async (drawn) => {
    cuts = [...drawn];
    expect(await run()).toEqual(expected);
  });
  await fc.assert(property, { numRuns: 20 });
});

test('sends again only what an ack has not covered', async () => {
  const { app, url } = await startService();
  const stream = await connect(url);
  await stream.send(new Uint8Array(3_200_000));
  await stream.snapshot();
  for (const socket of app.websocketServer.clients) socket.terminate();
  await stream.send(new Uint8Array(32_000));
  expect((await stream.end()).duration).toBe(101);
});

test('a session that the server cuts short is an error, after its result', async () => {
  const { app, url } = await startService();
  const stream = await connect(url);
  await app.close();
  const types = [];
  await expect(async () => {
    for await (const { type } of stream) types.push(type);
  }).rejects.toMatchObject({ code: 'shutting_down' });
  expect(types.at(-1)).toBe('result');
});

test('close ends the iteration quietly', async () => {
  const stream = await connect((await startService()).url);
  const heard = collect(stream);
  stream.close();
  expect(await heard).toMatchObject([{ type: 'ready', session: stream.session }]);
});

test('the browser bundle holds the client and the timeline, and no server code or zod', async () => {
  const { metafile } = await build({
    absWorkingDir: fileURLToPath(new URL('../..', import.meta.url)),
    stdin: { contents: "export * from 'whospoke/client'", resolveDir: '.' },
    bundle: true,
    platform: 'browser',
    format: 'esm',
    write: false,
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs);
  const allowed = /^<stdin>|^dist\/(client\/|timeline\/|errors|protocol\/limits)|node_modules\/ws\/browser\.js$/;
  expect(inputs).toContain('dist/client/live-stream.js');
  expect(inputs.filter((path) => !allowed.test(path))).toEqual([]);
});
