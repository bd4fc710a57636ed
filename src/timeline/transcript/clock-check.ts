import { WhospokeError } from '../../errors.js';
import { clock } from '../clock.js';
import type { ResultLike } from '../labels.js';
import type { Span } from '../segment.js';
import { badTranscript } from './limits.js';

/** Whisper pads the audio to a window of this length, and may put words anywhere in it. */
const OVERRUN_SECONDS = 30;
/** Video editors start their timecode at one hour or ten, or a little before for a leader. */
const EARLIEST_TIMECODE_SECONDS = 3000;
/** Most segments are longer than this only when their times are not in seconds. */
const LONGEST_SEGMENT_SECONDS = 60;
/** People who talk over each other set the clock back by less. */
const RESTART_SECONDS = 5;

/**
 * Refuses a transcript whose times are not seconds from the start of the result's recording. One that merely stops
 * early or runs on is let through, since a live session's labels and its words need not end together.
 */
export function checkClock(spans: readonly Span[], { duration, segments }: ResultLike): void {
  if (spans.length === 0) return;
  // A result that gives a duration is truly one of silence.
  if (segments.length === 0 && duration === undefined) {
    const message = 'The result is empty, but the transcript has words. Check that the recording was diarized.';
    throw new WhospokeError('invalid_result', message);
  }
  const first = spans.reduce((earliest, { start }) => Math.min(earliest, start), Infinity);
  const [last, speechEnd] = [endOf(spans), endOf(segments)];
  const recordingEnd = duration ?? speechEnd;
  const limit = recordingEnd + OVERRUN_SECONDS;
  const ending = `the result ends at ${clock(recordingEnd)}`;
  if (last > limit) {
    const long = spans.filter(({ start, end }) => end - start > LONGEST_SEGMENT_SECONDS);
    if (long.length > spans.length / 2 && last > 2 * limit) {
      throw badTranscript(`its times run to ${last}, and ${ending}. Give times in seconds, not milliseconds`);
    }
    if (first > limit || (first >= EARLIEST_TIMECODE_SECONDS && last - first <= limit)) {
      throw badTranscript(
        `it runs from ${clock(first)} to ${clock(last)}, and ${ending}. ` +
          "Count its times from the start of the recording, not from a video editor's timecode",
      );
    }
  }
  // One channel's words after the other's also go back to the start, but each run then covers the whole recording.
  const restarts = spans.slice(0, -1).filter((span, index) => isRestart(span, spans[index + 1]));
  const endToEnd = restarts.reduce((sum, { end }) => sum + end, spans[spans.length - 1].end);
  if (restarts.length > 0 && Math.abs(endToEnd - speechEnd) < speechEnd - last) {
    throw badTranscript(
      `its clock restarts after ${clock(restarts[0].end)} and never passes ${clock(last)}, and ${ending}. ` +
        "Add each chunk's offset in the recording to its times",
    );
  }
}

function isRestart(before: Span, { start }: Span): boolean {
  return start <= before.start && start < before.end / 3 && before.end - start > RESTART_SECONDS;
}

function endOf(spans: readonly Span[]): number {
  return spans.reduce((latest, { end }) => Math.max(latest, end), 0);
}
