import { isDeepStrictEqual } from 'node:util';
import { WhospokeError } from '../errors.js';
import { containerOf, SIGNATURE_BYTES } from './containers.js';
import { codecs, type PcmFormat } from './encodings.js';
import { isWav, parseWavHeader } from './wav-header.js';

const NO_BYTES: Buffer = Buffer.alloc(0);
const WAV_SIGNATURE_BYTES = 12;
/** What taggers and editors append to a WAV without counting it in the header. */
const APPENDED_METADATA = /^(ID3|TAG|APETAGEX|id3 |LIST|JUNK|cue |bext|iXML|_PMX)/;

type Allocate = (length: number) => Float32Array;

/** Hands out one array again and again, since a fresh one for each piece of audio would drive full collections. */
export function lender(capacity: number): Allocate {
  const lent = new Float32Array(capacity);
  return (length) => (length <= capacity ? lent.subarray(0, length) : new Float32Array(length));
}

/**
 * Turns a byte stream, cut anywhere, into interleaved samples. A WAV header at its start overrides `declared`. Audio
 * past the end that the header gave is kept: some recorders send each piece as a WAV of its own, and one that is
 * interrupted leaves its header out of date.
 */
export class PcmReader {
  readonly #declared: PcmFormat;
  #format: PcmFormat | undefined;
  /** The bytes at the start, or after a WAV's end, held until they show what they are. */
  #head: Buffer[] = [];
  #headBytes = 0;
  #wantedBytes = SIGNATURE_BYTES;
  /** What is left of the samples, and then of the metadata after them. */
  #dataBytes = 0;
  #trailerBytes = 0;
  #partialSample = NO_BYTES;

  constructor(declared: PcmFormat) {
    this.#declared = declared;
  }

  /** Known by the time any sample is returned, and after `flush`. */
  get format(): PcmFormat | undefined {
    return this.#format;
  }

  /** Whether any byte has come. */
  get started(): boolean {
    return this.#format !== undefined || this.#headBytes > 0;
  }

  /** `allocate` gives the array to fill, for a caller who has one to reuse. */
  push(received: Uint8Array, allocate: Allocate = (length) => new Float32Array(length)): Float32Array {
    const pieces: Buffer[] = [];
    let bytes = Buffer.from(received.buffer, received.byteOffset, received.length);
    while (bytes.length > 0) {
      if (this.#dataBytes > 0) {
        const data = bytes.subarray(0, this.#dataBytes);
        pieces.push(data);
        this.#dataBytes -= data.length;
        bytes = bytes.subarray(data.length);
      } else if (this.#trailerBytes > 0) {
        const skipped = Math.min(bytes.length, this.#trailerBytes);
        this.#trailerBytes -= skipped;
        bytes = bytes.subarray(skipped);
      } else if (this.#headBytes + bytes.length < this.#wantedBytes) {
        this.#hold(bytes);
        break;
      } else {
        bytes = this.#open(this.#release(bytes));
      }
    }
    return this.#decode(pieces, allocate);
  }

  /** Settles the format on the bytes so far and returns the samples held back. Call it at the end, and at a gap once it has started. */
  flush(): Float32Array {
    if (this.#format) return new Float32Array();
    const rest = this.#open(this.#release(NO_BYTES));
    if (!this.#format) throw new WhospokeError('invalid_audio', 'The audio ends inside its WAV header.');
    return this.push(rest);
  }

  #hold(bytes: Buffer): void {
    this.#head.push(Buffer.from(bytes));
    this.#headBytes += bytes.length;
  }

  #release(next: Buffer): Buffer {
    const head = this.#headBytes > 0 ? Buffer.concat([...this.#head, next]) : next;
    this.#head = [];
    this.#headBytes = 0;
    return head;
  }

  /** Decides what `head` begins, and returns what is still to be read of it. */
  #open(head: Buffer): Buffer {
    if (isWav(head)) return this.#openWav(head);
    const container = this.#format ? undefined : containerOf(head);
    if (container) {
      throw new WhospokeError(
        'invalid_audio',
        `This is ${container}, not PCM. Decode it first, or send the file with "whospoke stream".`,
      );
    }
    if (this.#format && APPENDED_METADATA.test(head.toString('latin1', 0, 8))) this.#trailerBytes = Infinity;
    else this.#dataBytes = Infinity;
    this.#format ??= this.#declared;
    return head;
  }

  #openWav(head: Buffer): Buffer {
    const header = parseWavHeader(head);
    if (typeof header === 'number') {
      this.#hold(head);
      // Doubling keeps a long header of many small chunks from being parsed once for each.
      this.#wantedBytes = head.length < SIGNATURE_BYTES ? header : Math.max(header, 2 * head.length);
      return NO_BYTES;
    }
    this.#format ??= header.format;
    if (!isDeepStrictEqual(this.#format, header.format)) {
      throw new WhospokeError('invalid_audio', 'A second WAV header changes the format in the middle of the audio.');
    }
    this.#dataBytes = header.dataBytes;
    this.#trailerBytes = header.trailerBytes;
    this.#wantedBytes = WAV_SIGNATURE_BYTES;
    return head.subarray(header.dataOffset);
  }

  #decode(pieces: Buffer[], allocate: Allocate): Float32Array {
    if (!this.#format || pieces.length === 0) return new Float32Array();
    if (this.#partialSample.length > 0) pieces.unshift(this.#partialSample);
    const bytes = pieces.length > 1 ? Buffer.concat(pieces) : pieces[0];
    const { bytesPerSample, decode } = codecs[this.#format.encoding];
    const samples = allocate(Math.floor(bytes.length / bytesPerSample));
    decode(bytes, samples);
    const used = samples.length * bytesPerSample;
    this.#partialSample = used < bytes.length ? Buffer.from(bytes.subarray(used)) : NO_BYTES;
    return samples;
  }
}
