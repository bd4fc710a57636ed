import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { diarizeFile } from '../../src/index.js';
import { needs } from '../support/needs.js';
import { made, read, saved, TONE } from '../support/recordings.js';
import { samplePath } from '../support/sample.js';

const PICTURE = '-f lavfi -i color=s=16x16:d=7:r=25';
const tracks = (count) => Array(count).fill('-map 0').join(' ');

/** When the tone first sounds in each channel. */
function firstOnsets({ samples, format: { channels, sample_rate } }) {
  return Array.from({ length: channels }, (_, channel) => {
    const first = samples.findIndex((sample, index) => index % channels === channel && Math.abs(sample) > 0.2);
    return first / channels / sample_rate;
  });
}

/** A Matroska file in which the FLAC tracks claim a codec that nobody knows. */
function withUnknownCodec(output) {
  const text = readFileSync(made('a.mka', `-write_crc32 0 ${output}`), 'latin1');
  return saved('a.mka', Buffer.from(text.replaceAll('A_FLAC', 'A_WHAT'), 'latin1'));
}

describe.runIf(needs('ffmpeg'))('several sound tracks', () => {
  it.each(['mp4', 'mkv', 'ts', 'mpg'])('become a channel each in %s, whatever their form and start', async (kind) => {
    const input = `${PICTURE} -itsoffset 0.5 ${TONE} -itsoffset 3 ${TONE}`;
    const heard = await read(made(`a.${kind}`, '-map 0 -map 1 -map 2 -ar:a:0 44100 -ac:a:0 2 -ar:a:1 32000', input));
    expect(firstOnsets(heard)).toEqual([expect.closeTo(1.5, 1), expect.closeTo(4, 1)]);
    expect(heard.seconds).toBeCloseTo(5, 0);
    expect(heard.warnings).toEqual([]);
  });

  it('share one clock in Ogg', async () => {
    const heard = await read(made('a.ogg', '-map 0 -map 1 -c:a libopus', `${TONE} -itsoffset 3 ${TONE}`));
    expect(firstOnsets(heard)).toEqual([expect.closeTo(1, 1), expect.closeTo(4, 1)]);
  });

  it('are heard behind a silent first track', async () => {
    const input = `-f lavfi -i anullsrc=d=50 -i ${samplePath}`;
    const { speakers } = await diarizeFile(made('a.mka', '-map 0 -map 1 -c:a flac', input));
    expect(speakers).toHaveLength(3);
  });

  it('keep their parties apart', async () => {
    const input = `-t 6 -i ${samplePath} -ss 8 -t 6 -i ${samplePath}`;
    const path = made('a.mka', '-map 0 -map 1 -filter:a:1 adelay=7s -ac 2 -c:a flac', input);
    const { speakers, segments } = await diarizeFile(path, { channel_names: ['Ann', 'Bob'] });
    expect(speakers.map(({ name }) => name)).toEqual(['Ann', 'Bob']);
    for (const { start, speaker } of segments) expect(speaker).toBe(speakers[start < 6.5 ? 0 : 1].id);
  });

  it('stay narrowband if all of them are', async () => {
    const { format } = await read(made('a.mka', `${tracks(2)} -ar 8000 -c:a flac`));
    expect(format).toMatchObject({ sample_rate: 8000, channels: 2 });
  });

  it('leave out one that cannot be decoded, with a warning', async () => {
    const { format, onsets, warnings } = await read(withUnknownCodec(`${tracks(2)} -c:a:0 flac -c:a:1 alac -ac 3`));
    expect({ channels: format.channels, onsets }).toEqual({ channels: 3, onsets: [1] });
    expect(warnings).toEqual([{ code: 'track_skipped', message: expect.stringContaining('track 1 of 2') }]);
  });

  it('are refused if none can be decoded', async () => {
    await expect(read(withUnknownCodec(`${tracks(2)} -c:a flac`))).rejects.toMatchObject({ code: 'invalid_audio' });
  });

  it('are refused if they were cut short', async () => {
    const bytes = readFileSync(made('a.mka', `${tracks(2)} -c:a pcm_s16le`));
    await expect(read(saved('a', bytes.subarray(0, 0.7 * bytes.length)))).rejects.toThrow(/cut short/);
  });

  it('are refused past the limit', async () => {
    await expect(read(made('a.mka', `${tracks(17)} -c:a flac`))).rejects.toThrow(/17 sound tracks, not 1 to 16/);
  });
});
