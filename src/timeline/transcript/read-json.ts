import { isNumber, quote } from '../nist-text.js';
import type { Span } from '../segment.js';
import { badTranscript, checkSpan, MAX_JSON_DEPTH } from './limits.js';

type Fields = Record<string, unknown>;

/** A word, or a segment with the words in it. `fields` is the user's own object. */
export interface Item extends Span {
  fields: Fields;
  text: string;
  words: Item[];
}

export interface JsonTranscript {
  document: unknown;
  segments: Item[];
  /** The words that are listed apart from any segment. */
  words: Item[];
  /** The whole text, which has the punctuation that words may lack. */
  text: string;
}

/** openai-whisper and its kin, whisper.cpp, and transformers. */
const SEGMENT_LISTS = ['segments', 'transcription', 'chunks'];
/** The OpenAI API, and WhisperX. */
const WORD_LISTS = ['words', 'word_segments'];
/** How long the last item is taken to be when the recogniser gave it no end. */
const OPEN_END_SECONDS = 2;
/** Most words are longer than this only when their times are not in seconds. */
const LONGEST_WORD_SECONDS = 20;

export function readJsonTranscript(text: string): JsonTranscript {
  const document = parseJson(text);
  const root = Array.isArray(document) ? { segments: document } : (document as Fields);
  const [segmentKey, wordKey] = [SEGMENT_LISTS, WORD_LISTS].map((keys) => keys.find((key) => Array.isArray(root[key])));
  if (!segmentKey && !wordKey) {
    throw badTranscript(
      `it has no list named ${[...SEGMENT_LISTS, ...WORD_LISTS].join(', ')}. Ask the recogniser for timestamps ` +
        '(from the OpenAI API, with response_format=verbose_json)',
    );
  }
  let [segments, words] = [segmentKey, wordKey].map((key) => (key ? readItems(root[key], key) : []));
  // transformers, whisper.cpp and bare lists hold words in the place where they otherwise hold segments.
  const isWord = (item: Item) => item.words.length === 0 && !/\S\s+\S/.test(item.text);
  const maybeWords = Array.isArray(document) || segmentKey !== 'segments';
  if (maybeWords && words.length === 0 && segments.every(isWord)) [segments, words] = [[], segments];

  const timed = [...words, ...segments.flatMap((segment) => segment.words)].filter(({ fields }) => 'start' in fields);
  if (timed.filter(({ start, end }) => end - start > LONGEST_WORD_SECONDS).length > timed.length / 2) {
    throw badTranscript(
      `most of its words last over ${LONGEST_WORD_SECONDS} s. Give times in seconds, not milliseconds`,
    );
  }
  return { document, segments, words, text: typeof root.text === 'string' ? root.text : '' };
}

function parseJson(text: string): unknown {
  // Python writes NaN and Infinity, which JSON lacks, for a score or a time that it could not compute.
  // whisper.cpp leaves control characters in its strings unescaped.
  let inString = false;
  let depth = 0;
  const strict = text.replace(/\\.|["[\]{}]|NaN|-?Infinity|[^ -\uffff]/g, (token) => {
    if (token < ' ') return inString ? JSON.stringify(token).slice(1, -1) : token;
    if (token === '"') inString = !inString;
    if (inString || token === '"' || token[0] === '\\') return token;
    if (token.length > 1) return 'null';
    depth += '[{'.includes(token) ? 1 : -1;
    if (depth > MAX_JSON_DEPTH) throw badTranscript(`its JSON is nested more than ${MAX_JSON_DEPTH} deep`);
    return token;
  });
  try {
    return JSON.parse(strict);
  } catch (error) {
    throw badTranscript(`it is not valid JSON (${(error as Error).message})`);
  }
}

/** An item without times, such as a number that WhisperX could not align, fills the room between its neighbours. */
function readItems(list: unknown, path: string, within?: Span): Item[] {
  if (!Array.isArray(list)) throw badTranscript(`${path} is not a list`);
  const times = list.map((fields, index) => timesOf(fields, `${path}[${index}]`));
  if (!within && list.length > 0 && times.every(([start, end]) => start === undefined && end === undefined)) {
    throw badTranscript(`nothing in ${path} has a "start" and an "end"`);
  }
  const nextStarts: (number | undefined)[] = new Array(list.length);
  for (let index = list.length - 1, next = within?.end; index >= 0; index--) {
    nextStarts[index] = next;
    next = times[index][0] ?? next;
  }
  let reached = within?.start;
  return list.map((fields: Fields, index) => {
    const where = `${path}[${index}]`;
    const [ownStart, ownEnd] = times[index];
    const start = ownStart ?? Math.min(reached ?? nextStarts[index] ?? 0, ownEnd ?? Infinity);
    // Recognisers do end the odd word before it starts. That is no reason to refuse the rest.
    const end = Math.max(start, ownEnd ?? nextStarts[index] ?? start + OPEN_END_SECONDS);
    checkSpan({ start, end }, where);
    reached = ownEnd ?? ownStart ?? reached;
    const words = within || fields.words == null ? [] : readItems(fields.words, `${where}.words`, { start, end });
    const text = fields.word ?? fields.text ?? (words.length > 0 ? '' : undefined);
    if (typeof text !== 'string' && typeof text !== 'number') throw badTranscript(`${where} has no "text" or "word"`);
    return { fields, start, end, text: String(text), words };
  });
}

function timesOf(fields: unknown, where: string): (number | undefined)[] {
  if (!isFields(fields)) throw badTranscript(`${where} is not an object`);
  const { start, end, timestamp, offsets } = fields;
  if (isFields(offsets)) return [offsets.from, offsets.to].map((time) => readTime(time, 1000, where));
  return (Array.isArray(timestamp) ? timestamp : [start, end]).map((time) => readTime(time, 1, where));
}

function readTime(time: unknown, perSecond: number, where: string): number | undefined {
  if (time == null) return undefined;
  if (typeof time === 'number' || (typeof time === 'string' && isNumber(time))) return Number(time) / perSecond;
  const found = typeof time === 'string' ? time : JSON.stringify(time);
  throw badTranscript(`${where} has the time ${quote(found)}, which is not a number like 12.5`);
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
