import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { needs } from '../support/needs.js';
import { made, read, saved } from '../support/recordings.js';

/** Ten seconds of faint noise, which fills a file evenly, with a tone in the last. */
const NOISE = '-f lavfi -i aevalsrc=random(0)/20+gte(t\\,9)*sin(2*PI*440*t)/2:s=16000:d=10';
const DAMAGED = { code: 'invalid_audio', message: expect.stringContaining('is damaged') };

const encoded = (kind, output = '-y') => readFileSync(made(`a.${kind}`, output, NOISE));
const garbage = (outputLength) => createHash('shake256', { outputLength }).digest();
const spoil = (bytes, from, to, filling: number | Buffer = 0) =>
  saved('a', Buffer.from(bytes).fill(filling, Math.floor(from * bytes.length), Math.floor(to * bytes.length)));

function apeTag(picture, hasHeader) {
  const edge = (flags) => {
    const bytes = Buffer.from('APETAGEX'.padEnd(32, '\0'));
    for (const [index, value] of [2000, picture.length + 32, 0, flags].entries())
      bytes.writeUInt32LE(value, 8 + 4 * index);
    return bytes;
  };
  return Buffer.concat(hasHeader ? [edge(0xa0000000), picture, edge(0x80000000)] : [picture, edge(0)]);
}

describe.runIf(needs('ffmpeg'))('a damaged file', () => {
  it.each([
    ['m4a', '-movflags faststart'],
    ['m4a', '-movflags empty_moov -frag_duration 1000000'],
    ['webm', '-y'],
    ['webm', '-live 1'],
    ['mp3', '-write_xing 0'],
    ['flv', '-c:a aac'],
    ...['ogg', 'opus', 'aac', 'ac3', 'wma', 'ts'].map((kind) => [kind, '-y']),
  ])('is refused if the second half of %s (%s) is zeros', async (kind, output) => {
    await expect(read(spoil(encoded(kind, output), 0.5, 1))).rejects.toMatchObject(DAMAGED);
  });

  it.each(['mp3', 'mp2', 'aac', 'ac3', 'eac3', 'flac', 'opus'])(
    'is refused if a stretch of %s is lost',
    async (kind) => {
      const bytes = encoded(kind);
      for (const filling of [0, garbage(1 << 16)])
        await expect(read(spoil(bytes, 0.4, 0.55, filling))).rejects.toMatchObject(DAMAGED);
    },
  );

  it('is refused if whole pages of Ogg are zeros, which fails no checksum', async () => {
    const bytes = encoded('opus');
    const [from, to] = [0.4, 0.7].map((share) => bytes.indexOf('OggS', Math.floor(share * bytes.length)));
    await expect(read(saved('a', bytes.fill(0, from, to)))).rejects.toMatchObject(DAMAGED);
  });

  it.each([
    ['m4a', '-y'],
    ['webm', '-cluster_time_limit 500'],
    ['ts', '-y'],
    ['wv', '-y'],
  ])('keeps its times, with a warning, if a stretch of %s is lost', async (kind, output) => {
    const { onsets, warnings } = await read(spoil(encoded(kind, output), 0.42, 0.48));
    expect(onsets.at(-1)).toBeCloseTo(9, 1);
    expect(warnings).toMatchObject([{ code: 'damaged_audio' }]);
  });

  it('gets a warning if it lost too little to refuse it', async () => {
    const { onsets, warnings } = await read(spoil(encoded('mp3', '-write_xing 0'), 0.5, 0.53));
    expect(onsets.at(-1)).toBeGreaterThan(8.5);
    expect(warnings).toMatchObject([{ message: expect.stringMatching(/about 0\.3 s/) }]);
  });
});

describe.runIf(needs('ffmpeg'))('a healthy file gets no complaint', () => {
  async function expectHealthy(parts, seconds) {
    const heard = await read(saved('a', Buffer.concat(parts)));
    expect(heard.warnings).toEqual([]);
    expect(Math.abs(heard.seconds - seconds)).toBeLessThan(1);
  }

  it('with cover art, joined to another', async () => {
    const cover = made('a.png', '-frames:v 1', '-f lavfi -i nullsrc=s=200x200,geq=random(1)*255');
    const bytes = encoded('mp3', `-i ${cover} -map 0 -map 1 -c:v copy -write_id3v1 1 -metadata title=Minutes`);
    await expectHealthy([bytes, bytes], 20);
  });

  it.each([true, false])('with a picture in an APE tag (header: %s)', (hasHeader) =>
    expectHealthy([encoded('mp3'), apeTag(garbage(50_000), hasHeader)], 10),
  );

  it.each(['mp3', 'aac', 'ac3'])('as captures of %s that start and end in mid-frame', (kind) => {
    const capture = encoded(kind).subarray(501, -77);
    return expectHealthy([capture, capture], 20);
  });

  it.each(['mp3', 'aac', 'flac', 'opus', 'm4a', 'webm'])('as %s with padding at its end', (kind) =>
    expectHealthy([encoded(kind), Buffer.alloc(3000)], 10),
  );

  it('with more frames than are looked at in one go', () =>
    expectHealthy([readFileSync(made('a.ac3', '-ar 44100 -b:a 640k', '-f lavfi -i sine=d=15'))], 15));
});
