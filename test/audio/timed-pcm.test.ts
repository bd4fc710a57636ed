import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readAudioFile } from '../../src/audio/audio-file.js';
import { TimedPcmReader } from '../../src/audio/timed-pcm.js';
import { ffmpeg } from '../support/ffmpeg.js';
import { needs } from '../support/needs.js';
import { made, read, saved, TONE } from '../support/recordings.js';

const hole = (seconds) => `-af asetpts=PTS+gte(T\\,0.5)*${seconds}/TB`;

describe.runIf(needs('ffmpeg'))('times as a player shows them', () => {
  it.each(['mp4', 'mkv', 'flv', 'ts', 'mpg'])('in %s video whose sound starts late', async (extension) => {
    const input = `-f lavfi -i color=s=16x16:d=5 -itsoffset 3 ${TONE}`;
    expect((await read(made(`a.${extension}`, '-ar 44100', input))).onsets).toEqual([4]);
  });

  it('after an edit list', async () => {
    expect((await read(made('b.m4a', '-c copy', `-ss 0.5 -i ${made('a.m4a')}`))).onsets).toEqual([0.5]);
  });

  it('after a hole', async () => {
    expect((await read(made('a.mka', `${hole(3)} -c:a flac -frame_size 160`))).onsets).toEqual([4]);
  });

  it('where the sound runs ahead of its clock', async () => {
    const { onsets } = await read(made('a.mka', '-af asetnsamples=160,asetpts=PTS*0.8 -c:a pcm_s16le'));
    expect(onsets).toEqual([expect.closeTo(0.83, 1)]);
  });

  it.each(['mp3', 'aac', 'opus'])('in %s files that were joined, one mono and one stereo', async (extension) => {
    const parts = ['-ac 1', '-ac 2 -ar 48000'].map((output) => readFileSync(made(`a.${extension}`, output)));
    const { onsets } = await read(saved('joined', Buffer.concat(parts)));
    // Each part but Opus brings its encoder's padding.
    expect(onsets).toEqual([expect.closeTo(1, 0), expect.closeTo(3, 0)]);
  });

  it('fills a long hole a chunk at a time, and refuses one past the limit', async () => {
    let count = 0;
    for await (const { samples } of readAudioFile(made('a.webm', hole(1200)))) {
      expect(samples.length).toBeLessThanOrEqual(1 << 16);
      count += samples.length;
    }
    expect(count / 16000).toBeCloseTo(1202, 1);
    await expect(read(made('b.webm', hole(5 * 3600)))).rejects.toThrow(/hole of more than 4 hours/);
  });

  it('wherever the stream from ffmpeg is cut', () => {
    const [stream, raw] = ['matroska', 'f32le'].map((format) => ffmpeg([TONE, `-ac 3 -c:a pcm_f32le -f ${format} -`]));
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.nat(1000), fc.nat(stream.length))), (places) => {
        const cuts = [0, ...places.sort((a, b) => a - b)];
        const reader = new TimedPcmReader('a', true);
        const chunks = cuts.flatMap((cut, index) =>
          Array.from(reader.push(stream.subarray(cut, cuts[index + 1])), (chunk) => chunk.slice()),
        );
        const bytes = [...chunks, reader.flush()].map((chunk) => Buffer.from(chunk.buffer, 0, chunk.byteLength));
        expect(Buffer.concat(bytes).equals(raw)).toBe(true);
      }),
    );
  });
});
