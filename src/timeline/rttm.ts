import { badRow, isNumber, quote, type Row, readRows, readSeconds } from './nist-text.js';
import { byStart, type Segment } from './segment.js';

/** RTTM's other record types, which say nothing of who spoke when. */
const OTHER_TYPES = /^(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A\/P)$/i;
const LAYOUT = 'SPEAKER recording channel start duration <NA> <NA> speaker <NA> <NA>';

/** Each recording's segments, sorted by start. The channel is ignored, and times are kept to the microsecond. */
export function parseRttm(text: string, sourceName: string): Map<string, Segment[]> {
  const recordings = new Map<string, Segment[]>();
  const rows = readRows(text, sourceName, looksLikeRecord).filter(({ fields }) => !OTHER_TYPES.test(fields[0]));
  for (const row of rows) {
    const segments = recordings.get(row.fields[1]) ?? [];
    segments.push(readSegment(row));
    recordings.set(row.fields[1], segments);
  }
  checkNames(rows);
  for (const segments of recordings.values()) segments.sort(byStart);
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

function readSegment(row: Row): Segment {
  const { fields } = row;
  if (fields[0].toUpperCase() !== 'SPEAKER' || fields.length < 8) {
    throw badRow(row, `expected RTTM, "${LAYOUT}" with spaces between the fields, not ${quote(fields.join(' '))}`);
  }
  const { name } = readName(row);
  if (isNumber(fields[5]) || /_<NA>/i.test(name)) {
    throw badRow(row, `too many fields for "${LAYOUT}"; write "_" for a space in a name`);
  }
  const start = readSeconds(row, 3, 'start');
  const end = Math.round((start + readSeconds(row, 4, 'duration')) * 1e6) / 1e6;
  return { start, end, speaker: name };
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
function checkNames(rows: Row[]): void {
  const rowsByName = new Map<string, Map<string, Row>>();
  for (const row of rows) {
    const { name, confidence } = readName(row);
    const key = `${row.fields[1]} ${name}`;
    rowsByName.set(key, (rowsByName.get(key) ?? new Map()).set(confidence, row));
  }
  for (const byConfidence of rowsByName.values()) {
    const numbered = [...byConfidence].filter(([confidence]) => confidence !== '<NA>');
    if (byConfidence.size < 2 || !numbered.every(([confidence]) => /^\d+$/.test(confidence))) continue;
    const [number, row] = numbered[0];
    const { name } = readName(row);
    throw badRow(
      row,
      `the ${number} after ${quote(name)} could be part of the name or a confidence; ` +
        `write ${quote(`${name}_${number}`)} for a name, or a confidence like 0.9`,
    );
  }
}
