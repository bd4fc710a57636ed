import type { OpusDecoderHandle } from 'libopus-wasm';
import type { Warning } from '../../protocol/result.js';
import { Backlog } from '../backlog.js';
import type { PcmFormat } from '../encodings.js';
import { type Demuxer, OPUS_CLOCK, samplesIn, type Unit, unreadable } from './demuxer.js';
import { OggDemuxer } from './ogg.js';
import { WebmDemuxer } from './webm.js';

/** No method reads more, and the decoder gives it without a resampler. */
const SAMPLE_RATE = 16_000;
/** The most audio that one `read` decodes, which is a few milliseconds of work. */
const READ_SAMPLES = OPUS_CLOCK;
/** And the most that it takes from the demuxer, since a unit need hold no audio. */
const READ_UNITS = 400;
/** A browser stamps packets by the wall clock. One that is this little late follows on from the last. */
const JITTER_SAMPLES = 0.25 * OPUS_CLOCK;
/** A packet that is stamped up to this much earlier than the last was sent twice, or too late. */
const MAX_REWIND_SAMPLES = 10 * OPUS_CLOCK;
/** A stamp further back than that, or further ahead than this, is from a broken clock. */
const MAX_HOLE_SAMPLES = 3600 * OPUS_CLOCK;
/** Under the rate of an encoder that sends nothing but silence. It bounds the work that a message can cause. */
const LEAST_BYTES_PER_SECOND = 40;
const FREE_SECONDS = 60;
/** A hole is cheap however long it is, so it counts against that rate for no longer than this. */
const HOLE_COST_SAMPLES = 10 * OPUS_CLOCK;

const DEMUXERS = { OggS: OggDemuxer, '\x1aE\xdf\xa3': WebmDemuxer };
export const OPUS_SIGNATURE_BYTES = 4;

/** Takes interleaved samples, which are only lent, or the seconds of a hole. */
type Give = (piece: Float32Array | number) => void;
type Packet = Extract<Unit, { type: 'packet' }>;

/** A reader for a stream that opens as WebM or Ogg. */
export function opusReaderFor(head: Buffer): OpusReader | undefined {
  const signature = head.toString('latin1', 0, OPUS_SIGNATURE_BYTES);
  const found = Object.entries(DEMUXERS).find(([name]) => name === signature);
  return found && new OpusReader(new found[1]());
}

/** Turns Opus in a container, cut anywhere, into samples and gaps, a little at a time. */
export class OpusReader {
  /** Known once the header has been read. A later recording in the stream is decoded to the first one's channels. */
  format: PcmFormat | undefined;
  /** Set while the decoder is being made. It never rejects. */
  waiting: Promise<void> | undefined;
  /** Whether `read` may have more to give. */
  busy = false;
  #decoder: OpusDecoderHandle | undefined;
  #failure: unknown;
  #isClosed = false;
  /** Times are in samples of `OPUS_CLOCK`. This is how much has been given, holes included. */
  #position = 0;
  /** The position at which the container's clock reads 0. Unset until a recording's first packet. */
  #origin: number | undefined;
  /** The stamp of the last packet. */
  #latest = -Infinity;
  #preSkip = 0;
  /** A packet that is stamped far ahead. Its stamp may be damaged, so the next packet must bear it out. */
  #doubted: Packet | undefined;
  #isAfterDamage = false;
  #damage: { from: number; lost: number } | undefined;
  #receivedBytes = 0;
  #cost = 0;
  readonly #samples = new Backlog();

  constructor(private readonly demuxer: Demuxer) {}

