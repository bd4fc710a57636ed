import { Demuxer, headOf, isOpusHead, MAX_PACKET_BYTES, OPUS_CLOCK, type Unit, unreadable } from './demuxer.js';

/** The ids of Matroska's elements (RFC 9559). */
const ID = {
  ebml: 0x1a45dfa3,
  segment: 0x18538067,
  info: 0x1549a966,
  timestampScale: 0x2ad7b1,
  tracks: 0x1654ae6b,
  trackEntry: 0xae,
  trackNumber: 0xd7,
  codecId: 0x86,
  codecPrivate: 0x63a2,
  cluster: 0x1f43b675,
  timestamp: 0xe7,
  blockGroup: 0xa0,
  block: 0xa1,
  simpleBlock: 0xa3,
};
/** A live recorder cannot know these elements' sizes, so their children are read as if they followed them. */
const ENTERED = new Set([ID.segment, ID.info, ID.tracks, ID.trackEntry, ID.cluster, ID.blockGroup]);
const READ = new Set([ID.timestampScale, ID.trackNumber, ID.codecId, ID.codecPrivate, ID.timestamp]);
/** What may stand among the clusters: SeekHead, Cues, Tags, Chapters, Attachments and BlockAdditions. */
const LARGE_EXTRAS = new Set([0x114d9b74, 0x1c53bb6b, 0x1254c367, 0x1043a770, 0x1941a469, 0x75a1]);
/** And CRC-32, Void, Position, PrevSize, BlockDuration, ReferenceBlock and DiscardPadding, which hold a number at most. */
const SMALL_EXTRAS = new Set([0xbf, 0xec, 0xa7, 0xab, 0x9b, 0xfb, 0x75a2]);
const MAX_NUMBER_BYTES = 8;
/** For an element that is passed over, such as a picture. */
const MAX_SKIPPED_BYTES = 16 * 1024 * 1024;
const MAX_TRACKS = 64;
/** A block opens with its track, its time from the cluster's, and flags. */
const BLOCK_HEADER_BYTES = 4;
const LACING = 0x06;
const NANOSECONDS_PER_TICK = 1e6;

interface Track {
  number?: number;
  codec?: string;
  head?: Buffer;
}

/** Finds the first Opus track's packets in WebM, and in any recording that follows it. */
export class WebmDemuxer extends Demuxer {
  readonly name = 'WebM';
  #tracks: Track[] = [];
  /** Chosen at a recording's first cluster. */
  #track: Track | undefined;
  #nanosecondsPerTick = NANOSECONDS_PER_TICK;
  #clusterTicks = 0;
  #skippedBytes = 0;
  #hasPackets = false;
  #isLost = false;

