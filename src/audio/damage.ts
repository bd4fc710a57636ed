import { WhospokeError } from '../errors.js';
import type { Warning } from '../protocol/result.js';
import type { FfmpegLog } from './ffmpeg-log.js';
import type { FrameSurvey } from './frames.js';
import type { TimedPcmReader } from './timed-pcm.js';

/** A join between two captures loses less than this. */
const HARMLESS_SECONDS = 0.1;
/** A file is refused if its times may be wrong by more than this, or if more is missing from its end. */
const TOLERATED_SECONDS = 0.5;
/** No trailer or padding takes this share of a file. */
const LARGEST_END_SHARE = 0.25;
/** A capture starts and ends inside a packet. */
const HARMLESS_BAD_PACKETS = 2;

export function damaged(name: string, evidence: string): WhospokeError {
  const advice = 'Use a whole copy, or save what is left with "ffmpeg -i FILE rest.wav", whose times may be early.';
  return new WhospokeError('invalid_audio', `${name} is damaged: ${evidence}. ${advice}`);
}

/** Throws if damage took a file's end or moved its times. Gives a warning for other damage. */
export function judgeDamage(
  name: string,
  log: FfmpegLog,
  decoded: TimedPcmReader,
  survey: FrameSurvey | undefined,
): Warning | undefined {
  if (log.lostStretch) throw damaged(name, `part of it cannot be read (ffmpeg: ${log.lostStretch})`);
  const evidence = survey ? lostFrames(name, log, decoded, survey) : lostPackets(name, log, decoded);
  return evidence ? { code: 'damaged_audio', message: `${name} is damaged: ${evidence}.` } : undefined;
}

/** Frames have no times of their own, so all that follows a lost one is early. */
function lostFrames(
  name: string,
  { badPackets, demuxer }: FfmpegLog,
  { seconds }: TimedPcmReader,
  { frames, frameBytes, innerBytes, endBytes, falsePackets }: FrameSurvey,
): string | undefined {
  // Ogg's checksums vouch for its packets. Those that will not decode are the headers of a file that was joined on.
  const badFrames = demuxer === 'ogg' ? 0 : Math.max(0, badPackets - falsePackets);
  const lostSeconds = seconds * (innerBytes / frameBytes + badFrames / frames);
  const inside = `about ${lostSeconds.toFixed(1)} s of its sound cannot be read, which makes later times early`;
  const atEnds = `${endBytes} bytes at its start or end are neither sound nor a tag, so sound may be missing there`;
  if (lostSeconds > TOLERATED_SECONDS) throw damaged(name, inside);
  if (endBytes > LARGEST_END_SHARE * (frameBytes + endBytes)) throw damaged(name, atEnds);
  return [lostSeconds > HARMLESS_SECONDS && inside, endBytes > 0 && atEnds].filter(Boolean).join('; ');
}

/** Packets have times, so a lost one leaves a hole. Whole files have holes too, and sound that ends before the picture. */
function lostPackets(name: string, log: FfmpegLog, { seconds, holes }: TimedPcmReader): string | undefined {
  const { badPackets, badStructure, statedSeconds, demuxer } = log;
  const [holeSeconds, holeStart] = [holes.seconds.toFixed(1), holes.start.toFixed(1)];
  // FLAC numbers its frames without a break, and ffmpeg confuses their order around a lost one.
  if (demuxer === 'flac' && holes.seconds > 0)
    throw damaged(name, `its sound breaks off at ${holeStart} s, and ${holeSeconds} s cannot be read`);
  const missing = statedSeconds === undefined ? Infinity : statedSeconds - seconds;
  // No packet lasts a second, so a few bad ones do not explain a long absence.
  const isEndBad = badPackets > HARMLESS_BAD_PACKETS && badPackets > missing;
  if (missing > TOLERATED_SECONDS && (badStructure || isEndBad)) {
    const end =
      statedSeconds === undefined
        ? 'it states no length that would show how much is missing'
        : `its sound ends after ${seconds.toFixed(1)} s of ${statedSeconds.toFixed(1)} s`;
    throw damaged(name, `parts of it cannot be read, and ${end}`);
  }
  if ((badStructure || badPackets > 0) && holes.seconds > 0)
    return `${holeSeconds} s of its sound cannot be read and count as silence, first at ${holeStart} s`;
  // These show damage in no other way, and one bad packet may stand for a long stretch.
  const harmless = demuxer === 'wv' || (demuxer === 'flac' && missing === Infinity) ? 0 : HARMLESS_BAD_PACKETS;
  return badPackets > harmless ? `${badPackets} of its packets cannot be read, so sound may be missing` : undefined;
}
