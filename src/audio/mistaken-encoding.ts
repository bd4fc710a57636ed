import { WhospokeError } from '../errors.js';
import { looksRandom } from './containers.js';
import { codecs, type Encoding, type PcmFormat } from './encodings.js';

/** Its bytes hold whole samples of every size. */
const WINDOW_SAMPLES = 1536;
/** The level below which a window says nothing. Bytes that are read in the wrong way are far louder. */
const LOUD = 0.1;
/** A cause is named once it explains this many of the latest loud windows. */
const MIN_VOTES = 5;
const VOTING_WINDOWS = 15;
/** A stream is trusted after this many loud windows, or this much audio other than digital silence. */
const MAX_LOUD_WINDOWS = 300;
const MAX_SECONDS = 60;
/** Neighbouring samples are less alike than the first figure in noise, and more than the second in voiced speech. */
const NOISE_CORRELATION = 0.3;
const SOUND_CORRELATION = 0.7;

const DECODE = 'Decode it first, or send the file with "whospoke stream".';

/** Shared by all streams, since a window is judged in one go. */
const words = new Int16Array(WINDOW_SAMPLES);
const bytes = Buffer.from(words.buffer);
const reread = new Float32Array(bytes.length);

/**
 * Refuses a stream that is declared as 16-bit PCM and is something else. Sounding like noise is never enough, since
 * noise is valid audio: the bytes must show the structure of the other format. Windows are cut by sample count, so
 * the verdict does not depend on how the audio arrives.
 */
export class EncodingCheck {
  readonly #channels: number;
  readonly #window = new Float32Array(WINDOW_SAMPLES);
  readonly #votes: (string | undefined)[] = [];
  #filled = 0;
  #loudWindows = 0;
  #samplesLeft: number;

  constructor({ encoding, sample_rate, channels }: PcmFormat) {
    this.#channels = channels;
    this.#samplesLeft = encoding === 'pcm_s16le' ? MAX_SECONDS * sample_rate * channels : 0;
  }

  push(samples: Float32Array): void {
    for (let offset = 0; offset < samples.length && this.#samplesLeft > 0; ) {
      const piece = samples.subarray(offset, offset + WINDOW_SAMPLES - this.#filled);
      this.#window.set(piece, this.#filled);
      offset += piece.length;
      this.#filled = (this.#filled + piece.length) % WINDOW_SAMPLES;
      if (this.#filled === 0) this.#judge();
    }
  }

  #judge(): void {
    const level = roughLevel(this.#window);
    if (level > 0) this.#samplesLeft -= WINDOW_SAMPLES;
    if (level < LOUD) return;
    if (++this.#loudWindows === MAX_LOUD_WINDOWS) this.#samplesLeft = 0;
    const cause = causeOf(this.#window, this.#channels);
    this.#votes[this.#loudWindows % VOTING_WINDOWS] = cause;
    if (cause && this.#votes.filter((vote) => vote === cause).length >= MIN_VOTES) {
      throw new WhospokeError('invalid_audio', `The audio is declared as pcm_s16le, but looks like ${cause}`);
    }
  }
}

/** What the window really holds, and what to do about it. */
function causeOf(window: Float32Array, channels: number): string | undefined {
  for (let i = 0; i < WINDOW_SAMPLES; i++) words[i] = window[i] * 2 ** 15;
  if (holdsFloats()) return '32-bit floats. Connect with encoding=pcm_f32le.';
  if (holdsText()) return 'text, such as base64. Decode it, and send the bytes themselves.';
  if (Math.abs(correlation(window, channels)) > NOISE_CORRELATION) return undefined;
  if (holdsTransportPackets() && looksRandom(bytes)) return `MPEG-TS. ${DECODE}`;
  if (holdsAc3Header() && looksRandom(bytes)) return `AC-3. ${DECODE}`;
  if (isSoundAs('pcm_s24le', bytes, channels)) return '24-bit PCM. Convert it, or send a WAV header first.';
  if (isSoundAs('pcm_s16le', Buffer.from(bytes).swap16(), channels)) {
    return 'big-endian PCM, or PCM that is one byte out of step. Send the low byte of each sample first.';
  }
  return undefined;
}

/**
 * Every pair of words is zero or a float of a size that audio has, and as in any wave the signs and sizes vary. A
 * clipped wave can keep to the same range, but then its first words do too.
 */
function holdsFloats(): boolean {
  const isAudible = (exponent: number) => exponent >= 127 - 40 && exponent <= 127 + 15;
  const exponents = new Set<number>();
  let [positive, negative, alike] = [0, 0, 0];
  for (let i = 0; i < WINDOW_SAMPLES; i += 2) {
    if (words[i] === 0 && (words[i + 1] & 0x7fff) === 0) continue;
    const exponent = (words[i + 1] >> 7) & 0xff;
    if (!isAudible(exponent)) return false;
    exponents.add(exponent);
    if (words[i + 1] < 0) negative++;
    else positive++;
    if (isAudible((words[i] >> 7) & 0xff)) alike++;
  }
  return exponents.size >= 4 && Math.min(positive, negative) > 0 && alike < (positive + negative) / 2;
}

/** A clipped wave can be printable too, but its high bytes take few values. */
function holdsText(): boolean {
  const isPrintable = (byte: number) => (byte >= 0x20 && byte < 0x7f) || byte === 0x0a || byte === 0x0d;
  return bytes.every(isPrintable) && new Set(words.map((word) => word >> 8)).size >= 16;
}

/** Each packet has a sync byte. They are 188 bytes long, or 192 from a camcorder. */
function holdsTransportPackets(): boolean {
  return [188, 192].some((size) => {
    for (let first = 0; first < size; first++) {
      let offset = first;
      while (bytes[offset] === 0x47) offset += size;
      if (offset >= bytes.length) return true;
    }
    return false;
  });
}

/** A sync word, and in the frame's sixth byte a version of AC-3 or E-AC-3. Noise has one in about 500 windows. */
function holdsAc3Header(): boolean {
  for (let at = words.indexOf(0x770b); at >= 0; at = words.indexOf(0x770b, at + 1)) {
    if ([6, 8, 16].includes(bytes[2 * at + 5] >> 3)) return true;
  }
  return false;
}

function isSoundAs(encoding: Encoding, source: Buffer, channels: number): boolean {
  const { bytesPerSample, decode } = codecs[encoding];
  const samples = reread.subarray(0, source.length / bytesPerSample);
  decode(source, samples);
  return correlation(samples, channels) > SOUND_CORRELATION;
}

/** The standard deviation of every 17th sample, a step that reaches all channels however many there are. */
function roughLevel(samples: Float32Array): number {
  let [sum, power, count] = [0, 0, 0];
  for (let i = 0; i < samples.length; i += 17, count++) {
    sum += samples[i];
    power += samples[i] * samples[i];
  }
  return Math.sqrt(Math.max(0, power / count - (sum / count) ** 2));
}

/** Between samples that are `lag` apart. A constant signal has none. */
function correlation(samples: Float32Array, lag: number): number {
  let [mean, product, power] = [0, 0, 0];
  for (let i = 0; i < samples.length; i++) mean += samples[i];
  mean /= samples.length;
  for (let i = lag; i < samples.length; i++) {
    product += (samples[i] - mean) * (samples[i - lag] - mean);
    power += (samples[i] - mean) * (samples[i] - mean);
  }
  return power > 0 ? product / power : 0;
}
