import { describe, expect, it } from 'vitest';
import { EncodingCheck } from '../../src/audio/mistaken-encoding.js';
import { PcmReader } from '../../src/audio/pcm-reader.js';
import { ffmpeg } from '../support/ffmpeg.js';
import { needs } from '../support/needs.js';
import { samplePath, samplePcm } from '../support/sample.js';
import { noise, sine } from '../support/signals.js';

/** The refusal's message, or undefined. */
function verdict(bytes, { channels = 1, piece = bytes.length } = {}) {
  const format = { sample_rate: 16000, channels, encoding: 'pcm_s16le' };
  const [reader, check] = [new PcmReader(format), new EncodingCheck(format)];
  try {
    for (let at = 0; at < bytes.length; at += piece) check.push(reader.push(bytes.subarray(at, at + piece)));
  } catch (error) {
    expect(error.code).toBe('invalid_audio');
    return error.message;
  }
}

const speech = samplePcm.subarray(0, 5 * 32000);
const clip = (value, limit = 1) => Math.max(-limit, Math.min(limit, value));
const pcmOf = (samples) => Buffer.from(Int16Array.from(samples, (sample) => 32767 * clip(sample)).buffer);

describe.runIf(needs('ffmpeg'))('names what ffmpeg wrote, however it is cut', () => {
  it.each([
    ['-f f32le', /pcm_f32le/],
    ['-ar 48000 -ac 2 -f f32le', /pcm_f32le/, 2],
    ['-af adelay=70s -t 75 -f f32le', /pcm_f32le/],
    ['-f s16be', /big-endian/],
    ['-ar 8000 -ac 2 -f s16be', /big-endian/, 2],
    ['-f s24le', /24-bit/],
    ['-f ac3', /AC-3/],
    ['-ar 32000 -ac 2 -b:a 640k -f ac3', /AC-3/],
    ['-f eac3', /AC-3/],
    ['-f mpegts', /MPEG-TS/],
    ['-c:a aac -mpegts_m2ts_mode 1 -f mpegts', /MPEG-TS/],
    ['-f wv', /WavPack/],
  ])('%s', (output, cause, channels = 1) => {
    const bytes = ffmpeg(['-t 5 -i', [samplePath], `${output} -`]);
    for (const piece of [333, 16384, bytes.length]) expect(verdict(bytes, { channels, piece })).toMatch(cause);
  });
});

it('names base64, and a lost byte', () => {
  expect(verdict(Buffer.from(speech.toString('base64')))).toMatch(/base64/);
  expect(verdict(Buffer.from(speech.toString('base64').replace(/.{76}/g, '$&\r\n')))).toMatch(/base64/);
  expect(verdict(speech.subarray(1))).toMatch(/one byte out of step/);
});

it('names big-endian speech that follows a long hiss', () => {
  expect(verdict(Buffer.concat([pcmOf(noise(200_000, 1, 0.01)), speech]).swap16())).toMatch(/big-endian/);
});

const hiss = noise(160_000);
it.each([
  ['speech', samplePcm],
  ['digital silence', Buffer.alloc(320_000)],
  ['white noise at full scale', pcmOf(hiss)],
  ['clipped noise', pcmOf(hiss.map((sample) => 100 * sample))],
  ['noise clipped at half scale', pcmOf(hiss.map((sample) => clip(100 * sample, 0.5)))],
  ['8-bit noise', pcmOf(hiss).map((byte, index) => (index % 2) * byte)],
  ['clipped speech', pcmOf(Array.from({ length: 80_000 }, (_, n) => speech.readInt16LE(2 * n) / 300))],
  ['a square wave beside silence', pcmOf(sine(50, 16000, 10).map((sample, n) => (n % 2) * Math.sign(sample) * 0.5))],
  ['an offset whose bytes are letters', pcmOf(hiss.map((sample) => (0x4150 + 9 * sample) / 32767))],
  ['tones', ...[1000, 3999, 4000, 16000 / 94, 7999].map((hertz) => pcmOf(sine(hertz, 16000, 10, 0.56)))],
])('lets %s through', (_, ...signals) => {
  for (const bytes of signals) for (const channels of [1, 2]) expect(verdict(bytes, { channels })).toBeUndefined();
});
