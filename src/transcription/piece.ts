import { peakOf } from '../kernels/samples.js';
import type { TimedWord } from '../timeline/join/words.js';
import { roundToMilliseconds } from '../timeline/segment.js';

/** The rate that recognisers work at. */
export const PIECE_RATE = 16000;
const HEADER_BYTES = 44;
/** Recognisers refuse less, so a shorter piece is filled up with silence. */
const FEWEST_SAMPLES = 1.1 * PIECE_RATE;

/** A part of the recording. */
export interface Stretch {
  from: number;
  length: number;
}

/** The audio of one request to a recogniser. */
export interface Piece {
  wav: Blob;
  /** What it is made of, in order and in seconds. */
  stretches: Stretch[];
  channel?: number;
}

/** A 16-bit WAV file of one channel. Samples that exceed full scale are turned down, not clipped. */
export function wavOf(samples: Float32Array): Blob {
  const data = new Int16Array(Math.max(Math.ceil(FEWEST_SAMPLES), samples.length));
  const gain = 32767 / Math.max(1, peakOf(samples));
  for (let at = 0; at < samples.length; at++) data[at] = Math.floor(samples[at] * gain + 0.5);
  const header = Buffer.alloc(HEADER_BYTES);
  header.write('RIFF');
  header.writeUInt32LE(HEADER_BYTES - 8 + data.byteLength, 4);
  header.write('WAVEfmt ', 8);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(1, 22);
  header.writeUInt32LE(PIECE_RATE, 24);
  header.writeUInt32LE(2 * PIECE_RATE, 28);
  header.writeUInt16LE(2, 32);
  header.writeUInt16LE(16, 34);
  header.write('data', 36);
  header.writeUInt32LE(data.byteLength, 40);
  return new Blob([header, data], { type: 'audio/wav' });
}

/** Moves a piece's words to the recording's clock. A word that spans a cut stays in the stretch that holds most of it. */
export function placeWords(words: readonly TimedWord[], { stretches, channel }: Omit<Piece, 'wav'>): TimedWord[] {
  let [index, at] = [0, 0];
  return words.map(({ word, start, end }) => {
    while (index < stretches.length - 1 && at + stretches[index].length <= (start + end) / 2) {
      at += stretches[index++].length;
    }
    const { from, length } = stretches[index];
    const place = (time: number) => roundToMilliseconds(from + Math.min(length, Math.max(0, time - at)));
    return { word, start: place(start), end: place(end), ...(channel !== undefined && { channel }) };
  });
}
