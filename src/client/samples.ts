import { WhospokeError } from '../errors.js';

const FULL_SCALE = 2 ** 15;
/** Filters overshoot full scale a little, and are clipped. Floats past this are on another scale. */
const LARGEST_FLOAT = 16;

export function bytesOf(audio: ArrayBuffer | ArrayBufferView): Uint8Array<ArrayBuffer> {
  if (ArrayBuffer.isView(audio)) return new Uint8Array(audio.buffer as ArrayBuffer, audio.byteOffset, audio.byteLength);
  if (kindOf(audio).endsWith('ArrayBuffer')) return new Uint8Array(audio);
  throw new TypeError(`Audio must be an ArrayBuffer or a typed array, not ${kindOf(audio)}.`);
}

/** Bytes are taken to be in the stream's encoding already. An array of wider numbers holds samples, and is converted. */
export function encode(audio: ArrayBuffer | ArrayBufferView, encoding: unknown): Uint8Array<ArrayBuffer> {
  const kind = kindOf(audio);
  if (!ArrayBuffer.isView(audio) || /^(DataView|Uint8|Int8)/.test(kind)) return bytesOf(audio);
  const isFloat = kind.startsWith('Float');
  if (isFloat || kind === 'Int16Array') {
    const samples = audio as Float32Array | Float64Array | Int16Array;
    if (encoding === 'pcm_s16le') return bytesOf(isFloat ? toIntegers(samples) : samples);
    if (encoding === 'pcm_f32le') {
      return bytesOf(isFloat ? new Float32Array(samples) : Float32Array.from(samples, (sample) => sample / FULL_SCALE));
    }
  }
  throw new TypeError(
    `Samples in ${kind} cannot be sent as ${encoding}. Send the encoded bytes as a Uint8Array, ` +
      'or an Int16Array or Float32Array with the encoding pcm_s16le or pcm_f32le.',
  );
}

/** The name of a value's built-in class. Unlike `instanceof`, it also knows one from another frame or context. */
export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

function toIntegers(samples: ArrayLike<number>): Int16Array {
  const integers = new Int16Array(samples.length);
  for (let i = 0; i < samples.length; i++) {
    if (!(Math.abs(samples[i]) <= LARGEST_FLOAT)) {
      throw new WhospokeError('invalid_audio', `Float samples must be from -1 to 1, and one is ${samples[i]}.`);
    }
    integers[i] = Math.max(-FULL_SCALE, Math.min(FULL_SCALE - 1, Math.round(samples[i] * FULL_SCALE)));
  }
  return integers;
}
