import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { opusReaderFor } from '../../../src/audio/opus/opus-reader.js';
import { WhospokeError } from '../../../src/errors.js';
import { between, joined, RATE, sample, silence } from '../../support/calls.js';
import { ffmpeg } from '../../support/ffmpeg.js';
import { needs } from '../../support/needs.js';
import { sampleOpus } from '../../support/opus.js';

/** Reads a stream that is cut into pieces of these sizes, over and over. */
async function read(bytes, sizes = [4000]) {
  const reader = opusReaderFor(bytes);
  const pieces = [];
  let longest = 0;
  const give = (piece) => {
    // No test has a hole that long, and damage must not fill the test's memory.
    pieces.push(typeof piece === 'number' ? silence(Math.min(piece, 60) * reader.format.channels) : piece.slice());
    longest = Math.max(longest, piece.length ?? 0);
  };
  try {
    for (let at = 0, index = 0; at < bytes.length; index++) {
      const size = sizes[index % sizes.length];
      reader.push(bytes.subarray(at, at + size));
      at += size;
      for (; reader.busy; reader.read(give)) await reader.waiting;
    }
    reader.end(give);
  } finally {
    reader.close();
  }
  const samples = joined(...pieces);
  return { samples, seconds: samples.length / RATE / reader.format.channels, warning: reader.warning, longest };
}

/** Near 1 only if the two hold the same sound at the same time, to well under a millisecond. */
function likeness(first, second) {
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  return dot(first, second) / Math.sqrt(dot(first, first) * dot(second.subarray(0, first.length), second));
}

/** WebM's stamps are whole milliseconds, so after a hole the sound may be that far off. */
function likenessNear(samples, from, to) {
  const shifts = Array.from({ length: 49 }, (_, index) => (index - 24) / RATE);
  return Math.max(
    ...shifts.map((shift) => likeness(between(samples, from + shift, to + shift), between(sample, from, to + 0.01))),
  );
}

const without = (bytes, from, to) => Buffer.concat([bytes.subarray(0, from), bytes.subarray(to)]);

describe.runIf(needs('ffmpeg')).each(['webm', 'ogg'])('%s', (container) => {
  const mark = container === 'ogg' ? Buffer.from('OggS') : Buffer.from('1f43b675', 'hex');
  let bytes: Buffer;
  let whole: Awaited<ReturnType<typeof read>>;
  /** Where a page or cluster starts. */
  const edge = (share) => bytes.indexOf(mark, Math.floor(share * bytes.length));
  beforeAll(async () => {
    bytes = sampleOpus(container, 6);
    whole = await read(bytes);
  });

  it('gives the sound that was encoded, at its time', () => {
    expect(whole.seconds).toBeCloseTo(6, 1);
    expect(likeness(between(whole.samples, 0, 5.9), sample)).toBeGreaterThan(0.9);
    expect(whole.warning).toBeUndefined();
  });

  it.each([
    '-frame_duration 2.5',
    '-frame_duration 120',
    '-b:a 8k -application voip -frame_duration 60',
    '-b:a 24k -application voip -frame_duration 10',
    '-ac 2 -b:a 500k',
  ])('reads %s', async (flags) => {
    const { seconds, warning } = await read(sampleOpus(container, 3, flags));
    expect(Math.abs(seconds - 3)).toBeLessThan(0.13);
    expect(warning).toBeUndefined();
  });

  it('gives the same however it is cut, whole or damaged, and fails only with a message', async () => {
    const short = bytes.subarray(0, edge(0.3));
    const place = fc.integer({ min: 4, max: short.length });
    const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 2000 })), {
      minLength: 1,
    });
    const outcome = (damaged, sizes) =>
      read(damaged, sizes).then(
        ({ samples, warning }) => [Buffer.from(samples.buffer).toString('base64'), warning],
        (error) => (error instanceof WhospokeError ? error.message : Promise.reject(error)),
      );
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(place, fc.nat(300), fc.uint8Array({ maxLength: 8 })), { maxLength: 3 }),
        sizes,
        async (edits, sizes) => {
          const damaged = edits.reduce(
            (held, [at, lost, added]) => Buffer.concat([held.subarray(0, at), added, held.subarray(at + lost)]),
            short,
          );
          expect(await outcome(damaged, sizes)).toEqual(await outcome(damaged, [short.length]));
        },
      ),
      { numRuns: 60 },
    );
  });

  it.each([
    ['a chunk is lost', () => without(bytes, edge(0.3) + 500, edge(0.5) + 333)],
    ['a stretch is zeros', () => Buffer.from(bytes).fill(0, edge(0.3) + 100, edge(0.5) + 100)],
    ['a chunk comes twice', () => Buffer.concat([bytes.subarray(0, edge(0.5) + 77), bytes.subarray(edge(0.3) + 200)])],
    [
      'two chunks change places',
      () =>
        Buffer.concat(
          [[0, edge(0.2)], [edge(0.4), edge(0.6)], [edge(0.2), edge(0.4)], [edge(0.6)]].map(([from, to]) =>
            bytes.subarray(from, to),
          ),
        ),
    ],
  ])('keeps later times right, and warns, if %s', async (_, damage) => {
    const { samples, seconds, warning } = await read(damage());
    expect(seconds).toBeCloseTo(whole.seconds, 1);
    expect(likenessNear(samples, 5, 5.5)).toBeGreaterThan(0.8);
    expect(warning.code).toBe('damaged_audio');
  });

  it('goes on with a second recording, in the channels of the first', async () => {
    const { samples, warning } = await read(Buffer.concat([bytes, sampleOpus(container, 2, '-ac 2')]));
    expect(likeness(between(samples, whole.seconds, whole.seconds + 1.9), sample)).toBeGreaterThan(0.9);
    expect(warning).toBeUndefined();
  });

  it('decodes a large message about a second at a time', async () => {
    expect((await read(bytes, [bytes.length])).longest).toBeLessThan(1.2 * RATE);
  });

  it('takes ten minutes of digital silence', async () => {
    const quiet = ffmpeg([
      `-f lavfi -i anullsrc=r=8000:cl=mono -t 600 -c:a libopus -b:a 6k -frame_duration 120 -compression_level 0 -f ${container} -`,
    ]);
    expect((await read(quiet)).seconds).toBeCloseTo(600, 0);
  });

  it.each([
    ['-c:a libvorbis', /Opus/],
    ['-c:a libopus -ac 6', /6 separate channels/],
  ])('refuses %s by name', async (flags, cause) => {
    await expect(read(ffmpeg([`-f lavfi -i sine=d=1 ${flags} -f ${container} -`]))).rejects.toThrow(cause);
  });
});

