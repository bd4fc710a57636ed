import { WhospokeError } from '../../errors.js';
import { exportTypes } from '../export.js';
import { attributeWords } from '../join/attribute.js';
import type { TimedWord } from '../join/words.js';
import { labelsOf, namesOf, type ResultLike } from '../labels.js';
import { formatCues, formatParagraphs, type Line } from '../lines.js';
import { formatSubtitles, type SubtitleFormat, voiceMark } from '../subtitles.js';
import { checkClock } from './clock-check.js';
import type { TranscriptFormat } from './formats.js';
import { jsonPieces } from './json-pieces.js';
import { labelItems, linesOf } from './label-json.js';
import { badTranscript, MAX_TOTAL_SECONDS } from './limits.js';
import { withoutOldNames } from './old-names.js';
import { passagesOf } from './passages.js';
import { readJsonTranscript } from './read-json.js';
import { plainText, readSubtitles } from './read-subtitles.js';
import { readTranscriptText } from './read-text.js';

export interface LabelledTranscript {
  text: string;
  mediaType: string;
}

interface Output {
  pieces: Iterable<string>;
  mediaType: string;
}

/** Puts a speaker on each word or cue of a recogniser's JSON, SRT or WebVTT. By default the format stays as it is. */
export function labelTranscript(
  result: ResultLike,
  transcript: string | Uint8Array,
  format?: TranscriptFormat,
): LabelledTranscript {
  const { pieces, mediaType } = labelInPieces(result, transcript, format);
  return { text: [...pieces].join(''), mediaType };
}

/** The same, for a caller who writes the text out as it comes. */
export function labelInPieces(result: ResultLike, transcript: string | Uint8Array, format?: TranscriptFormat): Output {
  if (!Array.isArray(result?.segments)) {
    throw new WhospokeError(
      'invalid_result',
      'The result has no list of segments. Give the result first, and then the transcript.',
    );
  }
  const text = readTranscriptText(transcript);
  // An empty SRT is right for silence, and otherwise what a failed export leaves.
  if (result.segments.length > 0 && !text.trim()) throw badTranscript('it is empty');
  const isJson = /^\s*(\{|\[\s*[[\]{"])/.test(text);
  return (isJson ? labelJson : labelSubtitles)(text, result, format);
}

function speakersOf(words: readonly TimedWord[], result: ResultLike): (string | undefined)[] {
  if (words.reduce((seconds, { start, end }) => seconds + end - start, 0) > MAX_TOTAL_SECONDS) {
    throw badTranscript(`its words and cues add up to more than ${MAX_TOTAL_SECONDS} seconds`);
  }
  return attributeWords(words, result);
}

/** Says in a JSON object who speaks, in place of whatever an earlier labelling left there. */
function setSpeaker(fields: Record<string, unknown>, speaker: string | undefined, names: Map<string, string>): object {
  const name = speaker && names.get(speaker);
  fields.speaker = speaker ?? null;
  if (name || 'speaker_name' in fields) fields.speaker_name = name;
  return fields;
}

function labelJson(text: string, result: ResultLike, format: TranscriptFormat = 'json'): Output {
  const transcript = readJsonTranscript(text);
  checkClock(transcript.segments.length > 0 ? transcript.segments : transcript.words, result);
  const passages = passagesOf(transcript);
  const speakers = speakersOf(
    passages.flatMap(({ words }) => words),
    result,
  );
  if (format !== 'json') return writeLines(linesOf(passages, speakers), result, format);
  const names = namesOf(result);
  labelItems(transcript, passages, speakers, ({ fields }, speaker) => setSpeaker(fields, speaker, names));
  return writeJson(transcript.document);
}

function labelSubtitles(text: string, result: ResultLike, wanted?: TranscriptFormat): Output {
  const { format, blocks } = readSubtitles(text);
  const cues = blocks.filter((block) => typeof block !== 'string');
  checkClock(cues, result);
  // A file that is labelled again gets one name on each cue, not two.
  const marked = cues.map(({ text }) => text);
  const texts =
    format === 'srt'
      ? withoutOldNames(marked, result)
      : marked.map((text) => text.replace(/<\/?v([.\s][^<>]*)?>/g, ''));
  const words = cues.map(({ start, end }, index) => ({ start, end, word: plainText(texts[index], format).trim() }));
  const speakers = speakersOf(words, result);
  if (wanted && wanted !== format) {
    const lines = words.map(({ start, end, word }, index) => ({ start, end, text: word, speaker: speakers[index] }));
    if (wanted !== 'json') return writeLines(lines, result, wanted);
    const names = namesOf(result);
    return writeJson({ segments: lines.map((line) => setSpeaker(line, line.speaker, names)) });
  }
  const labels = labelsOf(result);
  for (const [index, speaker] of speakers.entries()) {
    const label = speaker && labels.get(speaker);
    if (label) cues[index].text = voiceMark(label, format) + texts[index];
  }
  return { pieces: [formatSubtitles(blocks, format)], mediaType: exportTypes[format].mediaType };
}

function writeJson(document: unknown): Output {
  function* pieces() {
    yield* jsonPieces(document);
    yield '\n';
  }
  return { pieces: pieces(), mediaType: exportTypes.json.mediaType };
}

function writeLines(lines: Line[], result: ResultLike, format: SubtitleFormat | 'text'): Output {
  const labels = labelsOf(result);
  const text = format === 'text' ? formatParagraphs(lines, labels) : formatCues(lines, labels, format);
  return { pieces: [text], mediaType: exportTypes[format].mediaType };
}
