import type { TimedWord } from '../src/timeline/join/words.js';
import type { Segment } from '../src/timeline/segment.js';

/** Two transcripts' words are the same word only if they lie within this many seconds, far more than their times err. */
const BAND_SECONDS = 3;

/**
 * Who truly said each word of a recording's transcript. `apart` holds a transcript of each reference speaker's speech
 * alone. A word is a speaker's if the longest common subsequence with their transcript has it, and no other speaker's
 * does. So the text decides, and neither the word's exact times nor its punctuation do. Where people overlap, the
 * speech of one holds the other's too, so the words that a speaker's transcript has there have no known speaker.
 */
export function trueSpeakers(
  words: TimedWord[],
  apart: Record<string, TimedWord[]>,
  reference: Segment[],
): (string | undefined)[] {
  const claims = words.map((): (string | undefined)[] => []);
  for (const [speaker, own] of Object.entries(apart)) {
    const others = reference.filter((segment) => segment.speaker !== speaker);
    const overlaps = reference
      .filter((segment) => segment.speaker === speaker)
      .flatMap((a) => others.map((b) => ({ start: Math.max(a.start, b.start), end: Math.min(a.end, b.end) })))
      .filter(({ start, end }) => end > start);
    for (const [index, match] of commonSubsequence(words, own)) {
      const isOverlapped = overlaps.some(({ start, end }) => start <= match.end && match.start <= end);
      claims[index].push(isOverlapped ? undefined : speaker);
    }
  }
  return claims.map((speakers) => (speakers.length === 1 ? speakers[0] : undefined));
}

/** A longest common subsequence, as indices in `words` with their matches. Of several, it takes the one that is closest in time. */
function commonSubsequence(words: TimedWord[], others: TimedWord[]): [number, TimedWord][] {
  const [keys, otherKeys] = [words, others].map((list) =>
    list.map(({ word }) => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')),
  );
  const scores = Array.from({ length: words.length + 1 }, () => new Float64Array(others.length + 1));
  for (const [row, word] of words.entries()) {
    for (const [column, other] of others.entries()) {
      const distance = Math.max(0, word.start - other.end, other.start - word.end);
      const isSame = keys[row] !== '' && keys[row] === otherKeys[column] && distance <= BAND_SECONDS;
      const matched = isSame ? scores[row][column] + 1 - distance / 1000 : 0;
      scores[row + 1][column + 1] = Math.max(matched, scores[row][column + 1], scores[row + 1][column]);
    }
  }
  const pairs: [number, TimedWord][] = [];
  for (let row = words.length, column = others.length; row > 0 && column > 0; ) {
    if (scores[row][column] === scores[row - 1][column]) row--;
    else if (scores[row][column] === scores[row][column - 1]) column--;
    else pairs.push([--row, others[--column]]);
  }
  return pairs;
}
