import { WhospokeError } from '../errors.js';
import type { AudioFormat } from '../protocol/audio-format.js';
import { codecs } from './encodings.js';

/** A little of one track, and its time from the start of the stream. */
export interface Packet {
  track: string;
  seconds: number;
  bytes: Buffer;
}

/** Interleaved audio, or a number of seconds in which no track had any. */
export type Piece = Uint8Array | number;

/** Longer than any hold. A timestamp further ahead is a broken clock. */
export const MAX_SKIP_SECONDS = 3600;
/** A repeated or reordered packet is never this old. After a clock that starts again, all audio would be. */
const MAX_REWIND_SECONDS = 10;
/** Half a packet: a timestamp this close to where its track ended is jitter, and a lost packet is not. */
const JITTER_SECONDS = 0.01;
/** How far a track may trail before the others go on without it. Trades its late audio against everyone's lag. */
const PATIENCE_SECONDS = 2;
/** Room that is left for a stalled track to come back. */
const STALLED_SECONDS = 0.2;
const SILENT_BYTES = { mulaw: 0xff, alaw: 0xd5, pcm_s16le: 0, pcm_f32le: 0 };

/** Lays each track's packets on one timeline by their timestamps. Positions count samples of one track. */
export class CallTracks {
  /** Audio that came after its time had been passed on. */
  lateSeconds = 0;
  readonly #rate: number;
  readonly #sampleBytes: number;
  readonly #silence: number;
  readonly #ends: number[];
  /** Interleaved, from `#sent` on. Silence where nothing has come. */
  #window = new Uint8Array(0);
  #sent = 0;

  /** The latest `reorderSeconds` are held back, for packets that have been overtaken. */
  constructor(
    private readonly tracks: string[],
    { encoding, sample_rate }: Omit<AudioFormat, 'channels'>,
    private readonly reorderSeconds = 0,
  ) {
    this.#rate = sample_rate;
    this.#sampleBytes = codecs[encoding].bytesPerSample;
    this.#silence = SILENT_BYTES[encoding];
    this.#ends = tracks.map(() => 0);
  }

  /** Returns what can now be passed on. A packet that is refused changes nothing. */
  push({ track, seconds, bytes }: Packet): Piece[] {
    const rate = this.#rate;
    const channel = this.tracks.indexOf(track);
    if (channel < 0) throw new WhospokeError('invalid_message', `The call did not start with the track ${track}.`);
    const end = this.#ends[channel];
    const lead = Math.max(...this.#ends);
    const stamped = this.#samplesIn(seconds);
    if (stamped > lead + MAX_SKIP_SECONDS * rate || stamped < end - MAX_REWIND_SECONDS * rate) {
      const message = `The ${track} track jumps from ${end / rate} s to ${stamped / rate} s. A timestamp may go ${MAX_SKIP_SECONDS} s ahead, and ${MAX_REWIND_SECONDS} s back.`;
      throw new WhospokeError('invalid_timestamp', message);
    }
    if (bytes.length < this.#sampleBytes) return [];
    const start = Math.abs(stamped - end) <= JITTER_SECONDS * rate ? end : stamped;
    const [patience, stalledTo] = [PATIENCE_SECONDS * rate, start - this.#samplesIn(STALLED_SECONDS)];
    const pieces = start > lead + patience ? this.#skipTo(stalledTo) : [];
    this.#write(channel, start, bytes);
    const slowest = Math.min(...this.#ends);
    const wholeTo = start - slowest > patience ? stalledTo : slowest - this.#samplesIn(this.reorderSeconds);
    return [...pieces, ...this.#take(wholeTo)];
  }

  /** What was waiting for a slower track. */
  flush(): Piece[] {
    return this.#take(Math.max(...this.#ends));
  }

  #samplesIn(seconds: number): number {
    return Math.round(seconds * this.#rate);
  }

  #skipTo(position: number): Piece[] {
    const pieces = [...this.flush(), (position - this.#sent) / this.#rate];
    this.#sent = position;
    return pieces;
  }

  #write(channel: number, start: number, bytes: Uint8Array): void {
    const width = this.#sampleBytes;
    const stride = width * this.tracks.length;
    const count = Math.floor(bytes.length / width);
    const late = Math.min(count, Math.max(0, this.#sent - start));
    const needed = (start + count - this.#sent) * stride;
    if (needed > this.#window.length) {
      const grown = new Uint8Array(2 * needed).fill(this.#silence);
      grown.set(this.#window);
      this.#window = grown;
    }
    const window = this.#window;
    for (let byte = 0; byte < width; byte++) {
      const offset = (start - this.#sent) * stride + channel * width + byte;
      for (let i = late; i < count; i++) window[offset + i * stride] = bytes[i * width + byte];
    }
    this.lateSeconds += late / this.#rate;
    this.#ends[channel] = Math.max(this.#ends[channel], start + count);
  }

  #take(position: number): Piece[] {
    const stride = this.#sampleBytes * this.tracks.length;
    const count = (position - this.#sent) * stride;
    if (count <= 0) return [];
    const used = (Math.max(...this.#ends) - this.#sent) * stride;
    const piece = this.#window.slice(0, count);
    this.#window.copyWithin(0, count, used).fill(this.#silence, used - count, used);
    this.#sent = position;
    return [piece];
  }
}
