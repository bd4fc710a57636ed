import { createRequire } from 'node:module';
import { labelsOf, namesOf, type ResultLike } from './labels.js';
import { formatCues, formatParagraphs, linesOfTurns } from './lines.js';
import { formatRttm } from './rttm.js';
import type { Segment } from './segment.js';
import { escapeCueText, formatSubtitles, type SubtitleFormat, voiceMark } from './subtitles.js';
import { formatTextGrid } from './textgrid.js';

export const exportFormats = ['json', 'rttm', 'vtt', 'srt', 'csv', 'textgrid', 'text'] as const;
export type ExportFormat = (typeof exportFormats)[number];

/** Every format is UTF-8. */
export const exportTypes: Record<ExportFormat, { mediaType: string; extension: string }> = {
  json: { mediaType: 'application/json', extension: 'json' },
  rttm: { mediaType: 'text/plain', extension: 'rttm' },
  vtt: { mediaType: 'text/vtt', extension: 'vtt' },
  srt: { mediaType: 'application/x-subrip', extension: 'srt' },
  csv: { mediaType: 'text/csv', extension: 'csv' },
  textgrid: { mediaType: 'text/praat-textgrid', extension: 'TextGrid' },
  text: { mediaType: 'text/plain', extension: 'txt' },
};

/** Names that a spreadsheet would turn into a number, a date or a truth value, so that 007 becomes 7. */
const LIKE_A_VALUE = /^([$(.]?\d[\d .,:/%)e+-]*|true|false)$/i;

const writers: Record<ExportFormat, (result: ResultLike, recordingName: string) => string> = {
  json: (result) => `${JSON.stringify(result, null, 2)}\n`,
  rttm: (result, recordingName) => formatRttm(labelled(result), recordingName),
  vtt: (result) => subtitles(result, 'vtt'),
  srt: (result) => subtitles(result, 'srt'),
  csv: formatCsv,
  textgrid: (result) => formatTextGrid(labelled(result), result.duration ?? 0),
  text: (result) =>
    formatParagraphs(
      result.utterances ?? result.segments.map((segment) => ({ ...segment, text: '' })),
      labelsOf(result),
    ),
};

/** A result as the text of a file. `recordingName` is the audio file's name without its extension. */
export function exportResult(result: ResultLike, format: ExportFormat, recordingName: string): string {
  return writers[format](result, recordingName);
}

/** The words, if the result has them, and otherwise each segment's speaker. */
function subtitles(result: ResultLike, format: SubtitleFormat): string {
  if (result.utterances) return formatCues(linesOfTurns(result.utterances), labelsOf(result), format);
  const cues = labelled(result).map((cue) => ({
    ...cue,
    text: (format === 'vtt' ? voiceMark(cue.speaker, format) : '') + escapeCueText(cue.speaker, format),
  }));
  return formatSubtitles(cues, format);
}

function labelled(result: ResultLike): Segment[] {
  const labels = labelsOf(result);
  return result.segments.map((segment) => ({ ...segment, speaker: labels.get(segment.speaker) ?? segment.speaker }));
}

function formatCsv(result: ResultLike): string {
  // Loaded here, because every command imports this file as it starts.
  const { stringify }: typeof import('csv-stringify/sync') = createRequire(import.meta.url)('csv-stringify/sync');
  const names = namesOf(result);
  for (const [id, name] of names) if (LIKE_A_VALUE.test(name)) names.set(id, `'${name}`);
  const text = stringify(
    result.segments.map((segment) => ({ ...segment, name: names.get(segment.speaker) })),
    {
      columns: ['start', 'end', 'speaker', 'name', 'confidence'],
      header: true,
      escape_formulas: true,
      quoted_match: ';',
    },
  );
  // Excel needs the byte order mark to read UTF-8. Scripts trip over it, so ASCII goes without.
  return /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}
