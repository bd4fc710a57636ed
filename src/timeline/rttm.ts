import { badRow, isNumber, quote, type Row, readRows, readSeconds, type Text } from './nist-text.js';
import { byStart, type Segment, type Span } from './segment.js';
import { entryOf, SegmentTable } from './segment-table.js';

/** RTTM's other record types, which say nothing of who spoke when. */
const OTHER_TYPES = /^(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A\/P)$/i;
const LAYOUT = 'SPEAKER recording channel start duration <NA> <NA> speaker <NA> <NA>';

/** What the lines of one name in one recording have had in the place of a confidence. */
interface Confidences {
  first: string;
  differ: boolean;
  areWhole: boolean;
  /** The first line that had a number there. */
  numbered?: Row;
}

/** Each recording's segments, sorted by start. The channel is ignored, and times are kept to the microsecond. */
export function parseRttm(text: Text, sourceName: string): Map<string, Segment[]> {
  return new Map([...readRttm(text, sourceName)].map(([name, table]) => [name, [...table].sort(byStart)]));
}

/** The same in the order of the file, and compact enough for millions of lines. */
export function readRttm(text: Text, sourceName: string): Map<string, SegmentTable> {
  const recordings = new Map<string, SegmentTable>();
  const confidences = new Map<string, Confidences>();
  for (const row of readRows(text, sourceName, looksLikeRecord)) {
    if (OTHER_TYPES.test(row.fields[0])) continue;
    const { name, confidence } = readName(row);
    const span = readSpan(row, name);
    const table = entryOf(recordings, row.fields[1], () => new SegmentTable());
    table.add({ start: span.start, end: span.end, speaker: name });
    const seen = entryOf(
      confidences,
      `${row.fields[1]} ${name}`,
      (): Confidences => ({ first: confidence, differ: false, areWhole: true }),
    );
    seen.differ ||= confidence !== seen.first;
    if (confidence === '<NA>') continue;
    seen.areWhole &&= /^\d+$/.test(confidence);
    if (seen.areWhole) seen.numbered ??= structuredClone(row);
  }
  for (const seen of confidences.values()) checkName(seen);
  return recordings;
}

export function formatRttm(segments: readonly Segment[], recordingName: string): string {
  const recording = rttmName(recordingName);
  return segments
    .map(({ start, end, speaker }) => {
      const times = `${start.toFixed(3)} ${(end - start).toFixed(3)}`;
      return `SPEAKER ${recording} 1 ${times} <NA> <NA> ${rttmName(speaker)} <NA> <NA>\n`;
    })
    .join('');
}

/** A name as one RTTM field. */
export function rttmName(name: string): string {
  return name.normalize().replace(/\s/g, '_') || '_';
}

/** Generous, so that a damaged first record is refused instead of being passed over as a title. */
function looksLikeRecord(fields: string[]): boolean {
  return OTHER_TYPES.test(fields[0]) || /<NA>/i.test(fields.join()) || (isNumber(fields[3]) && isNumber(fields[4]));
}

function readSpan(row: Row, name: string): Span {
  const { fields } = row;
  if (fields[0].toUpperCase() !== 'SPEAKER' || fields.length < 8) {
    throw badRow(row, `expected RTTM, "${LAYOUT}" with spaces between the fields, not ${quote(fields.join(' '))}`);
  }
  if (isNumber(fields[5]) || /_<NA>/i.test(name)) {
    throw badRow(row, `too many fields for "${LAYOUT}"; write "_" for a space in a name`);
  }
  const start = readSeconds(row, 3, 'start');
  const end = Math.round((start + readSeconds(row, 4, 'duration')) * 1e6) / 1e6;
  return { start, end };
}

/** A name typed with spaces runs on to the confidence and look-ahead, which are both optional. */
function readName({ fields }: Row): { name: string; confidence: string } {
  const name = fields.slice(7);
  for (let optional = 2; optional > 0 && name.length > 1; optional--) {
    const last = name[name.length - 1];
    if (/^<NA>$/i.test(last) || isNumber(last)) name.pop();
  }
  const confidence = fields[7 + name.length];
  return { name: name.join('_'), confidence: isNumber(confidence) ? confidence : '<NA>' };
}

/**
 * On a line that leaves out the last field, the number of "Speaker 2" stands where a confidence does. So confidences
 * of one name that differ, and are never fractions, may be what tells two people apart.
 */
function checkName({ differ, areWhole, numbered: row }: Confidences): void {
  if (!row || !differ || !areWhole) return;
  const { name, confidence } = readName(row);
  throw badRow(
    row,
    `the ${confidence} after ${quote(name)} could be part of the name or a confidence; ` +
      `write ${quote(`${name}_${confidence}`)} for a name, or a confidence like 0.9`,
  );
}
