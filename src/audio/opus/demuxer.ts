import { WhospokeError } from '../../errors.js';

/** Opus counts time in samples at this rate, whatever rate it is decoded at. */
export const OPUS_CLOCK = 48_000;
/** The longest packet is 120 ms, in 48 frames of up to 1,275 bytes. */
export const MAX_PACKET_BYTES = 61_440;

/** What a container holds, in order. A packet's bytes are valid until the demuxer's next `push`. */
export type Unit =
  /** A recording begins, with a clock of its own. */
  | { type: 'head'; channels: number; preSkip: number }
  /** `time` is where the container puts its start, in samples of `OPUS_CLOCK`. */
  | { type: 'packet'; bytes: Uint8Array; time: number }
  /** Bytes were passed over that could not be read. */
  | { type: 'damage' };

/** Takes a container's bytes, cut anywhere. What it gives does not depend on the cuts. */
export abstract class Demuxer {
  abstract readonly name: string;
  /** What has not been read yet. */
  protected bytes: Buffer = Buffer.alloc(0);

  get unreadBytes(): number {
    return this.bytes.length;
  }

  push(received: Uint8Array): void {
    this.bytes = Buffer.concat([this.bytes, received]);
  }

  /** Gives nothing if more bytes are needed. */
  abstract next(): Unit | undefined;

  protected take(count: number): Buffer {
    const taken = this.bytes.subarray(0, count);
    this.bytes = this.bytes.subarray(count);
    return taken;
  }
}

export function unreadable(cause: string): WhospokeError {
  return new WhospokeError('invalid_audio', cause);
}

export function isOpusHead(bytes: Buffer): boolean {
  return bytes.length >= 19 && bytes.toString('latin1', 0, 8) === 'OpusHead';
}

/** Reads the identification header of RFC 7845, section 5.1, which WebM carries too. */
export function headOf(bytes: Buffer): Unit {
  const [channels, isMapped, streams] = [bytes[9], bytes[18] !== 0, bytes[19]];
  if (channels < 1 || channels > 2 || (isMapped && streams !== 1)) {
    throw unreadable(
      `A stream takes Opus in mono or ordinary stereo, and this has ${channels} separate channels. Send PCM.`,
    );
  }
  return { type: 'head', channels, preSkip: bytes.readUInt16LE(10) };
}

/** How long a packet says that it lasts, in samples of `OPUS_CLOCK` (RFC 6716, section 3.1). */
export function samplesIn(packet: Uint8Array): number {
  if (packet.length === 0) return 0;
  const [configuration, code] = [packet[0] >> 3, packet[0] & 3];
  const frames = code < 3 ? Math.min(code + 1, 2) : (packet[1] ?? 0) & 63;
  if (configuration < 12) return frames * [480, 960, 1920, 2880][configuration & 3];
  return frames * (configuration < 16 ? 480 << (configuration & 1) : 120 << (configuration & 3));
}
