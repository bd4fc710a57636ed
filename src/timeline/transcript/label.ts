import { WhospokeError } from '../../errors.js';
import { exportTypes } from '../export.js';
import { labelsOf, namesOf, oneLine, type ResultLike } from '../labels.js';
import { clockTime, escapeCueText, formatSubtitles, type SubtitleFormat, voiceMark } from '../subtitles.js';
import { Timeline } from '../timeline.js';
import { checkClock } from './clock-check.js';
import type { TranscriptFormat } from './formats.js';
import { assignSpeakers, type Line, linesOf, type SpeakerAt } from './label-json.js';
import { badTranscript, MAX_TOTAL_SECONDS } from './limits.js';
import { readJsonTranscript } from './read-json.js';
import { plainText, readSubtitles } from './read-subtitles.js';
import { readTranscriptText } from './read-text.js';

export interface LabelledTranscript {
  text: string;
  mediaType: string;
}

/** What is known of a recording's speakers. */
interface Cast {
  speakerAt: SpeakerAt;
  /** The JSON fields that say who speaks. Undefined ones replace what an earlier labelling left. */
  fieldsOf(speaker: string | undefined): object;
  labelOf(speaker: string | undefined): string | undefined;
}

/** Puts a speaker on each word or cue of Whisper-style JSON, SRT or WebVTT. By default the format stays as it is. */
export function labelTranscript(
  result: ResultLike,
  transcript: string | Uint8Array,
  format?: TranscriptFormat,
): LabelledTranscript {
  if (!Array.isArray(result?.segments)) {
    throw new WhospokeError(
      'invalid_result',
      'The result has no list of segments. It comes first, then the transcript.',
    );
  }
  const text = readTranscriptText(transcript);
  // An empty SRT is right for silence, and otherwise what a failed export leaves.
  if (result.segments.length > 0 && !text.trim()) throw badTranscript('it is empty');
  const isJson = /^\s*(\{|\[\s*[[\]{"])/.test(text);
  return (isJson ? labelJson : labelSubtitles)(text, result, format);
}

function castOf(result: ResultLike): Cast {
  const timeline = new Timeline();
  timeline.replace(0, Infinity, result.segments);
  const [names, labels] = [namesOf(result), labelsOf(result)];
  let totalSeconds = 0;
  return {
    speakerAt({ start, end }) {
      totalSeconds += end - start;
      if (totalSeconds > MAX_TOTAL_SECONDS) {
        throw badTranscript(`its words and cues add up to more than ${MAX_TOTAL_SECONDS} seconds`);
      }
      return timeline.speakerAt(start, end);
    },
    fieldsOf: (speaker) => ({ speaker: speaker ?? null, speaker_name: speaker && names.get(speaker) }),
    labelOf: (speaker) => speaker && labels.get(speaker),
  };
}

function labelJson(text: string, result: ResultLike, format: TranscriptFormat = 'json'): LabelledTranscript {
  const transcript = readJsonTranscript(text);
  checkClock(transcript.segments.length > 0 ? transcript.segments : transcript.words, result);
  const cast = castOf(result);
  const speakers = assignSpeakers(transcript, cast.speakerAt);
  if (format !== 'json') return writeLines(linesOf(transcript, speakers), cast, format);
  for (const [{ fields }, speaker] of speakers) Object.assign(fields, cast.fieldsOf(speaker));
  return writeJson(transcript.document);
}

function labelSubtitles(text: string, result: ResultLike, wanted?: TranscriptFormat): LabelledTranscript {
  const { format, blocks } = readSubtitles(text);
  const cues = blocks.filter((block) => typeof block !== 'string');
  checkClock(cues, result);
  const cast = castOf(result);
  if (wanted && wanted !== format) {
    const lines = cues.map(({ start, end, text }) => ({
      start,
      end,
      text: plainText(text, format),
      speaker: cast.speakerAt({ start, end }),
    }));
    if (wanted !== 'json') return writeLines(lines, cast, wanted);
    return writeJson({ segments: lines.map((line) => ({ ...line, ...cast.fieldsOf(line.speaker) })) });
  }
  const marked = blocks.map((block) => {
    if (typeof block === 'string') return block;
    const label = cast.labelOf(cast.speakerAt(block));
    if (!label) return block;
    const mark = voiceMark(label, format);
    // A file that is labelled again gets one mark, not two.
    const words = format === 'vtt' ? block.text.replace(/<\/?v([.\s][^<>]*)?>/g, '') : block.text;
    return { ...block, text: words.startsWith(mark) ? words : mark + words };
  });
  return { text: formatSubtitles(marked, format), mediaType: exportTypes[format].mediaType };
}

function writeJson(document: unknown): LabelledTranscript {
  return { text: `${JSON.stringify(document)}\n`, mediaType: exportTypes.json.mediaType };
}

function writeLines(lines: Line[], cast: Cast, format: SubtitleFormat | 'text'): LabelledTranscript {
  if (format === 'text') return { text: readableText(lines, cast), mediaType: 'text/plain' };
  const cues = lines.map(({ start, end, text, speaker }) => {
    const label = cast.labelOf(speaker);
    const words = escapeCueText(text.replace(/\s+/g, (space) => (/[\r\n]/.test(space) ? '\n' : space)).trim(), format);
    return { start, end, text: (label ? voiceMark(label, format) : '') + words };
  });
  return { text: formatSubtitles(cues, format), mediaType: exportTypes[format].mediaType };
}

/** A paragraph for each turn. */
function readableText(lines: Line[], cast: Cast): string {
  const pieces = lines.map(({ start, text, speaker }, index) => {
    if (index > 0 && lines[index - 1].speaker === speaker) return ` ${oneLine(text)}`;
    return `\n\n[${clockTime(start).slice(0, -4)}] ${cast.labelOf(speaker) ?? 'Unknown'}: ${oneLine(text)}`;
  });
  return lines.length > 0 ? `${pieces.join('').trim()}\n` : '';
}
