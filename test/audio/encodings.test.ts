import { describe, expect, it } from 'vitest';
import { codecs } from '../../src/audio/encodings.js';
import { ffmpeg } from '../support/ffmpeg.js';
import { needs } from '../support/needs.js';
import { samplePath } from '../support/sample.js';

function decode(encoding, bytes: Buffer) {
  const samples = new Float32Array(bytes.length / codecs[encoding].bytesPerSample);
  codecs[encoding].decode(bytes, samples);
  return samples;
}

it.each([
  ['pcm_u8', '0080c0', [-1, 0, 0.5]],
  ['pcm_s16le', '0080 0000 0040', [-1, 0, 0.5]],
  ['pcm_s24le', '000080 ffffff 000040', [-1, -(2 ** -23), 0.5]],
  ['pcm_s32le', '00000080 00000040', [-1, 0.5]],
  ['pcm_f32le', '000080bf 0000003f', [-1, 0.5]],
  ['pcm_f64le', '000000000000f0bf', [-1]],
  ['mulaw', '00 ff 80', [-32124 / 32768, 0, 32124 / 32768]],
  ['alaw', '2a d5 aa', [-32256 / 32768, 8 / 32768, 32256 / 32768]],
])('%s has full scale 1', (encoding, hex, samples) => {
  expect([...decode(encoding, Buffer.from(hex.replaceAll(' ', ''), 'hex'))]).toEqual(samples);
});

describe.runIf(needs('ffmpeg'))('against ffmpeg', () => {
  it.each(Object.keys(codecs))('decodes %s to the same samples', (encoding) => {
    const format = encoding.replace('pcm_', '');
    const bytes =
      codecs[encoding].bytesPerSample === 1
        ? Buffer.from([...Array(256).keys()])
        : ffmpeg(['-ss 1 -t 0.2 -i', [samplePath], `-af volume=1.7 -f ${format} -`]);
    const theirs = new Float32Array(new Uint8Array(ffmpeg([`-f ${format} -i - -f f32le -`], bytes)).buffer);
    expect(theirs.length).toBeGreaterThan(255);
    // Adding 0 turns the negative zero of mu-law into zero.
    expect(decode(encoding, bytes).map((sample) => sample + 0)).toEqual(theirs);
  });
});
