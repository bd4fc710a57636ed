import { open } from 'node:fs/promises';
import { ac3FrameBytes, adtsFrameBytes, type FrameBytes, mpegFrameBytes, oggPageBytes } from './frame-lengths.js';

// ffmpeg passes over whatever lies between the frames of these formats, and says the same of a tag as of a lost minute.

/** By ffmpeg's name for the format. */
const FRAME_BYTES: Partial<Record<string, FrameBytes>> = {
  mp3: mpegFrameBytes,
  aac: adtsFrameBytes,
  ac3: ac3FrameBytes,
  eac3: ac3FrameBytes,
  ogg: oggPageBytes,
};

const WINDOW_BYTES = 1 << 20;
/** Other data often looks like one frame, and hardly ever like this many in a row. */
const CONVINCING_FRAMES = 4;
/** Room for that many of the longest frame, an Ogg page. */
const LOOKAHEAD_BYTES = CONVINCING_FRAMES << 16;
/** The padding and lyrics that taggers leave beside a tag or at either end of a file. */
const PADDING_BYTES = 8192;
/** ffmpeg finds a false frame in a tag's picture less often than once in this many bytes. */
const BYTES_PER_FALSE_FRAME = 256;

export interface FrameSurvey {
  frames: number;
  frameBytes: number;
  /** Bytes between frames that tags and padding do not explain. */
  innerBytes: number;
  /** Such bytes before the first frame and after the last. */
  endBytes: number;
  /** At most how many packets ffmpeg makes of what is no frame, and then fails to decode. */
  falsePackets: number;
}

/** Follows the frames of a file from end to end. Undefined for another format, and for frames that state no length. */
export async function surveyFrames(
  path: string,
  format: string,
  signal?: AbortSignal,
): Promise<FrameSurvey | undefined> {
  const frameBytes = FRAME_BYTES[format];
  if (!frameBytes) return undefined;
  const survey: FrameSurvey = { frames: 0, frameBytes: 0, innerBytes: 0, endBytes: 0, falsePackets: 0 };
  let [strayBytes, taggedBytes] = [0, 0];
  function endStretch(isLast: boolean): void {
    const isEnd = isLast || survey.frames === 0;
    const padding = isEnd || taggedBytes > 0 ? PADDING_BYTES : 0;
    survey[isEnd ? 'endBytes' : 'innerBytes'] += Math.max(0, strayBytes - padding);
    survey.falsePackets += 1 + (survey.frames > 0 ? (strayBytes + taggedBytes) / BYTES_PER_FALSE_FRAME : 0);
    strayBytes = taggedBytes = 0;
  }
  const window = Buffer.allocUnsafe(WINDOW_BYTES);
  const handle = await open(path);
  try {
    for (let offset = 0, isLast = false; !isLast; ) {
      signal?.throwIfAborted();
      const bytes = window.subarray(0, (await handle.read(window, 0, WINDOW_BYTES, offset)).bytesRead);
      isLast = bytes.length < WINDOW_BYTES;
      let at = 0;
      while (at < bytes.length - (isLast ? 0 : LOOKAHEAD_BYTES)) {
        const isInStep = survey.frames > 0 && strayBytes + taggedBytes === 0;
        const frame = isInStep || opensFrames(bytes, at, frameBytes) ? frameBytes(bytes, at) : 0;
        if (frame) {
          if (strayBytes + taggedBytes > 0) endStretch(false);
          survey.frames++;
          survey.frameBytes += frame;
          // The last frame of a capture is cut, and another file may have been joined on inside it.
          at += frameBytes(bytes, at + frame) ? frame : bytesBeforeTag(bytes, at, frame);
          continue;
        }
        const tag = tagBytes(bytes, at);
        // A tag that is known only by its footer has been taken for stray bytes so far.
        const behind = Math.min(strayBytes, Math.max(0, -tag));
        strayBytes += tag > 0 ? 0 : 1 - behind;
        taggedBytes += Math.max(tag, behind);
        at += Math.max(1, tag);
      }
      offset += at;
    }
  } finally {
    await handle.close();
  }
  if (strayBytes + taggedBytes > 0) endStretch(true);
  return survey.frames > 0 ? survey : undefined;
}

function opensFrames(bytes: Buffer, at: number, frameBytes: FrameBytes): boolean {
  for (let frames = 0; frames < CONVINCING_FRAMES; frames++) {
    const length = frameBytes(bytes, at);
    if (!length) return frames > 0 && (at === bytes.length || tagBytes(bytes, at) > 0);
    at += length;
  }
  return true;
}

function bytesBeforeTag(bytes: Buffer, at: number, limit: number): number {
  const found = bytes.subarray(at, at + limit).indexOf('ID3');
  return found > 0 && tagBytes(bytes, at + found) > 0 ? found : limit;
}

/** The length of the ID3 or APE tag at `at`, or 0. It is negative for the footer of a tag that ends there. */
function tagBytes(bytes: Buffer, at: number): number {
  if (bytes[at] !== 0x49 && bytes[at] !== 0x54 && bytes[at] !== 0x41) return 0;
  const text = bytes.toString('latin1', at, at + 32);
  if (/^ID3[\cB-\cD]\0.[^\x80-\xff]{4}/s.test(text))
    return 10 + bytes.subarray(at + 6, at + 10).reduce((size, byte) => size * 128 + byte, 0);
  if (/^APETAGEX.{24}/s.test(text)) {
    const size = bytes.readUInt32LE(at + 12);
    return bytes[at + 23] & 0x20 ? 32 + size : -size;
  }
  return text.startsWith('TAG') ? 128 : 0;
}
