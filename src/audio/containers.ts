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
function opensWithFrames(head: Buffer, frameBytes: (head: Buffer, offset: number) => number): boolean {
  const end = Math.min(head.length, SIGNATURE_BYTES);
  let frames = 0;
  for (let offset = 0; offset + 6 <= end; frames++) {
    const length = head[offset] === 0xff && head[offset + 1] === head[1] ? frameBytes(head, offset) : 0;
    if (!(length > 6)) return false;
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

function mp3FrameBytes(head: Buffer, offset: number): number {
  if ((head[offset + 1] & 0xe6) !== 0xe2) return 0;
  const version = (head[offset + 1] >> 3) & 3;
  const kilobits =
    version === 3
      ? [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320]
      : [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
  const flags = head[offset + 2];
  const rate = [44100, 48000, 32000][(flags >> 2) & 3] / [4, Number.NaN, 2, 1][version];
  return Math.floor(((version === 3 ? 144000 : 72000) * kilobits[flags >> 4]) / rate) + ((flags >> 1) & 1);
}

function adtsFrameBytes(head: Buffer, offset: number): number {
  return (head[offset + 1] & 0xf6) === 0xf0 ? (head.readUIntBE(offset + 3, 3) >> 5) & 0x1fff : 0;
}
