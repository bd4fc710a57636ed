import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createDiarizer } from '../../src/diarizers/create.js';
import { MAX_AUDIO_MESSAGE_BYTES, MAX_GAP_SECONDS } from '../../src/protocol/limits.js';
import { resolveOptions } from '../../src/protocol/options.js';
import { Timeline } from '../../src/timeline/timeline.js';
import { spans } from '../support/segments.js';
import { BYTES_PER_SECOND, samplePcm, sampleWav, startService } from '../support/service.js';

const afterReady = ({ messages }) => messages.slice(1);

describe('a session', () => {
  test('opens with ready, names a speaker before using it, and ends with the timeline that it sent', async () => {
    const { run } = await startService();
    const { messages, last, code } = await run(samplePcm(), { query: 'external_id=call-7&latency=2' });
    expect(messages[0]).toMatchObject({
      type: 'ready',
      options: { sample_rate: 16000, encoding: 'pcm_s16le', channels: 1, mode: 'open', latency: 2 },
    });
    const timeline = new Timeline();
    const named = [];
    for (const message of messages) {
      if (message.type === 'speaker') named.push(message.id);
      if (message.type !== 'segments') continue;
      for (const { speaker } of message.segments) expect(named).toContain(speaker);
      timeline.replace(message.from, message.to, message.segments);
    }
    expect(last).toMatchObject({
      type: 'result',
      final: true,
      external_id: 'call-7',
      segments: spans(timeline.segments()),
    });
    expect(last.speakers.length).toBeGreaterThan(1);
    expect(code).toBe(1000);
  });

  test.each([16000, 8000, 44100])('forwards exactly what the library gives at %i Hz', async (sample_rate) => {
    const { run } = await startService();
    const pcm = samplePcm(20);
    const diarizer = createDiarizer(resolveOptions({}), { sample_rate, channels: 1 });
    const samples = Float32Array.from({ length: pcm.length / 2 }, (_, i) => pcm.readInt16LE(2 * i) / 32768);
    const events = [...diarizer.push(samples), ...diarizer.end()];
    while (diarizer.busy) events.push(...diarizer.step());
    expect(afterReady(await run(pcm, { query: `sample_rate=${sample_rate}` }))).toEqual([
      ...events,
      { type: 'result', final: true, ...diarizer.result() },
    ]);
  });

  test('gives the same messages for 1-byte, 20 ms and 10 s messages', async () => {
    const { run } = await startService();
    for (const [seconds, sizes] of [
      [3, [1]],
      [Infinity, [640, 333]],
    ]) {
      const expected = await run(samplePcm(seconds), { messageBytes: 10 * BYTES_PER_SECOND });
      expect(expected.last.segments).not.toEqual([]);
      for (const messageBytes of sizes) {
        expect(afterReady(await run(samplePcm(seconds), { messageBytes }))).toEqual(afterReady(expected));
      }
    }
  });

  test('gives the same labels wherever cuts, snapshots and keepalives fall', async () => {
    const { open, run } = await startService();
    const wav = sampleWav.subarray(0, 8 * BYTES_PER_SECOND);
    const expected = afterReady(await run(wav));
    const cut = fc.tuple(fc.oneof(fc.nat(60), fc.nat(100_000)), fc.constantFrom('snapshot', 'keepalive'));
    const property = fc.asyncProperty(fc.array(cut), async (cuts) => {
      const client = await open();
      let offset = 0;
      for (const [length, type] of cuts) {
        client.send(wav.subarray(offset, offset + length));
        client.send({ type });
        offset += length;
      }
      client.send(wav.subarray(offset));
      expect(afterReady(await client.end()).filter(({ final }) => final !== false)).toEqual(expected);
    });
    await fc.assert(property, { numRuns: 15 });
  });

  test('is read by its WAV header, whatever the query says', async () => {
    const { run } = await startService();
    const headed = await run(sampleWav, { query: 'sample_rate=8000&encoding=mulaw&channels=2' });
    expect(afterReady(headed)).toEqual(afterReady(await run(samplePcm())));
  });

  test.each([
    ['no', Buffer.alloc(0), 0],
    ['silent', Buffer.alloc(5 * BYTES_PER_SECOND), 5],
    ['40 ms of', samplePcm().subarray(2 * BYTES_PER_SECOND, 2 * BYTES_PER_SECOND + 1280), 0.04],
  ])('of %s audio has an empty result', async (_, audio, duration) => {
    const { last, code } = await (await startService()).run(audio);
    expect(last).toMatchObject({ final: true, duration, speakers: [], segments: [] });
    expect(code).toBe(1000);
  });

  test('moves time on through gaps, the first before any audio', async () => {
    const client = await (await startService()).open();
    for (const message of [{ type: 'gap', seconds: 10 }, samplePcm(5), { type: 'gap', seconds: 600 }, samplePcm(5)]) {
      client.send(message);
    }
    const { last } = await client.end();
    expect(last.duration).toBe(620);
    expect(last.segments[0].start).toBeGreaterThan(9.9);
    expect(last.segments.filter(({ start, end }) => end > 15.5 && start < 614.5)).toEqual([]);
    expect(last.segments.at(-1).end).toBeGreaterThan(617);
  });

  test('answers a snapshot with all the audio before it, and goes on', async () => {
    const client = await (await startService()).open();
    client.send(samplePcm(10));
    client.send({ type: 'snapshot' });
    expect(await client.next('result')).toMatchObject({ final: false, duration: 10 });
    client.send(samplePcm(2));
    expect((await client.end()).last).toMatchObject({ final: true, duration: 12 });
  });
});

