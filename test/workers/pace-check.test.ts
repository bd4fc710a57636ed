import { afterEach, expect, test, vi } from 'vitest';
import { resolveOptions } from '../../src/protocol/options.js';
import { HostedStream } from '../../src/workers/hosted-stream.js';
import { noise } from '../support/signals.js';

afterEach(() => vi.useRealTimers());

/** Each message is its seconds of audio (or a command), and the seconds until the next. */
function warningsFor(messages, { sample_rate = 16000, waitSeconds = 0 } = {}) {
  const setup = { format: { sample_rate, channels: 1, encoding: 'pcm_s16le' }, options: resolveOptions({}) };
  const replies = [];
  const stream = new HostedStream({ ...setup, resources: {} }, (reply) => replies.push(reply));
  let readAt = 0;
  for (const [content, pause] of [...messages, [{ type: 'end' }, 0]]) {
    const command = content.type
      ? content
      : { type: 'audio', bytes: new Uint8Array(2 * Math.round(content * sample_rate)) };
    vi.setSystemTime(Math.round(1000 * (readAt + waitSeconds)));
    stream.enqueue(command, Math.round(1000 * readAt));
    while (stream.hasWork) stream.advance();
    readAt += pause;
  }
  return JSON.parse(replies.at(-1).resultJson).warnings;
}

const repeat = (times, messages) => Array(times).fill(messages).flat();
const paced = (pace, seconds, every = 0.02) => repeat(Math.round(seconds / every), [[pace * every, every]]);

test.each([
  ['half', paced(0.5, 12), /0.5 times .* probably 8000, or its channels/],
  ['twice', paced(2, 12, 0.1), /2 times .* probably 32000/],
  ['three times', paced(3, 12, 1), /3 times .* probably 48000/],
  ['44.1 kHz', paced(44.1 / 16, 12), /probably 44100, and/],
  ['half, with jitter', Array.from(noise(600), (jitter) => [0.01, 0.02 * (1 + jitter)]), /probably 8000/],
  ['twice, with a stall', [...paced(2, 8), [0.04, 3], [6, 0], ...paced(2, 8)], /probably 32000/],
])('warns of a steady pace: %s', (_, messages, message) => {
  expect(warningsFor(messages)).toEqual([{ code: 'sample_rate_mismatch', message: expect.stringMatching(message) }]);
});

test('blames the channels or encoding where no rate fits', () => {
  expect(warningsFor(paced(0.5, 12), { sample_rate: 8000 })[0].message).toMatch(/live, its channels or encoding/);
});

test.each([
  ['real time', paced(1, 12)],
  ['a file at full speed', paced(200, 0.2, 0.01)],
  ['a file that the server holds to twice its pace', paced(2, 12), { waitSeconds: 4 }],
  ['a catch-up after a resume', [...paced(1, 4), [0.02, 10], ...paced(2, 10), ...paced(1, 6)]],
  ['push-to-talk', repeat(8, [...paced(1, 1), [0, 1]])],
  ['push-to-talk with long pauses', repeat(4, [...paced(1, 5), [0, 5]])],
  ['pauses that are declared as gaps', repeat(8, [...paced(0.5, 1, 1), [{ type: 'gap', seconds: 0.5 }, 0]])],
])('does not warn of %s', (_, messages, settings) => {
  expect(warningsFor(messages, settings)).toBeUndefined();
});