describe.runIf(needs('ffmpeg'))('WebM that is put together by hand', () => {
  const CLUSTER = Buffer.from('1f43b675', 'hex');
  /** A header, and a cluster of blocks at these milliseconds, each of 120 ms in two bytes. */
  function streamOf(clusters) {
    const recording = sampleOpus('webm', 0.1);
    const blocks = clusters.flatMap(([milliseconds, count]) => [
      Buffer.from(`1f43b675ffe784${milliseconds.toString(16).padStart(8, '0')}`, 'hex'),
      ...Array.from({ length: count }, (_, index) =>
        Buffer.from(`a38681${(120 * index).toString(16).padStart(4, '0')}80fb06`, 'hex'),
      ),
    ]);
    return Buffer.concat([recording.subarray(0, recording.indexOf(CLUSTER)), ...blocks]);
  }

  it('leaves a hole where the stamps do', async () => {
    expect(
      (
        await read(
          streamOf([
            [0, 10],
            [5000, 10],
          ]),
        )
      ).seconds,
    ).toBeCloseTo(6.2, 1);
  });

  it.each([
    [
      'one stamp is far ahead',
      [
        [0, 10],
        [900_000, 1],
        [1320, 9],
      ],
    ],
    [
      'the clock jumps by a day',
      [
        [0, 10],
        [86_400_000, 10],
      ],
    ],
  ])('leaves none if %s', async (_, clusters) => {
    expect((await read(streamOf(clusters))).seconds).toBeCloseTo(2.4, 1);
  });

  it('refuses a few bytes that stand for hours', async () => {
    const holes = Array.from({ length: 100 }, (_, index) => [1_000_000 * index, 2]);
    await expect(read(streamOf(holes))).rejects.toThrow(/at least 40 bytes for each second/);
  });

  it('passes over a picture', async () => {
    const film = ffmpeg([
      '-f lavfi -i testsrc=d=2:s=64x64:r=5 -f lavfi -i sine=d=2 -c:v libvpx -c:a libopus -live 1 -f webm -',
    ]);
    expect(await read(film, [100])).toMatchObject({ seconds: expect.closeTo(2, 1), warning: undefined });
  });
});