  next(): Unit | undefined {
    for (;;) {
      if (this.#skippedBytes > 0) this.#skippedBytes -= this.take(this.#skippedBytes).length;
      if (this.#isLost && !this.#findFooting()) return undefined;
      const unit = this.#readElement();
      if (unit !== 'more') return unit;
    }
  }

  /** A block's time counts from its cluster's, which may be among what was lost. So reading goes on at a cluster. */
  #findFooting(): boolean {
    const { bytes } = this;
    let at = 0;
    for (; at + 4 <= bytes.length; at++) {
      const id = bytes.readUInt32BE(at);
      if (id === ID.ebml || id === ID.cluster) break;
    }
    this.#isLost = at + 4 > bytes.length;
    this.take(at);
    return !this.#isLost;
  }

  #readElement(): Unit | 'more' | undefined {
    const { bytes } = this;
    if (bytes.length === 0) return undefined;
    const idBytes = lengthOf(bytes[0]);
    if (idBytes > 4) return this.#lose();
    if (bytes.length <= idBytes) return undefined;
    const start = idBytes + lengthOf(bytes[idBytes]);
    if (start - idBytes > MAX_NUMBER_BYTES) return this.#lose();
    if (bytes.length < start) return undefined;
    const id = bytes.readUIntBE(0, idBytes);
    const size = numberOf(bytes.subarray(idBytes + 1, start), bytes[idBytes] & (0xff >> (start - idBytes)));
    if (ENTERED.has(id)) return this.#enter(id, start);
    if (this.#track && (id === ID.simpleBlock || id === ID.block)) return this.#readBlock(start, size);
    if (size > this.#mostBytesOf(id)) return this.#lose();
    if (id === ID.ebml) [this.#tracks, this.#track, this.#nanosecondsPerTick] = [[], undefined, NANOSECONDS_PER_TICK];
    if (!READ.has(id) || size > MAX_PACKET_BYTES) return this.#skip(start + size);
    if (bytes.length < start + size) return undefined;
    this.#note(id, this.take(start + size).subarray(start));
    return 'more';
  }

  /** Among the clusters, what is not expected is damage: to pass over it could cost the rest of the stream. */
  #mostBytesOf(id: number): number {
    if (!this.#track || id === ID.ebml || LARGE_EXTRAS.has(id)) return MAX_SKIPPED_BYTES;
    return id === ID.timestamp || SMALL_EXTRAS.has(id) ? MAX_NUMBER_BYTES : -1;
  }

  #enter(id: number, start: number): Unit | 'more' {
    if (this.#track && id !== ID.cluster && id !== ID.blockGroup) return this.#lose();
    this.take(start);
    if (id === ID.trackEntry && this.#tracks.push({}) > MAX_TRACKS)
      throw unreadable(`A stream's WebM may have ${MAX_TRACKS} tracks.`);
    if (id !== ID.cluster || this.#track) return 'more';
    this.#track = this.#tracks.find(({ codec }) => codec === 'A_OPUS');
    if (this.#track?.head) return headOf(this.#track.head);
    const codecs = this.#tracks.map(({ codec }) => JSON.stringify(codec)).join(' and ');
    const cause = this.#track || !codecs ? 'has a damaged header' : `holds ${codecs}`;
    throw unreadable(
      `This WebM ${cause}, and a stream takes only Opus. Record with the type "audio/webm;codecs=opus".`,
    );
  }

  #note(id: number, value: Buffer): void {
    const track = this.#tracks.at(-1) ?? {};
    if (id === ID.timestamp) this.#clusterTicks = numberOf(value);
    else if (id === ID.timestampScale) this.#nanosecondsPerTick = numberOf(value);
    else if (id === ID.trackNumber) track.number = numberOf(value);
    else if (id === ID.codecId) track.codec = value.toString('latin1', 0, 32).replace(/\0+$/, '');
    else if (isOpusHead(value)) track.head = Buffer.from(value.subarray(0, 32));
  }

  #readBlock(start: number, size: number): Unit | 'more' | undefined {
    const { bytes } = this;
    if (size < BLOCK_HEADER_BYTES || size > MAX_SKIPPED_BYTES) return this.#lose();
    if (bytes.length < start + BLOCK_HEADER_BYTES) return undefined;
    const track = this.#tracks.find(({ number }) => number === bytes[start] - 0x80);
    if (!track) return this.#lose();
    if (track !== this.#track) return this.#skip(start + size);
    const isLaced = (bytes[start + 3] & LACING) !== 0;
    if (isLaced && !this.#hasPackets)
      throw unreadable('This WebM has several packets in a block, which no live recorder writes. Send it as a job.');
    if (isLaced || size > MAX_PACKET_BYTES) return this.#lose();
    if (bytes.length < start + size) return undefined;
    this.#hasPackets = true;
    const ticks = this.#clusterTicks + bytes.readInt16BE(start + 1);
    const time = Math.round((ticks * this.#nanosecondsPerTick * OPUS_CLOCK) / 1e9);
    return { type: 'packet', bytes: this.take(start + size).subarray(start + BLOCK_HEADER_BYTES), time };
  }

  #skip(count: number): 'more' {
    this.#skippedBytes = count;
    return 'more';
  }

  #lose(): Unit {
    this.take(1);
    this.#isLost = true;
    return { type: 'damage' };
  }
}

/** The length of a variable-size integer, from its first byte. */
function lengthOf(first: number): number {
  return Math.clz32(first) - 23;
}

function numberOf(bytes: Buffer, first = 0): number {
  return bytes.reduce((value, byte) => 256 * value + byte, first);
}
