import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { codecs } from '../../src/audio/encodings.js';
import { PcmReader } from '../../src/audio/pcm-reader.js';
import { samplePcm } from '../support/sample.js';
import { chunk, formatChunk, riff, toPcm16, wavFile } from '../support/wav.js';

const declared = { sample_rate: 16000, channels: 1, encoding: 'pcm_s16le' } as const;
const ramp = Array.from({ length: 1500 }, (_, index) => (index - 700) / 1024);

/** Sends pieces of the given sizes, over and over, in one buffer that it then reuses as a socket might. */
function read(bytes: Buffer, sizes = [bytes.length], format = declared) {
  const reader = new PcmReader(format);
  const samples: number[] = [];
  for (let offset = 0, turn = 0; offset < bytes.length; turn++) {
    const piece = Uint8Array.from(bytes.subarray(offset, offset + sizes[turn % sizes.length]));
    for (const sample of reader.push(piece)) samples.push(sample);
    offset += piece.length;
    piece.fill(0x55);
  }
  samples.push(...reader.flush());
  return { samples, format: reader.format };
}

const cuts = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 4000 })), { minLength: 1 });
const anyCut = (check) => fc.assert(fc.property(cuts, check), { numRuns: 25, examples: [[[1]], [[1e6]]] });

it.each(Object.keys(codecs))('reads %s cut anywhere', (encoding) => {
  const bytes = samplePcm.subarray(32000, 32000 + 2400);
  const expected = new Float32Array(bytes.length / codecs[encoding].bytesPerSample);
  codecs[encoding].decode(bytes, expected);
  const format = { ...declared, encoding };
  anyCut((sizes) => {
    expect(read(bytes, sizes, format)).toEqual({ samples: [...expected], format });
  });
});

describe('a WAV header overrides the declared format', () => {
  const format = formatChunk({ rate: 8000, channels: 2 });
  const data = (samples) => chunk('data', toPcm16(samples));
  const tags = chunk('LIST', Buffer.alloc(2001, 'tags'));
  const part = (from, to?) => wavFile(ramp.slice(from, to), { rate: 8000, channels: 2 });

  it.each([
    ['plain', [part(0)]],
    ['after long metadata', [riff([tags, format, tags, data(ramp)])]],
    ['with chunks after the samples', [riff([format, data(ramp), tags, chunk('odd?', Buffer.alloc(99))])]],
    ['with a chunk that the RIFF size forgot', [part(0), tags]],
    ['with an ID3 tag appended', [part(0), Buffer.from('TAG'), Buffer.alloc(125, 'title')]],
    ['of unknown length', [riff([format, chunk('data', Buffer.alloc(0), 0xffffffff)]), toPcm16(ramp)]],
    ['whose length was never brought up to date', [part(0, 100), toPcm16(ramp.slice(100))]],
    [
      'repeated for every piece',
      [part(0, 2), riff([format, data(ramp.slice(2, 900)), tags]), part(900, 1498), part(1498)],
    ],
  ])('%s', (_, parts) => {
    anyCut((sizes) => {
      expect(read(Buffer.concat(parts), sizes, { ...declared, encoding: 'mulaw' })).toEqual({
        samples: ramp,
        format: { sample_rate: 8000, channels: 2, encoding: 'pcm_s16le' },
      });
    });
  });
});

it('leaves out the byte that pads an odd number of samples', () => {
  const file = riff([formatChunk({ bits: 8 }), chunk('data', Buffer.of(128, 192, 64))]);
  expect(read(Buffer.concat([file, file])).samples).toEqual([0, 0.5, -0.5, 0, 0.5, -0.5]);
});

it('gives back a stream that is too short to identify', () => {
  expect(read(toPcm16([0.5, -0.5]))).toEqual({ samples: [0.5, -0.5], format: declared });
  expect(read(Buffer.alloc(0))).toEqual({ samples: [], format: declared });
  expect(read(wavFile([], { rate: 8000 }))).toMatchObject({ samples: [], format: { sample_rate: 8000 } });
});

it.each([
  ['a container', Buffer.concat([Buffer.from('OggS'), Buffer.alloc(3000)]), /This is Ogg, not PCM/],
  ['half a header', wavFile(ramp).subarray(0, 30), /ends inside its WAV header/],
  ['a compressed WAV', riff([formatChunk({ tag: 85 }), chunk('data', Buffer.alloc(3000))]), /not plain PCM/],
  ['a change of format', Buffer.concat([wavFile(ramp), wavFile(ramp, { rate: 8000 })]), /changes the format/],
])('refuses %s', (_, bytes, message) => {
  anyCut((sizes) => {
    expect(() => read(bytes, sizes)).toThrow(message);
  });
});
