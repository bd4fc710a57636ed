import { isClosingMark, type TimedWord } from '../join/words.js';
import { isNumber, quote } from '../nist-text.js';
import type { Span } from '../segment.js';
import { bestOf, type Fields, isFields, type Layout, type List, layoutOf } from './layouts.js';
import { badTranscript, checkSpan } from './limits.js';
import { parseJson } from './parse-json.js';

/** A word, or a segment with the words in it, whose whole text is then its `word`. */
export interface Item extends TimedWord {
  /** The user's own object. */
  fields: Fields;
  words: readonly Item[];
}

export interface JsonTranscript {
  document: unknown;
  segments: Item[];
  /** The words that are listed apart from any segment. */
  words: Item[];
  /** Items that give the same speech again. */
  repeats: Item[];
  /** The whole text, which has the punctuation that words may lack. */
  text: string;
}

/** How long the last item is taken to be when the recogniser gave it no end. */
const OPEN_END_SECONDS = 2;
/** Most words are longer than this only when their times are not in seconds. */
const LONGEST_WORD_SECONDS = 20;
/** More than any recording has. */
const MAX_CHANNELS = 64;
const NO_WORDS: readonly Item[] = [];

export function readJsonTranscript(text: string): JsonTranscript {
  const document = parseJson(text);
  const layout = layoutOf(document);
  let segments = layout.segments ? readItems(layout.segments, layout) : [];
  let words = layout.words.flatMap((list) => readItems(list, layout));
  const repeats = layout.repeats.flatMap((list) => readItems(list, layout, { isRepeat: true }));
  // transformers, whisper.cpp and bare lists hold words in the place where they otherwise hold segments.
  const isWord = (item: Item) => item.words.length === 0 && !/\S\s+\S/.test(item.word);
  if (layout.maybeWords && words.length === 0 && segments.every(isWord)) [segments, words] = [[], segments];

  let longOverShort = 0;
  for (const list of [words, ...segments.map((segment) => segment.words)]) {
    for (const { fields, start, end } of list) {
      if ('start' in fields) longOverShort += end - start > LONGEST_WORD_SECONDS ? 1 : -1;
    }
  }
  if (longOverShort > 0) {
    throw badTranscript(
      `most of its words last over ${LONGEST_WORD_SECONDS} s. Give times in seconds, not milliseconds`,
    );
  }
  return { document, segments, words, repeats, text: typeof layout.text === 'string' ? layout.text : '' };
}

/** An item without times, such as a number that WhisperX could not align, fills the room between its neighbours. */
function readItems(
  { items, path, channel: listChannel }: List,
  layout: Layout,
  { within, isRepeat }: { within?: Span; isRepeat?: boolean } = {},
): Item[] {
  if (!Array.isArray(items)) throw badTranscript(`${path} is not a list`);
  const timesAt = (index: number) => timesOf(items[index], layout.perSecond ?? 1, `${path}[${index}]`);
  if (!within && items.length > 0 && items.every((_, index) => timesAt(index).every((time) => time === undefined))) {
    throw badTranscript(`nothing in ${path} has a "start" and an "end"`);
  }
  let ahead = 0;
  const startAfter = (index: number) => {
    while (ahead < items.length && (ahead <= index || timesAt(ahead)[0] === undefined)) ahead++;
    return ahead < items.length ? timesAt(ahead)[0] : within?.end;
  };
  let reached = within?.start;
  return items.map((fields: Fields, index) => {
    const where = `${path}[${index}]`;
    const [ownStart, ownEnd] = timesAt(index);
    const text = fields.punctuated_word ?? fields.word ?? fields.text ?? bestOf(fields).content;
    const start = ownStart ?? Math.min(reached ?? startAfter(index) ?? 0, ownEnd ?? Infinity);
    const openEnd = () => (isClosingMark(String(text)) ? start : (startAfter(index) ?? start + OPEN_END_SECONDS));
    // Recognisers do end the odd word before it starts. That is no reason to refuse the rest.
    const end = Math.max(start, ownEnd ?? openEnd());
    checkSpan({ start, end }, where);
    reached = ownEnd ?? ownStart ?? reached;
    const named = layout.channelOf?.(fields);
    const channel = Number.isInteger(named) ? Number(named) : listChannel;
    if (channel !== undefined && (channel < 0 || channel >= MAX_CHANNELS)) {
      throw badTranscript(`${where} is not on one of the first ${MAX_CHANNELS} channels`);
    }
    const words =
      within || fields.words == null
        ? NO_WORDS
        : readItems({ items: fields.words, path: `${where}.words`, channel }, layout, { within: { start, end } });
    const word = text ?? (words.length > 0 || isRepeat ? '' : undefined);
    if (typeof word !== 'string' && typeof word !== 'number') throw badTranscript(`${where} has no "text" or "word"`);
    return { fields, start, end, word: String(word), channel, words };
  });
}

function timesOf(fields: unknown, perSecond: number, where: string): (number | undefined)[] {
  if (!isFields(fields)) throw badTranscript(`${where} is not an object`);
  const { start = fields.start_time, end = fields.end_time, timestamp, offsets } = fields;
  if (isFields(offsets)) return [offsets.from, offsets.to].map((time) => readTime(time, 1000, where));
  return (Array.isArray(timestamp) ? timestamp : [start, end]).map((time) => readTime(time, perSecond, where));
}

function readTime(time: unknown, perSecond: number, where: string): number | undefined {
  if (time == null) return undefined;
  if (typeof time === 'number' || (typeof time === 'string' && isNumber(time))) return Number(time) / perSecond;
  const found = typeof time === 'string' ? time : JSON.stringify(time);
  throw badTranscript(`${where} has the time ${quote(found)}, which is not a number like 12.5`);
}
