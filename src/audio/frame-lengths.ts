/** The length of the frame at `at`, or 0 if none starts there. */
export type FrameBytes = (bytes: Buffer, at: number) => number;

/** By the bit rate's index: MPEG-1 layers I, II and III, then MPEG-2 layer I, and its layers II and III. */
const MPEG_KILOBITS = [
  [0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448],
  [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
  [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
  [0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256],
  [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
];

export function mpegFrameBytes(bytes: Buffer, at: number): number {
  if (bytes[at] !== 0xff || !(bytes[at + 1] >= 0xe0)) return 0;
  const version = (bytes[at + 1] >> 3) & 3;
  const layer = 4 - ((bytes[at + 1] >> 1) & 3);
  const flags = bytes[at + 2];
  const rate = [44100, 48000, 32000][(flags >> 2) & 3] / [4, Number.NaN, 2, 1][version];
  const kilobits = MPEG_KILOBITS[version === 3 ? layer - 1 : Math.min(4, layer + 2)][flags >> 4];
  if (layer === 4 || !rate || !kilobits) return 0;
  const samples = layer === 1 ? 384 : layer === 3 && version !== 3 ? 576 : 1152;
  const slotBytes = layer === 1 ? 4 : 1;
  return slotBytes * (Math.floor((125 * samples * kilobits) / rate / slotBytes) + ((flags >> 1) & 1));
}

export function adtsFrameBytes(bytes: Buffer, at: number): number {
  if (bytes[at] !== 0xff || (bytes[at + 1] & 0xf6) !== 0xf0 || at + 6 > bytes.length) return 0;
  const length = (bytes.readUIntBE(at + 3, 3) >> 5) & 0x1fff;
  return length > 6 ? length : 0;
}

const AC3_KILOBITS = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 448, 512, 576, 640];

export function ac3FrameBytes(bytes: Buffer, at: number): number {
  if (bytes[at] !== 0x0b || bytes[at + 1] !== 0x77 || at + 6 > bytes.length) return 0;
  const isEnhanced = bytes[at + 5] >> 3 > 10;
  if (isEnhanced) return 2 * ((bytes.readUInt16BE(at + 2) & 0x7ff) + 1);
  const code = bytes[at + 4];
  const rate = [48000, 44100, 32000][code >> 6];
  const words = Math.floor((96000 * AC3_KILOBITS[(code & 0x3f) >> 1]) / rate);
  return words ? 2 * (words + (rate === 44100 ? code & 1 : 0)) : 0;
}

const OGG_HEADER_BYTES = 27;

export function oggPageBytes(bytes: Buffer, at: number): number {
  if (bytes[at] !== 0x4f || bytes.toString('latin1', at, at + 5) !== 'OggS\0') return 0;
  const table = at + OGG_HEADER_BYTES;
  const parts = bytes[table - 1] ?? 0;
  return bytes.subarray(table, table + parts).reduce((sum, part) => sum + part, OGG_HEADER_BYTES + parts);
}
