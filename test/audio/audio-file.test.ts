import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { ffmpeg } from '../support/ffmpeg.js';
import { needs } from '../support/needs.js';
import { made, read, saved } from '../support/recordings.js';
import { samplePath } from '../support/sample.js';
import { scratchFolder } from '../support/scratch.js';
import { wavFile } from '../support/wav.js';

afterEach(() => vi.unstubAllEnvs());

describe('without ffmpeg', () => {
  const readAlone = (path) => {
    vi.stubEnv('PATH', scratchFolder());
    return read(path);
  };

  it('reads a WAV by its content, whatever its name', async () => {
    expect(await readAlone(saved('call.mp3', wavFile([0.5, -0.5], { rate: 8000, channels: 2 })))).toMatchObject({
      samples: [0.5, -0.5],
      format: { sample_rate: 8000, channels: 2 },
      expectedSeconds: 1 / 8000,
    });
  });

  it('reads all of a WAV that takes many chunks', async () => {
    const { seconds, expectedSeconds } = await readAlone(samplePath);
    expect(seconds).toBeCloseTo(48.03, 2);
    expect(expectedSeconds).toBe(seconds);
  });

  it('refuses a file of 0 bytes', async () => {
    await expect(readAlone(saved('a.wav', ''))).rejects.toMatchObject({
      code: 'invalid_audio',
      message: expect.stringContaining('a.wav is empty'),
    });
  });

  it('says how to install it when it is needed', async () => {
    await expect(readAlone(saved('a.ogg', 'OggS'))).rejects.toMatchObject({
      code: 'ffmpeg_missing',
      message: expect.stringContaining('apt install ffmpeg'),
    });
  });

  it('refuses a missing file and a folder', async () => {
    await expect(readAlone(join(scratchFolder(), 'a.wav'))).rejects.toThrow(/a.wav does not exist/);
    await expect(readAlone(scratchFolder())).rejects.toThrow(/is not a file/);
  });
});

describe.runIf(needs('ffmpeg'))('with ffmpeg', () => {
  it.each([
    ['a.mp3', '-ar 44100 -ac 2', 16000, 2],
    ['a.m4a', '-c:a aac', 16000, 1],
    ['a.webm', '-c:a libopus', 16000, 1],
    ['a.opus', '-c:a libopus', 48000, 1],
    ['live.webm', '-live 1', 16000, 1],
    ['gsm.wav', '-ar 8000 -c:a gsm_ms', 8000, 1],
    ['a.flac', '-ar 22050', 22050, 1],
    ['-i ü:100% "a".flac', '-ar 8000', 8000, 1],
    ['adpcm.wav', '-c:a adpcm_ima_wav', 16000, 1],
    ['extensible.wav', '-c:a pcm_s24le -ac 6', 16000, 6],
    ['rf64.wav', '-rf64 always', 16000, 1],
    ['192kHz.wav', '-ar 192000', 96000, 1],
    ['6kHz.wav', '-ar 6000', 8000, 1],
    ['video.mp4', '-f lavfi -i color=s=16x16:d=2 -c:v mpeg4', 16000, 1],
  ])('reads %s in time', async (name, output, sample_rate, channels) => {
    const { onsets, format, seconds, expectedSeconds } = await read(made(name, output));
    expect(format).toMatchObject({ sample_rate, channels });
    expect(onsets).toEqual([1]);
    expect(Math.abs(seconds - 2)).toBeLessThan(0.1);
    expect(expectedSeconds).toEqual(name === 'live.webm' ? undefined : expect.closeTo(2, 0));
  });

  it('reads big-endian WAV', async () => {
    const wav = wavFile([0.5, -0.25]);
    for (const offset of [4, 16, 24, 28, 40]) wav.subarray(offset, offset + 4).swap32();
    for (const offset of [20, 22, 32, 34, 44, 46]) wav.subarray(offset, offset + 2).swap16();
    wav.write('RIFX');
    expect((await read(saved('a', wav))).samples).toEqual([0.5, -0.25]);
  });

  it('reads AMR that is mostly silence frames, in time', async () => {
    const speech = Buffer.alloc(32).fill(0x3c, 0, 1);
    const amr = Buffer.concat([Buffer.from('#!AMR\n'), ...Array(10).fill(speech), Buffer.alloc(89, 0x7c), speech]);
    expect((await read(saved('a', amr))).seconds).toBe(2);
  });

  it.each([
    ['notes.txt', 'Minutes of the meeting\n'.repeat(200)],
    ['page.mp3', '<html>Not found</html>'],
    ['zeros.bin', Buffer.alloc(5000)],
    ['half.wav', wavFile([0]).subarray(0, 30)],
  ])('refuses %s', async (name, content) => {
    await expect(read(saved(name, content))).rejects.toMatchObject({
      code: 'invalid_audio',
      message: expect.stringContaining(`${name} is not audio`),
    });
  });

  it.each([
    ['list.m3u8', '#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.mp3\n#EXT-X-ENDLIST\n'],
    ['list.pls', '[playlist]\nFile1=other.mp3\n'],
    ['list.wav', 'ffconcat version 1.0\nfile other.mp3\n'],
  ])('does not follow the playlist %s', async (name, list) => {
    const folder = scratchFolder({ [name]: list, 'other.mp3': ffmpeg(['-f lavfi -i sine=d=2 -f mp3 -']) });
    await expect(read(join(folder, name))).rejects.toThrow(/is a playlist/);
  });

  it.each([
    ['text', () => saved('a', 'Minutes of the meeting\n'.repeat(200))],
    ['a cut file', () => saved('a', wavFile([0, 0]).subarray(0, -1))],
    ['a playlist', () => saved('a', '#EXTM3U\n')],
    ['a missing file', () => join(scratchFolder(), 'a')],
  ])('shows the given name, and no path, for %s', async (_, make) => {
    await expect(read(make(), { name: 'The upload' })).rejects.toThrow(/^The upload [^/\\]+$/);
  });

  it('refuses video without sound', async () => {
    await expect(read(made('a.mp4', '-f lavfi -i color=s=16x16:d=1 -c:v mpeg4 -an'))).rejects.toThrow(/no sound track/);
  });
});
