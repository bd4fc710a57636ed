import type { FileHandle } from 'node:fs/promises';
import { WhospokeError } from '../errors.js';
import { containerOf } from './containers.js';
import { damaged } from './damage.js';
import { oggPageBytes } from './frame-lengths.js';
import { isPlaceholder, isWav, wavLayout } from './wav-header.js';

export interface OpenFile {
  handle: FileHandle;
  size: number;
  /** Its first megabyte. */
  head: Buffer;
}

/** How many of a file's top-level parts are followed. Past that, ffmpeg's own complaints have to do. */
const MAX_PARTS = 100_000;
const MAX_OGG_PAGE_BYTES = 65_307;
/** Every header that is read here fits in this. */
const SMALLEST_FILE_BYTES = 27;
/** Less than this after the last fragment of an MP4 is padding or a tag. */
const MP4_TRAILER_BYTES = 1024;
const MP4_BOX = /^(ftyp|styp|moov|moof|mdat|sidx|free|skip|wide|uuid|meta|udta|pdin|emsg|prft)$/;
const ASF_FILE_PROPERTIES = Buffer.from('a1dcab8c47a9cf118ee400c00c205365', 'hex');

/** By container, the least size that a whole file can have; 0 when it was written as a stream and cannot tell. */
const ANNOUNCED_BYTES: Partial<Record<string, (file: OpenFile, name: string) => number | Promise<number>>> = {
  AIFF: ({ head }) => known(head.readUInt32BE(4)),
  AVI: ({ head }) => known(head.readUInt32LE(4)),
  'big-endian WAV': ({ head }) => known(head.readUInt32BE(4)),
  'Sun AU': ({ head }) => head.readUInt32BE(4) + known(head.readUInt32BE(8)),
  Wave64: ({ head }) => knownLong(head.readBigUInt64LE(16)),
  CAF: (file) =>
    endOfParts(file, 8, 12, (part) => part.readBigInt64BE(4) >= 0 && 12 + knownLong(part.readBigUInt64BE(4))),
  'MP4 or M4A': mp4Bytes,
  'NIST SPHERE': sphereBytes,
  Ogg: oggBytes,
  WMA: asfBytes,
};

export function truncated(name: string, evidence: string): WhospokeError {
  return new WhospokeError('invalid_audio', `${name} is cut short: ${evidence}. Copy or upload the whole file again.`);
}

/** Throws if a file is smaller than its container says. What takes decoding to find is left to `FfmpegLog`. */
export async function checkWhole(file: OpenFile, name: string): Promise<void> {
  const { head, size } = file;
  const measure = isWav(head) ? wavBytes : size >= SMALLEST_FILE_BYTES && ANNOUNCED_BYTES[containerOf(head) ?? ''];
  const announced = measure ? await measure(file, name) : 0;
  if (announced > size)
    throw truncated(name, `it has ${size} bytes, and its container announces at least ${announced}`);
}

function known(bytes: number): number {
  // sox has a placeholder of its own for AIFF.
  return isPlaceholder(bytes) || bytes >>> 12 === 0x7f000 ? 0 : bytes;
}

function knownLong(bytes: bigint): number {
  return bytes < Number.MAX_SAFE_INTEGER ? Number(bytes) : 0;
}

function wavBytes({ head, size }: OpenFile): number {
  const layout = wavLayout(head);
  // Some recorders write the size of the file, or of its RIFF chunk, as that of the samples.
  if (!layout || [Infinity, size, size - 8].includes(layout.dataBytes)) return 0;
  return layout.dataOffset + layout.dataBytes;
}

function sphereBytes({ head }: OpenFile): number {
  const text = head.toString('latin1', 0, 1024);
  const field = (name: string) => Number(new RegExp(`^${name} -\\w+ (\\d+)`, 'm').exec(text)?.[1] ?? 0);
  if (text.includes('embedded-')) return 0;
  return Number(text.slice(8, 16)) + field('sample_count') * field('channel_count') * field('sample_n_bytes');
}

function asfBytes({ head }: OpenFile): number {
  const at = head.indexOf(ASF_FILE_PROPERTIES);
  const isStream = at < 0 || at + 92 > head.length || head[at + 88] & 1;
  return isStream ? 0 : knownLong(head.readBigUInt64LE(at + 40));
}

async function mp4Bytes(file: OpenFile, name: string): Promise<number> {
  let isFragmented = false;
  let type = '';
  const end = await endOfParts(file, 0, 8, (box) => {
    type = box.toString('latin1', 4, 8);
    isFragmented ||= type === 'moof';
    // Phones append data of their own, which is no box.
    if (!MP4_BOX.test(type)) return false;
    const size = box.readUInt32BE(0);
    return size === 1 ? knownLong(box.readBigUInt64BE(8)) : size;
  });
  // Fragments are found only through one another, so ffmpeg takes a broken one for the end.
  if (isFragmented && !/^[\w ]{4}$/.test(type) && file.size - end > MP4_TRAILER_BYTES)
    throw damaged(name, `its fragments break off at byte ${end} of ${file.size}`);
  return end;
}

/** Follows parts that each open with their size, for as long as `sizeOf` knows it, and returns where the last ends. */
async function endOfParts(
  { handle, size }: OpenFile,
  offset: number,
  headerBytes: number,
  sizeOf: (header: Buffer) => number | false,
): Promise<number> {
  for (let parts = 0; offset + headerBytes <= size && parts < MAX_PARTS; parts++) {
    const partBytes = sizeOf((await handle.read(Buffer.alloc(16), 0, 16, offset)).buffer);
    if (!partBytes) break;
    offset += partBytes;
  }
  return offset;
}

/** Where the last page ends. A stream that was recorded up to the end of a page counts as whole. */
async function oggBytes({ handle, size }: OpenFile): Promise<number> {
  const tail = Buffer.alloc(Math.min(size, MAX_OGG_PAGE_BYTES));
  const tailOffset = size - tail.length;
  await handle.read(tail, 0, tail.length, tailOffset);
  const page = tail.lastIndexOf('OggS\0');
  return page < 0 ? 0 : tailOffset + page + oggPageBytes(tail, page);
}
