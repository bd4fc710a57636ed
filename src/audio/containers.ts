import { adtsFrameBytes, type FrameBytes, mpegFrameBytes } from './frame-lengths.js';

/** Enough to hold the header of an MP3's second frame. */
export const SIGNATURE_BYTES = 1536;

const SIGNATURES: [name: string, signature: RegExp][] = [
  ['MP3', /^ID3[^\t-\xff]\0/],
  ['WebM or Matroska', /^\cZE\xdf\xa3/],
  ['Ogg', /^OggS/],
  ['FLAC', /^fLaC/],
  ['MP4 or M4A', /^....ftyp/s],
  ['AMR', /^#!AMR/],
  ['AIFF', /^FORM....AIF/s],
  ['AVI', /^RIFF....AVI /s],
  ['CAF', /^caff\0/],
  ['Sun AU', /^\.snd\0/],
  ['NIST SPHERE', /^NIST_1A/],
  ['WMA', /^0&\xb2u\x8ef/],
  ['Wave64', /^riff\.\x91/],
  ['big-endian WAV', /^RIFX....WAVE/s],
  ['WavPack', /^wvpk....[\cB-\cP]\cD/s],
  ['FLV', /^FLV\cA/],
];

/** Names the container or codec that `head` opens with, if it is one that people mistake for PCM. */
export function containerOf(head: Buffer): string | undefined {
  const text = head.toString('latin1', 0, 12);
  const signed = SIGNATURES.find(([, signature]) => signature.test(text));
  if (signed) return signed[0];
  if (opensWithFrames(head, mp3FrameBytes)) return 'MP3';
  if (opensWithFrames(head, adtsFrameBytes)) return 'AAC';
  return undefined;
}

/**
 * Quiet PCM often looks like one frame header, so every frame in the head must lead to another like it. A steady or
 * periodic signal could pass that too, but unlike compressed data it uses few byte values or repeats itself. So does
 * compressed silence, which is known by its encoder's name or by the mark of variable-rate AAC.
 */
function opensWithFrames(head: Buffer, frameBytes: FrameBytes): boolean {
  const end = Math.min(head.length, SIGNATURE_BYTES);
  let frames = 0;
  for (let offset = 0; offset + 6 <= end; frames++) {
    const length = head[offset + 1] === head[1] ? frameBytes(head, offset) : 0;
    if (!length) return false;
    offset += length;
  }
  if (frames < 2) return false;
  const encoderTag = /Xing|Info|LAME|Lav[cf]/.test(head.toString('latin1', 0, end));
  const variableRateAac = frameBytes === adtsFrameBytes && (head.readUInt16BE(5) & 0x1fff) === 0x1ffc;
  return encoderTag || variableRateAac || looksRandom(head.subarray(0, end));
}

/** Whether even and odd bytes both take most values, which the high bytes of ordinary PCM do not. */
export function looksRandom(bytes: Buffer): boolean {
  return [0, 1].every((parity) => new Set(bytes.filter((_, index) => index % 2 === parity)).size > 200);
}

/** Layer III alone. Quiet PCM is full of bytes that read as a header of layer I. */
function mp3FrameBytes(head: Buffer, offset: number): number {
  return (head[offset + 1] & 0x06) === 0x02 ? mpegFrameBytes(head, offset) : 0;
}