describe('a bad message', () => {
  test.each([
    ['{"type":', 'invalid_message', /must be JSON/],
    ['null', 'invalid_message', /gap, keepalive, enrol, flush, snapshot, ack, end, not missing/],
    ['{"type":"stop"}', 'invalid_message', /not "stop"/],
    ['{"type":"gap"}', 'invalid_message', /seconds must be a number/],
    ['{"type":"gap","seconds":-1}', 'invalid_message', /from 0 to/],
    [`{"type":"gap","seconds":${MAX_GAP_SECONDS + 1}}`, 'invalid_message', /from 0 to/],
    ['{"type":"end","now":true}', 'invalid_message', /"now"/],
    ['A'.repeat(5000), 'invalid_message', /4096 bytes, not 5000. Audio goes in binary/],
    ['{"type":"enrol","speaker":"s001","name":"Ada"}', 'invalid_message', /option group/],
  ])('number %# is named and ignored', async (text, code, message) => {
    const client = await (await startService()).open();
    client.send(samplePcm(1));
    client.send(text);
    expect(await client.next('error')).toMatchObject({ code, fatal: false, message: expect.stringMatching(message) });
    expect((await client.end()).last).toMatchObject({ final: true, duration: 1 });
  });

  test('of audio after the end is named once', async () => {
    const client = await (await startService()).open();
    for (const message of [samplePcm(1), { type: 'end' }, samplePcm(0.1), samplePcm(0.1)]) client.send(message);
    const { messages, last } = await client.closed;
    expect(messages.filter(({ type }) => type === 'error')).toMatchObject([
      { message: expect.stringMatching(/after the end/), fatal: false },
    ]);
    expect(last).toMatchObject({ final: true, duration: 1 });
  });

  test.each([
    ['NaN', 'encoding=pcm_f32le', new Float32Array(16000).fill(Number.NaN), 'invalid_audio', 4415],
    ['MP3', '', Buffer.concat([Buffer.from('ID3\x04\0'), Buffer.alloc(4000)]), 'invalid_audio', 4415],
    ['WebM', '', Buffer.from('1a45dfa39f4286810142f781', 'hex'), 'invalid_audio', 4415],
    ['WAV header', '', sampleWav.subarray(0, 20), 'invalid_audio', 4415],
    [`${MAX_AUDIO_MESSAGE_BYTES} bytes`, '', Buffer.alloc(MAX_AUDIO_MESSAGE_BYTES + 1), 'message_too_large', 1009],
  ])('ends its own session, naming %s, and no other', async (cause, query, audio, errorCode, closeCode) => {
    const { open, run, metric } = await startService();
    const neighbour = await open();
    neighbour.send(samplePcm(3));
    const client = await open(query);
    client.send(audio);
    const { last, code } = await client.end();
    expect(last).toEqual({ type: 'error', code: errorCode, fatal: true, message: expect.stringContaining(cause) });
    expect(code).toBe(closeCode);
    await expect.poll(() => metric(`sessions_closed_total{outcome="${errorCode}"}`)).toBe(1);
    expect(afterReady(await neighbour.end())).toEqual(afterReady(await run(samplePcm(3))));
  });
});
