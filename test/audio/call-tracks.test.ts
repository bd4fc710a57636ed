import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CallTracks } from '../../src/audio/call-tracks.js';

const BOTH = ['inbound', 'outbound'];
const MULAW = { encoding: 'mulaw', sample_rate: 8000 };
/** 20 ms of one value. */
const packet = (track, milliseconds, value = 1) => ({
  track,
  seconds: Number(milliseconds) / 1000,
  bytes: Buffer.alloc(160, value),
});
const join = (pieces, channels) =>
  Buffer.concat(
    pieces.map((piece) => (typeof piece === 'number' ? Buffer.alloc(Math.round(piece * 8000) * channels, 255) : piece)),
  );

test('every packet lands at its time, whatever is lost, held or sent a little ahead of the other track', () => {
  const step = fc.record({
    skip: fc.oneof({ weight: 8, arbitrary: fc.constant(0) }, fc.nat(400)),
    present: fc.subarray(BOTH, { minLength: 1 }),
    reversed: fc.boolean(),
    value: fc.nat(254),
  });
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const tracks = new CallTracks(BOTH, MULAW);
      const expected = Buffer.alloc(320 * steps.reduce((sum, { skip }) => sum + skip + 1, 0), 255);
      const pieces = [];
      let slot = 0;
      for (const { skip, present, reversed, value } of steps) {
        slot += skip;
        for (const track of reversed ? present.toReversed() : present) {
          pieces.push(...tracks.push(packet(track, 20 * slot, value)));
          for (let i = 0; i < 160; i++) expected[320 * slot + 2 * i + BOTH.indexOf(track)] = value;
        }
        slot++;
      }
      expect(join([...pieces, ...tracks.flush()], 2).equals(expected)).toBe(true);
      expect(tracks.lateSeconds).toBe(0);
    }),
  );
});

test('jitter neither cuts nor pads the audio, and a repeated packet is not played twice', () => {
  const tracks = new CallTracks(['inbound'], MULAW);
  const pieces = [5, 22, 37, 37, 66].flatMap((time) => tracks.push(packet('inbound', time, time)));
  expect(join(pieces, 1)).toEqual(Buffer.concat([5, 22, 37, 66].map((value) => Buffer.alloc(160, value))));
});

test('a long skip is a gap, and costs no memory', () => {
  const tracks = new CallTracks(['inbound'], MULAW);
  tracks.push(packet('inbound', 0));
  const [gap, audio] = tracks.push(packet('inbound', 3_000_020));
  expect([gap, audio.length]).toEqual([2999.8, 1760]);
});

test('a track that trails by under 2 s loses nothing', () => {
  const tracks = new CallTracks(BOTH, MULAW);
  const times = Array.from({ length: 95 }, (_, i) => 20 * i);
  const pieces = BOTH.flatMap((track) => times.flatMap((time) => tracks.push(packet(track, time))));
  expect(join(pieces, 2).equals(Buffer.alloc(95 * 320, 1))).toBe(true);
});

test('a stalled track holds the other up by 0.2 s, and what it sends too late is counted', () => {
  const tracks = new CallTracks(BOTH, MULAW);
  const pieces = Array.from({ length: 251 }, (_, i) => tracks.push(packet('inbound', 20 * i))).flat();
  expect(join(pieces, 2).length).toBe(4.8 * 16000);
  expect(tracks.push(packet('outbound', 1000))).toEqual([]);
  expect(tracks.lateSeconds).toBe(0.02);
});

test.each([3_700_000, 1_800_000_000_000, '9'.repeat(400), 0])(
  'a jump to %s ms is refused, and changes nothing',
  (time) => {
    const tracks = new CallTracks(['inbound'], MULAW);
    tracks.push(packet('inbound', 60_000));
    expect(() => tracks.push(packet('inbound', time))).toThrow(/jumps from 60.02 s/);
    expect(tracks.push(packet('inbound', 60_020))).toEqual([new Uint8Array(160).fill(1)]);
  },
);

test('a packet that was overtaken takes its place, if the sender is given time for that', () => {
  const tracks = new CallTracks(['inbound'], MULAW, 0.1);
  const pieces = [0, 40, 60, 20, 80].flatMap((time) => tracks.push(packet('inbound', time, time)));
  expect(join([...pieces, ...tracks.flush()], 1)).toEqual(
    Buffer.concat([0, 20, 40, 60, 80].map((value) => Buffer.alloc(160, value))),
  );
});

test.each([
  ['alaw', [1, 0xd5, 2, 0xd5, 3, 0xd5, 4, 0xd5]],
  ['pcm_s16le', [1, 2, 0, 0, 3, 4, 0, 0]],
])('in %s a missing track is silence', (encoding, expected) => {
  const tracks = new CallTracks(BOTH, { encoding, sample_rate: 8000 });
  tracks.push({ track: 'inbound', seconds: 0, bytes: Buffer.of(1, 2, 3, 4) });
  expect(tracks.flush()).toEqual([Uint8Array.from(expected)]);
});
