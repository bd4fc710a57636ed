import { WhospokeError } from '../errors.js';
import { continuesWord, isClosingMark, spaced, type TimedWord } from '../timeline/join/words.js';
import { type Fields, isFields } from '../timeline/transcript/layouts.js';
import { parseJson } from '../timeline/transcript/parse-json.js';
import { readWords } from '../timeline/transcript/passages.js';
import { RecogniserFault } from './faults.js';

const MAX_LANGUAGE_CHARACTERS = 64;

/** What a recogniser heard in one piece. */
export interface Answer {
  /** Whole words, each with its punctuation and the space before it. */
  words: TimedWord[];
  /** Whether the recogniser timed only whole phrases. */
  isEstimated: boolean;
  language?: string;
}

export function readAnswer(body: string): Answer {
  const document = orNothing(() => parseJson(body));
  const { text, segments, language }: Fields = isFields(document) ? document : {};
  const items = orNothing(() => readWords(body))?.filter(({ word }) => word.trim()) ?? [];
  const isSilent = typeof text === 'string' ? !text.trim() : Array.isArray(segments) && segments.length === 0;
  // Some servers fill in every time as 0 when their model has none.
  if (!isSilent && !items.some(({ end }) => end > 0)) {
    if (typeof text !== 'string' && !segments && /^\s*([<{[]|$)/.test(body)) {
      const message = "The recogniser's answer is not a transcript. Check that WHOSPOKE_ASR_URL is its API's address.";
      throw new RecogniserFault('recogniser_failed', message);
    }
    const message =
      'The recogniser gave words without usable times, so they cannot be matched with speakers. Set ' +
      'WHOSPOKE_ASR_MODEL to a model that gives timestamps with response_format=verbose_json, such as whisper-1.';
    throw new RecogniserFault('no_timestamps', message);
  }
  const texts = spaced(items);
  const parts = items.map((item, index) => spread({ ...item, word: texts[index] }));
  return {
    words: wholeWords(parts.flat()),
    isEstimated: 2 * parts.filter(({ length }) => length > 1).length > parts.length,
    language: typeof language === 'string' ? language.slice(0, MAX_LANGUAGE_CHARACTERS) : undefined,
  };
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof WhospokeError) return undefined;
    throw error;
  }
}

/** Shares a phrase's time among its words by their lengths, so that a change of speaker can fall inside it. */
function spread({ word: text, start, end }: TimedWord): TimedWord[] {
  const phrase = text.trimEnd();
  const timeAt = (index: number) => start + ((end - start) * index) / phrase.length;
  return [...phrase.matchAll(/\s*\S+/g)].map(({ 0: word, index }) => ({
    word: word.replace(/^\s+/, ' '),
    start: timeAt(index),
    end: timeAt(index + word.length),
  }));
}

/** whisper.cpp times each token, which may be a part of a word or a mark. A mark's time is only the pause after it. */
function wholeWords(tokens: TimedWord[]): TimedWord[] {
  const words: TimedWord[] = [];
  for (const token of tokens) {
    const last = words.at(-1);
    if (last && continuesWord(last.word, token.word)) {
      last.word += token.word;
      if (!isClosingMark(token.word)) last.end = Math.max(last.end, token.end);
    } else words.push(token);
  }
  return words;
}