  get warning(): Warning | undefined {
    if (!this.#damage) return undefined;
    const [from, lost] = [this.#damage.from, this.#damage.lost].map((samples) => (samples / OPUS_CLOCK).toFixed(1));
    const message = `The stream is damaged, first at ${from} s. At least ${lost} s of it could not be read, and count as silence. Were its chunks all sent, and in order?`;
    return { code: 'damaged_audio', message };
  }

  push(bytes: Uint8Array): void {
    this.demuxer.push(bytes);
    this.#receivedBytes += bytes.length;
    this.busy = true;
  }

  /** Hands on some of what has come. */
  read(give: Give): void {
    if (this.#failure) throw this.#failure;
    const until = this.#position + READ_SAMPLES;
    for (let units = 0; units < READ_UNITS && this.#position < until && this.busy && !this.waiting; units++) {
      const unit = this.demuxer.next();
      if (!unit) this.busy = false;
      else if (unit.type === 'head') this.#begin(unit);
      else if (unit.type === 'packet') this.#place(unit, give);
      else this.#noteDamage();
    }
    this.#release(give);
  }

  /** Call it when nothing is left to read. */
  end(give: Give): void {
    if (!this.format) throw unreadable(`This ${this.demuxer.name} ends inside its header, or holds no Opus.`);
    this.#decodeDoubted();
    this.#release(give);
  }

  /** Frees the decoder, which the garbage collector cannot. */
  close(): void {
    this.#isClosed = true;
    this.#decoder?.free();
  }

  #begin({ channels, preSkip }: Extract<Unit, { type: 'head' }>): void {
    this.#decodeDoubted();
    this.#origin = undefined;
    this.#latest = -Infinity;
    this.#preSkip = preSkip;
    this.#isAfterDamage = false;
    this.format ??= { encoding: 'pcm_f32le', sample_rate: SAMPLE_RATE, channels };
    this.waiting = this.#openDecoder(this.format.channels === 1 ? 1 : 2);
  }

  async #openDecoder(channels: 1 | 2): Promise<void> {
    this.#decoder?.free();
    try {
      const { createDecoder } = await import('libopus-wasm');
      this.#decoder = await createDecoder({ sampleRate: SAMPLE_RATE, channels });
      if (this.#isClosed) this.close();
    } catch (error) {
      this.#failure = error;
    }
    this.waiting = undefined;
  }

  #place(packet: Packet, give: Give): void {
    if (packet.bytes.length === 0) return;
    const back = this.#latest - packet.time;
    if (back >= (this.#isAfterDamage ? 0 : JITTER_SAMPLES) && back < MAX_REWIND_SAMPLES) {
      this.#noteDamage();
      return;
    }
    this.#origin ??= this.#position - (this.#isAfterDamage ? 0 : packet.time);
    const lead = this.#origin + packet.time - this.#position;
    const doubted = this.#doubted;
    this.#doubted = undefined;
    const isAhead = lead > (this.#isAfterDamage ? 0 : JITTER_SAMPLES) && lead <= MAX_HOLE_SAMPLES;
    if (isAhead && !doubted) {
      this.#doubted = { ...packet, bytes: Uint8Array.from(packet.bytes) };
      return;
    }
    if (doubted) {
      const hole = Math.min(this.#origin + doubted.time - this.#position, lead - samplesIn(doubted.bytes));
      if (hole > 0) this.#leaveHole(hole, give);
      this.#decode(doubted);
    }
    this.#isAfterDamage = false;
    if (back >= MAX_REWIND_SAMPLES || lead > MAX_HOLE_SAMPLES) {
      this.#origin = this.#position - packet.time;
      this.#damage ??= { from: this.#position, lost: 0 };
    }
    this.#latest = packet.time;
    this.#decode(packet);
  }

  /** No packet will come to bear out its stamp, so it follows on from the last. */
  #decodeDoubted(): void {
    if (this.#doubted) this.#decode(this.#doubted);
    this.#doubted = undefined;
  }

  #leaveHole(samples: number, give: Give): void {
    if (this.#damage && this.#isAfterDamage) this.#damage.lost += samples;
    this.#release(give);
    this.#advance(samples, Math.min(samples, HOLE_COST_SAMPLES));
    give(samples / OPUS_CLOCK);
  }

  #decode({ bytes }: Packet): void {
    const decoder = this.#decoder as OpusDecoderHandle;
    let samples: Float32Array;
    try {
      samples = decoder.decodeFloat(bytes);
    } catch {
      this.#noteDamage();
      return;
    }
    const perTick = (decoder.channels * SAMPLE_RATE) / OPUS_CLOCK;
    const length = Math.round(samples.length / perTick);
    const skipped = Math.min(this.#preSkip, length);
    this.#preSkip -= skipped;
    if (this.#origin !== undefined) this.#origin -= skipped;
    this.#advance(length - skipped, length);
    this.#samples.append(samples.subarray(Math.round((skipped * SAMPLE_RATE) / OPUS_CLOCK) * decoder.channels));
  }

  #advance(samples: number, cost: number): void {
    this.#position += samples;
    this.#cost += cost;
    const readBytes = this.#receivedBytes - this.demuxer.unreadBytes;
    if (this.#cost / OPUS_CLOCK <= FREE_SECONDS + readBytes / LEAST_BYTES_PER_SECOND) return;
    throw unreadable(
      `Opus must take at least ${LEAST_BYTES_PER_SECOND} bytes for each second of audio, and this has ${Math.round(this.#position / OPUS_CLOCK)} s in ${readBytes} bytes. Send a gap for a long silence.`,
    );
  }

  #release(give: Give): void {
    if (this.#samples.length > 0) give(this.#samples.take(this.#samples.length));
  }

  #noteDamage(): void {
    this.#isAfterDamage = true;
    this.#damage ??= { from: this.#position, lost: 0 };
  }
}
