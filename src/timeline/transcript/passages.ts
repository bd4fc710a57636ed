import { following, spaced, type TimedWord } from '../join/words.js';
import { type Item, type JsonTranscript, readJsonTranscript } from './read-json.js';
import { readTranscriptText } from './read-text.js';

/** A segment with its words, or all the words of a transcript that has no segments. */
export interface Passage {
  segment?: Item;
  /** A segment that has no timed words stands as its own only word. */
  words: readonly Item[];
  /** Whether the segment's text says something other than its words do. */
  isEdited: boolean;
}

/** How far ahead in a text its next word is looked for. */
const SEARCH_CHARACTERS = 100;

/**
 * The timed words of any recogniser's JSON, with the punctuation and spaces of its text. A segment that has no timed
 * words comes as one long word.
 */
export function readWords(transcript: string | Uint8Array): TimedWord[] {
  return passagesOf(readJsonTranscript(readTranscriptText(transcript)))
    .flatMap(({ words }) => words)
    .map(({ word, start, end, channel }) => ({ word, start, end, ...(channel !== undefined && { channel }) }));
}

/** Pairs each segment with its words, and rewrites each word as its part of the text, so that they add up to it. */
export function passagesOf({ segments, words, text }: JsonTranscript): Passage[] {
  if (segments.length === 0) {
    if (text) rewrite(words, shareOut(text, words));
    return [{ words, isEdited: false }];
  }
  let taken = 0;
  let before = '';
  return segments.map((segment, index) => {
    const from = taken;
    const until = segments[index + 1]?.start ?? Infinity;
    while (taken < words.length && words[taken].start + words[taken].end < 2 * until) taken++;
    const timed = segment.words.length > 0 ? segment.words : words.slice(from, taken);
    const own = timed.length > 0 ? timed : [segment];
    const parts = timed.length > 0 && segment.word ? shareOut(segment.word, own) : spaced(own);
    rewrite(own, parts ?? spaced(own));
    own[0].word = following(before, own[0].word);
    before = own[own.length - 1].word;
    return { segment, words: own, isEdited: !parts };
  });
}

function rewrite(words: readonly Item[], texts: string[] = []): void {
  for (const [index, text] of texts.entries()) if (words[index].word !== text) words[index].word = text;
}

/** Each word's part of a text, punctuation and spacing included; undefined if the text says something else. */
function shareOut(text: string, words: readonly Item[]): string[] | undefined {
  const cuts: number[] = [];
  let reached = 0;
  for (const { word } of words) {
    const wanted = word.trim();
    const ahead = text.slice(reached, reached + SEARCH_CHARACTERS + wanted.length);
    const found = ahead.indexOf(wanted);
    if (found < 0) return undefined;
    // An opening quote or bracket goes with the word after it.
    const opening = ahead.slice(0, found).search(/ [^ ]*$|[\p{Ps}\p{Pi}]+$/u);
    cuts.push(cuts.length === 0 ? 0 : reached + (opening < 0 ? found : opening));
    reached += found + wanted.length;
  }
  return cuts.map((cut, index) => text.slice(cut, cuts[index + 1]));
}
