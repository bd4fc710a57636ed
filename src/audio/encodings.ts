import { decodeIntegers } from '../kernels/samples.js';
import type { AudioFormat } from '../protocol/audio-format.js';

/** The stream's encodings, and the further ones that WAV files hold. */
export type Encoding = AudioFormat['encoding'] | 'pcm_u8' | 'pcm_s24le' | 'pcm_s32le' | 'pcm_f64le';

export interface PcmFormat extends Omit<AudioFormat, 'encoding'> {
  encoding: Encoding;
}

interface Codec {
  bytesPerSample: number;
  /** Fills `samples`, at full scale 1. */
  decode(bytes: Uint8Array, samples: Float32Array): void;
}

function oneByte(sampleOf: (byte: number) => number): Codec {
  const table = Float32Array.from({ length: 256 }, (_, byte) => sampleOf(byte));
  return {
    bytesPerSample: 1,
    decode(bytes, samples) {
      for (let i = 0; i < samples.length; i++) samples[i] = table[bytes[i]];
    },
  };
}

/** G.711 stores a sign, a 3-bit exponent and a 4-bit mantissa, with the bits of `mask` inverted. */
function g711(mask: number, magnitude: (exponent: number, mantissa: number) => number): Codec {
  return oneByte((byte) => {
    const bits = byte ^ mask;
    return ((byte & 0x80 ? 1 : -1) * magnitude((bits >> 4) & 7, bits & 15)) / 2 ** 15;
  });
}

function signed(bytesPerSample: number): Codec {
  return { bytesPerSample, decode: (bytes, samples) => decodeIntegers(samples, bytes, bytesPerSample) };
}

export const codecs: Record<Encoding, Codec> = {
  mulaw: g711(0xff, (exponent, mantissa) => ((mantissa * 8 + 132) << exponent) - 132),
  alaw: g711(0x55, (exponent, mantissa) => (exponent ? (mantissa * 16 + 264) << (exponent - 1) : mantissa * 16 + 8)),
  pcm_u8: oneByte((byte) => (byte - 128) / 2 ** 7),
  pcm_s16le: signed(2),
  pcm_s24le: signed(3),
  pcm_s32le: signed(4),
  pcm_f32le: {
    bytesPerSample: 4,
    decode(bytes, { buffer, byteOffset, byteLength }) {
      new Uint8Array(buffer, byteOffset, byteLength).set(bytes.subarray(0, byteLength));
    },
  },
  pcm_f64le: {
    bytesPerSample: 8,
    decode({ buffer, byteOffset }, samples) {
      const view = new DataView(buffer, byteOffset);
      for (let i = 0; i < samples.length; i++) samples[i] = view.getFloat64(8 * i, true);
    },
  },
};
