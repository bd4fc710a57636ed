import { WhospokeError } from '../errors.js';

/** A file's text, whole or in pieces that may be cut anywhere, so that a large file need never be held at once. */
export type Text = string | Iterable<string>;

/** A line of one of NIST's tabular formats, with its file and number for messages. */
export interface Row {
  fields: string[];
  sourceName: string;
  line: number;
}

/** Eleven days, which also keeps sums of microseconds exact. */
export const MAX_SECONDS = 1e6;

/** The lines of an RTTM or UEM file, without blank ones, comments, and a title or heading above the first record. */
export function* readRows(text: Text, sourceName: string, isRecord: (fields: string[]) => boolean): Generator<Row> {
  let title: Row | undefined;
  let hasRecords = false;
  let line = 0;
  for (const content of linesOf(text)) {
    const row = { fields: content.normalize().trim().split(/\s+/), sourceName, line: ++line };
    if (!/^[^;#]/.test(row.fields[0])) continue;
    hasRecords ||= isRecord(row.fields);
    if (hasRecords) yield row;
    else title ??= row;
  }
  // With no record at all it is some other kind of file, and its first line goes on to be refused.
  if (title && !hasRecords) yield title;
}

function* linesOf(text: Text): Generator<string> {
  let unfinished = '';
  let afterReturn = false;
  for (const piece of typeof text === 'string' ? [text] : text) {
    const lines = (afterReturn ? piece.replace(/^\n/, '') : piece).split(/\r\n|\r|\n/);
    if (piece) afterReturn = piece.endsWith('\r');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
  yield unfinished;
}

export function isNumber(field = ''): boolean {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(field);
}

export function readSeconds(row: Row, index: number, name: string): number {
  const field = row.fields[index];
  const seconds = isNumber(field) ? Number(field) : Number.NaN;
  if (seconds >= 0 && seconds <= MAX_SECONDS) return seconds;
  throw badRow(row, `the ${name} must be 0 to ${MAX_SECONDS} seconds, written like 12.5, not ${quote(field)}`);
}

export function badRow(row: Row, reason: string): WhospokeError {
  return new WhospokeError('invalid_annotation', `${row.sourceName}, line ${row.line}: ${reason}.`);
}

export function quote(text: string): string {
  return JSON.stringify(text.slice(0, 60));
}
