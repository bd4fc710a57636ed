import { WhospokeError } from '../errors.js';
import { MAX_CHANNELS } from '../protocol/audio-format.js';
import { MAX_GAP_SECONDS } from '../protocol/limits.js';
import type { PcmFormat } from './encodings.js';

// ffmpeg hands its samples over in Matroska, which gives each packet its time, and holes are filled here. Its own
// filter for that holds a whole hole in memory, and starts again from zero when a file changes format midway.

/** Segment, Tracks, TrackEntry, Audio, Cluster and BlockGroup: the elements that hold the ones we need. */
const PARENTS = new Set([0x18538067, 0x1654ae6b, 0xae, 0xe1, 0x1f43b675, 0xa0]);
const [SAMPLE_RATE, CHANNELS, CLUSTER_TIME, SIMPLE_BLOCK, BLOCK] = [0xb5, 0x9f, 0xe7, 0xa3, 0xa1];
/** A track number, milliseconds from the cluster's time, and flags. */
const BLOCK_HEADER_BYTES = 4;
const SAMPLE_BYTES = 4;
const CHUNK_SAMPLES = 1 << 16;

/** Timestamps wander by less than this with nothing missing. */
const JITTER_SECONDS = 0.05;
/** A packet that is earlier than this belongs to a second recording joined on, and follows the first. */
const LONGEST_OVERLAP_SECONDS = 1;

/** Lays the float packets of a Matroska stream, cut anywhere, on the clock that a player shows. */
export class TimedPcmReader {
  readonly format: PcmFormat = { sample_rate: 0, channels: 1, encoding: 'pcm_f32le' };
  /** The silence that was put in after the sound began: its length, and where the first of it starts. */
  readonly holes = { seconds: 0, start: 0 };
  #rest: Buffer = Buffer.alloc(0);
  #clusterMilliseconds = 0;
  #lastSeconds = -Infinity;
  #frames = 0;
  readonly #chunk = new Float32Array(CHUNK_SAMPLES);
  readonly #chunkBytes = new Uint8Array(this.#chunk.buffer);
  #filled = 0;

  /** `name` is for messages. Without `followsTimes`, packets are put end to end. */
  constructor(
    private readonly name: string,
    private readonly followsTimes: boolean,
  ) {}

  get seconds(): number {
    return this.#frames && this.#frames / this.format.sample_rate;
  }

  /** The chunks of interleaved samples that `received` completes. Each overwrites the last. */
  *push(received: Buffer): Generator<Float32Array> {
    const bytes = this.#rest.length > 0 ? Buffer.concat([this.#rest, received]) : received;
    let offset = 0;
    for (let element = elementAt(bytes, 0); element; element = elementAt(bytes, offset)) {
      const { id, start, end } = element;
      if (id === SAMPLE_RATE) this.format.sample_rate = bytes.readDoubleBE(start);
      if (id === CHANNELS) this.format.channels = bytes.readUIntBE(start, end - start);
      if (id === CLUSTER_TIME) this.#clusterMilliseconds = bytes.readUIntBE(start, Math.min(6, end - start));
      if (id === SIMPLE_BLOCK || id === BLOCK) {
        const seconds = (this.#clusterMilliseconds + bytes.readInt16BE(start + 1)) / 1000;
        yield* this.#place(bytes.subarray(start + BLOCK_HEADER_BYTES, end), seconds);
      }
      offset = end;
    }
    this.#rest = bytes.subarray(offset);
  }

  /** The last, unfinished chunk. */
  flush(): Float32Array {
    return this.#chunk.subarray(0, this.#filled);
  }

  *#place(packet: Buffer, seconds: number): Generator<Float32Array> {
    const { sample_rate, channels } = this.format;
    if (channels > MAX_CHANNELS) throw this.#refusal(`has ${channels} channels, not 1 to ${MAX_CHANNELS}`);
    // ffmpeg repeats the last time for packets whose own runs backwards.
    const lead = this.followsTimes && seconds > this.#lastSeconds ? seconds - this.seconds : 0;
    this.#lastSeconds = seconds;
    if (lead > MAX_GAP_SECONDS)
      throw this.#refusal(`has a hole of more than ${MAX_GAP_SECONDS / 3600} hours in its sound`);
    const shift =
      Math.abs(lead) > JITTER_SECONDS && lead > -LONGEST_OVERLAP_SECONDS ? Math.round(lead * sample_rate) : 0;
    if (shift > 0 && this.#frames > 0) {
      this.holes.start ||= this.seconds;
      this.holes.seconds += lead;
    }
    if (shift > 0) yield* this.#append(shift * channels);
    const kept = packet.subarray(Math.max(0, -shift) * channels * SAMPLE_BYTES);
    yield* this.#append(kept.length / SAMPLE_BYTES, kept);
  }

  /** Adds `count` samples: those of `packet`, or else silence. */
  *#append(count: number, packet?: Buffer): Generator<Float32Array> {
    this.#frames += count / this.format.channels;
    // Whole frames in every chunk.
    const capacity = CHUNK_SAMPLES - (CHUNK_SAMPLES % this.format.channels);
    for (let done = 0; done < count; ) {
      const taken = Math.min(count - done, capacity - this.#filled);
      if (packet)
        packet.copy(this.#chunkBytes, this.#filled * SAMPLE_BYTES, done * SAMPLE_BYTES, (done + taken) * SAMPLE_BYTES);
      else this.#chunk.fill(0, this.#filled, this.#filled + taken);
      done += taken;
      this.#filled += taken;
      if (this.#filled < capacity) return;
      yield this.flush();
      this.#filled = 0;
    }
  }

  #refusal(reason: string): WhospokeError {
    return new WhospokeError('invalid_audio', `${this.name} ${reason}.`);
  }
}

/** The element at `offset` if all of it has come. A parent ends where its children start. */
function elementAt(bytes: Buffer, offset: number): { id: number; start: number; end: number } | undefined {
  // The leading zeros of a number's first byte count the bytes that follow it.
  const after = (at: number) => at + Math.clz32(bytes[at]) - 23;
  const sizeOffset = after(offset);
  const start = after(sizeOffset);
  if (start > bytes.length) return undefined;
  const id = bytes.readUIntBE(offset, sizeOffset - offset);
  if (PARENTS.has(id)) return { id, start, end: start };
  let size = bytes[sizeOffset] & (0xff >> (start - sizeOffset));
  for (let at = sizeOffset + 1; at < start; at++) size = size * 256 + bytes[at];
  return start + size <= bytes.length ? { id, start, end: start + size } : undefined;
}
