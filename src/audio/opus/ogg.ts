import { Demuxer, headOf, isOpusHead, MAX_PACKET_BYTES, samplesIn, type Unit, unreadable } from './demuxer.js';

const CAPTURE_PATTERN = Buffer.from('OggS\0', 'latin1');
const HEADER_BYTES = 27;
const CHECKSUM = { start: 22, end: 26 };
const [CONTINUED, FIRST_PAGE] = [1, 2];
/** False pages may overlap, so only so many of their bytes are checked for each byte that has come. */
const CHECKS_PER_BYTE = 4;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

/** Finds the first Opus stream's packets in Ogg pages (RFC 3533), and those of any that is chained on. */
export class OggDemuxer extends Demuxer {
  readonly name = 'Ogg';
  readonly #units: Unit[] = [];
  #stream: { serial: number; nextPage: number; hasAudio: boolean } | undefined;
  /** The pieces of a packet that goes on in the next page. Unset while the rest of one is being passed over. */
  #pieces: Buffer[] | undefined = [];
  #passedBytes = 0;
  #falseBytes = 0;
  #isLost = false;

  next(): Unit | undefined {
    while (this.#units.length === 0 && this.#readPage());
    return this.#units.shift();
  }

  /** Returns whether it got anywhere. */
  #readPage(): boolean {
    const { bytes } = this;
    if (bytes.length < HEADER_BYTES) return false;
    const start = bytes.indexOf(CAPTURE_PATTERN);
    if (start !== 0) return this.#lose(start > 0 ? start : bytes.length - CAPTURE_PATTERN.length + 1);
    const bodyStart = HEADER_BYTES + bytes[HEADER_BYTES - 1];
    const lacing = bytes.subarray(HEADER_BYTES, bodyStart);
    const length = lacing.reduce((sum, size) => sum + size, bodyStart);
    if (bytes.length < length) return false;
    if (!hasRightChecksum(bytes.subarray(0, length))) {
      this.#falseBytes += length;
      // A page that lost its middle has swallowed the start of the next one.
      return this.#lose(this.#falseBytes > CHECKS_PER_BYTE * (this.#passedBytes + length) ? length : 1);
    }
    this.#isLost = false;
    this.#passedBytes += length;
    this.#open(this.take(length), lacing, bodyStart);
    return true;
  }

  #lose(count: number): true {
    if (!this.#isLost) this.#units.push({ type: 'damage' });
    this.#isLost = true;
    this.#passedBytes += this.take(count).length;
    return true;
  }

  #open(page: Buffer, lacing: Buffer, bodyStart: number): void {
    const [flags, serial, number] = [page[5], page.readUInt32LE(14), page.readUInt32LE(18)];
    const body = page.subarray(bodyStart);
    if (flags & FIRST_PAGE) {
      // The first pages of streams that play together come in a row.
      if (!isOpusHead(body) || this.#stream?.hasAudio === false) return;
      this.#stream = { serial, nextPage: number + 1, hasAudio: false };
      this.#pieces = [];
      this.#units.push(headOf(body));
      return;
    }
    const stream = this.#stream;
    if (!stream) {
      throw unreadable(
        'This Ogg does not open with an Opus header. A stream takes no other codec, and needs the recording from its first byte.',
      );
    }
    // A page that comes again, or too late, has had its time.
    if (serial !== stream.serial || number < stream.nextPage) return;
    if (number > stream.nextPage) this.#units.push({ type: 'damage' });
    if (!(flags & CONTINUED)) this.#pieces = [];
    else if (number > stream.nextPage) this.#pieces = undefined;
    stream.nextPage = number + 1;
    stream.hasAudio = true;
    const packets = this.#packetsIn(body, lacing).filter((packet) => packet.toString('latin1', 0, 8) !== 'OpusTags');
    // The granule position is where the page's last whole packet ends.
    let time = packets.reduce((end, packet) => end - samplesIn(packet), Number(page.readBigInt64LE(6)));
    for (const bytes of packets) {
      this.#units.push({ type: 'packet', bytes, time });
      time += samplesIn(bytes);
    }
  }

  #packetsIn(body: Buffer, lacing: Buffer): Buffer[] {
    const packets: Buffer[] = [];
    let [start, end] = [0, 0];
    for (const size of lacing) {
      end += size;
      if (size === 255) continue;
      const piece = body.subarray(start, end);
      if (this.#pieces) packets.push(this.#pieces.length > 0 ? Buffer.concat([...this.#pieces, piece]) : piece);
      this.#pieces = [];
      start = end;
    }
    if (start < end) this.#pieces?.push(body.subarray(start));
    // Only tags, with a picture in them, are longer.
    if (this.#pieces && this.#pieces.reduce((sum, { length }) => sum + length, 0) > MAX_PACKET_BYTES)
      this.#pieces = undefined;
    return packets;
  }
}

function hasRightChecksum(page: Buffer): boolean {
  let crc = 0;
  for (let at = 0; at < page.length; at++) {
    const byte = at >= CHECKSUM.start && at < CHECKSUM.end ? 0 : page[at];
    crc = (crc << 8) ^ CRC_TABLE[(crc >>> 24) ^ byte];
  }
  return crc === page.readInt32LE(CHECKSUM.start);
}
