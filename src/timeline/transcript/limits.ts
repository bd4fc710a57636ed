import { WhospokeError } from '../../errors.js';
import { MAX_SECONDS } from '../nist-text.js';
import type { Span } from '../segment.js';

/** About a day of speech as WhisperX writes it, with every word twice. */
export const MAX_TRANSCRIPT_BYTES = 32_000_000;
export const MAX_JSON_DEPTH = 32;
/** The lengths of all words and cues added up. Labelling takes time in proportion to it. */
export const MAX_TOTAL_SECONDS = 2 * MAX_SECONDS;

export function badTranscript(reason: string): WhospokeError {
  return new WhospokeError('invalid_transcript', `The transcript cannot be used: ${reason}.`);
}

export function checkSpan({ start, end }: Span, where: string): void {
  if (end < start) throw badTranscript(`${where} ends at ${end} s, before its start at ${start} s`);
  if (start < 0 || end > MAX_SECONDS) {
    throw badTranscript(`${where} is not within 0 to ${MAX_SECONDS} s. Times are seconds, not milliseconds`);
  }
}
