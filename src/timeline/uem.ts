import { badRow, quote, readRows, readSeconds, type Text } from './nist-text.js';
import type { Span } from './segment.js';

/** The spans of each recording that a NIST un-partitioned evaluation map says to score. The channel is ignored. */
export function parseUem(text: Text, sourceName: string): Map<string, Span[]> {
  const recordings = new Map<string, Span[]>();
  for (const row of readRows(text, sourceName, looksLikeRecord)) {
    if (row.fields.length !== 4) {
      const found = quote(row.fields.join(' '));
      throw badRow(row, `expected UEM, "recording channel start end" with spaces between the fields, not ${found}`);
    }
    const span = { start: readSeconds(row, 2, 'start'), end: readSeconds(row, 3, 'end') };
    if (span.end < span.start) throw badRow(row, `the end, ${span.end}, is before the start, ${span.start}`);
    const spans = recordings.get(row.fields[0]) ?? [];
    spans.push(span);
    recordings.set(row.fields[0], spans);
  }
  return recordings;
}

/** Two numbers in a row, whatever parts them: a damaged first record must be refused, not passed over as a title. */
function looksLikeRecord(fields: string[]): boolean {
  return /\d[ ,;]-?\.?\d/.test(fields.join(' '));
}
