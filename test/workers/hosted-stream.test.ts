import { expect, test } from 'vitest';
import { resolveOptions } from '../../src/protocol/options.js';
import { HostedStream } from '../../src/workers/hosted-stream.js';
import { samplePcm } from '../support/sample.js';
import { chunk, formatChunk, riff } from '../support/wav.js';

const wideband = { sample_rate: 16000, channels: 1, encoding: 'pcm_s16le' };
const other = { sample_rate: 8000, channels: 2, encoding: 'mulaw' };
const pcm = samplePcm.subarray(0, 5 * 32000);
const wav = riff([formatChunk(), chunk('data', pcm)]);
const audio = (bytes) => ({ type: 'audio', bytes });
const gap = (seconds) => ({ type: 'gap', seconds });

function repliesTo(format, commands) {
  const replies = [];
  const setup = { format, options: resolveOptions({}), resources: {} };
  const stream = new HostedStream(setup, (reply) => reply.type !== 'done' && replies.push(reply));
  for (const command of [...commands, { type: 'end' }]) stream.enqueue(command, Date.now());
  while (stream.hasWork) stream.advance();
  return replies;
}

test.each([
  ['a gap', [gap(10)]],
  ['two gaps and an empty message', [gap(4), audio(new Uint8Array()), gap(6)]],
])('a WAV header after %s sets the format', (_, opening) => {
  const replies = repliesTo(other, [...opening, audio(wav)]);
  expect(replies).toEqual(repliesTo(wideband, [gap(10), audio(pcm)]));
  expect(JSON.parse(replies.at(-1).resultJson).duration).toBe(15);
});

test('a gap that no audio follows counts in a snapshot and in the result', () => {
  const replies = repliesTo(wideband, [gap(10), { type: 'snapshot' }, gap(5)]);
  expect([replies[0].json, replies.at(-1).resultJson].map((json) => JSON.parse(json).duration)).toEqual([10, 15]);
});

test('big-endian samples end the stream with their cause', () => {
  expect(repliesTo(wideband, [audio(Buffer.from(pcm).swap16())]).at(-1).error).toEqual({
    code: 'invalid_audio',
    message: expect.stringMatching(/big-endian/),
  });
});
