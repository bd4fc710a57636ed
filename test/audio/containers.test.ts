import { describe, expect, it } from 'vitest';
import { containerOf, SIGNATURE_BYTES } from '../../src/audio/containers.js';
import { ffmpeg } from '../support/ffmpeg.js';
import { needs } from '../support/needs.js';
import { samplePath } from '../support/sample.js';

const speech = ['-ss 0.7 -i', [samplePath]];
const generated = (source) => [`-f lavfi -i ${source}`];
const silence = generated('anullsrc=r=16000:cl=mono');
const bareMp3 = '-id3v2_version 0 -write_xing 0 -f mp3';

describe.runIf(needs('ffmpeg'))('containerOf', () => {
  it.each([
    ['MP3', '-f mp3'],
    ['MP3', '-id3v2_version 0 -f mp3'],
    ['MP3', bareMp3],
    ['MP3', `-ar 8000 -b:a 8k ${bareMp3}`],
    ['MP3', `-ar 44100 -ac 2 -q:a 2 ${bareMp3}`],
    ['MP3', `-ar 32000 -ac 2 -b:a 320k ${bareMp3}`],
    ['AAC', '-f adts'],
    ['AAC', '-flags +bitexact -f adts'],
    ['AAC', '-ar 48000 -ac 2 -b:a 256k -flags +bitexact -f adts'],
    ['WebM or Matroska', '-f webm'],
    ['Ogg', '-c:a libopus -f ogg'],
    ['FLAC', '-f flac'],
    ['MP4 or M4A', '-movflags empty_moov -f mp4'],
    ['AIFF', '-f aiff'],
    ['AVI', '-f avi'],
    ['CAF', '-f caf'],
    ['Sun AU', '-f au'],
    ['WMA', '-f asf'],
    ['Wave64', '-f w64'],
    ['WavPack', '-f wv'],
    ['FLV', '-c:a aac -f flv'],
  ])('names %s made with %s, of speech or of silence', (name, output) => {
    for (const source of [speech, silence]) {
      expect(containerOf(ffmpeg([...source, `-t 1 ${output} -`]).subarray(0, SIGNATURE_BYTES))).toBe(name);
    }
  });

  it.each(['s16le', 'f32le', 'mulaw', 'alaw'])('takes no %s PCM for a container, wherever it starts', (format) => {
    const sources = [
      [...speech, '-t 15'],
      [...speech, '-t 15 -af volume=-36dB'],
      [...speech, '-t 5 -af volume=24dB'],
      [...silence, '-t 0.2'],
      [...generated('aevalsrc=-t/4:s=16000'), '-t 4'],
      [...generated('aevalsrc=(floor(t*10)-8)/32768:s=16000'), '-t 2'],
      [...generated('aevalsrc=sin(2*PI*400*t)*t/4:s=8000'), '-t 4'],
      ...[1, 0.03, 0.001].map((level) => [...generated(`anoisesrc=a=${level}:seed=1`), '-t 3']),
    ];
    for (const source of sources) {
      const bytes = ffmpeg([...source, `-f ${format} -`]);
      const alarms = [];
      for (let offset = 0; offset < bytes.length; offset += { s16le: 2, f32le: 4 }[format] ?? 1) {
        const name = containerOf(bytes.subarray(offset, offset + SIGNATURE_BYTES));
        if (name) alarms.push(`${name} at ${offset}`);
      }
      expect(bytes.length).toBeGreaterThan(SIGNATURE_BYTES);
      expect(alarms, source.join(' ')).toEqual([]);
    }
  });
});

it('takes no steady 16-bit level for a container', () => {
  const head = Buffer.alloc(SIGNATURE_BYTES);
  const levels = [...Array(2 ** 16).keys()];
  expect(levels.filter((level) => containerOf(head.fill(Uint8Array.of(level, level >> 8))))).toEqual([]);
});
