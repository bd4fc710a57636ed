import type { Span } from '../segment.js';

/** A word as a recogniser gives it, with its punctuation if it has any. */
export interface TimedWord extends Span {
  word: string;
  /** The channel that it was heard on, counted from 0, if channels were transcribed apart. */
  channel?: number;
}

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}\u3001-\u30ff\uff01-\uff9f]`;
const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, 'u');
const ENDS_UNSPACED = new RegExp(`${UNSPACED}$`, 'u');
const CLOSING_MARKS = /^\s*[\p{Terminal_Punctuation}\p{Pe}…%]+\s*$/u;
const ENDS_SENTENCE = /[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}"'\s]{0,4}$/u;
const ENDS_CLAUSE = /[\p{Terminal_Punctuation}\p{Pd}][\p{Pe}\p{Pf}"'\s]{0,4}$/u;
const SEVERAL_WORDS = /\S\s+\S|[\p{sc=Han}\p{sc=Hiragana}].{5}|\S{30}/u;
/** If this share of the words has a space before it, the others go without on purpose. */
const SPACED_SHARE = 0.1;

/** Whether a "word" is really several, as a subtitle's cue is. */
export const isPhrase = (word: string): boolean => SEVERAL_WORDS.test(word);
export const endsSentence = (word: string): boolean => ENDS_SENTENCE.test(word);
export const endsClause = (word: string): boolean => ENDS_CLAUSE.test(word);
/** Whether this is only punctuation that belongs to the word before it. */
export const isClosingMark = (word: string): boolean => CLOSING_MARKS.test(word);

/** Whether a space is written between two words. Chinese, Japanese and Thai, among others, have none. */
function needsSpace(before: string, after: string): boolean {
  return !(STARTS_UNSPACED.test(after) || ENDS_UNSPACED.test(before.slice(-2)) || isClosingMark(after));
}

/** Whether a spaced text is the rest of the word before it, as "-known" is of "well", or its punctuation. */
export function continuesWord(before: string, text: string): boolean {
  return isClosingMark(text) || (!text.startsWith(' ') && needsSpace(before, text));
}

/** A text with the space that it needs in order to follow another. */
export function following(before: string, text: string): string {
  return !text.startsWith(' ') && needsSpace(before, text) ? ` ${text}` : text;
}

/** Each word with the space before it, if it has one. Whisper's words carry their own spaces, and are left alone. */
export function spaced(words: readonly TimedWord[]): string[] {
  const carrySpaces = words.filter(({ word }) => word.startsWith(' ')).length >= SPACED_SHARE * words.length;
  return words.map(({ word }, index) => (carrySpaces ? word : following(words[index - 1]?.word ?? '', word)));
}

/** The places of each channel's words in a list. */
export function indicesByChannel(words: readonly TimedWord[]): Map<number | undefined, number[]> {
  const channels = new Map<number | undefined, number[]>();
  for (const [index, { channel }] of words.entries()) {
    const indices = channels.get(channel) ?? [];
    indices.push(index);
    channels.set(channel, indices);
  }
  return channels;
}
