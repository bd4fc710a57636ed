import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { CsvError, type Info, parse } from 'csv-parse/sync';
import { WhospokeError } from '../errors.js';

/** `speech` is that of someone whose gender is not known, and `room` is a room's impulse response. */
const LABELS = ['male', 'female', 'speech', 'garbage', 'room'] as const;

export interface Recording {
  path: string;
  label: (typeof LABELS)[number];
  /** Empty where the manifest names none. */
  speaker: string;
}

type Row = { record: string[]; info: Info };

const namesOf = ({ record }: Row): string[] => record.map((name) => name.trim().toLowerCase());
const isHeader = (row: Row): boolean => ['path', 'label'].every((name) => namesOf(row).includes(name));

/** Reads a CSV with the columns `path` (relative to the manifest), `label` and, if wanted, `speaker`. */
export async function readManifest(manifest: string): Promise<Recording[]> {
  const refusal = (reason: string): WhospokeError => new WhospokeError('invalid_manifest', `${manifest}: ${reason}`);
  const content = await readFile(manifest);
  let table: Row[] | undefined;
  try {
    // The separator is the one that splits the header.
    table = [',', ';', '\t'].map((delimiter) => rowsOf(content, delimiter)).find((rows) => rows.some(isHeader));
  } catch (error) {
    throw error instanceof CsvError ? refusal(error.message) : error;
  }
  if (!table)
    throw refusal('no row names the columns path and label, with a comma, a semicolon or a tab between them.');

  const [header, ...rows] = table.slice(table.findIndex(isHeader));
  const columns = ['path', 'label', 'speaker'].map((name) => namesOf(header).indexOf(name));
  const recordings: Recording[] = [];
  for (const { record, info } of rows) {
    const [file, word, speaker] = columns.map((column) => record[column]?.trim() ?? '');
    const label = LABELS.find((known) => known === word.toLowerCase());
    if (!file) throw refusal(`line ${info.lines} has no path.`);
    if (!label) throw refusal(`line ${info.lines} has the label "${word}", which is not one of ${LABELS.join(', ')}.`);
    // macOS spells accents its own way, in text and in file names, and Windows writes backslashes.
    const slashed = file.replaceAll('\\', '/');
    const paths = [file, slashed.normalize('NFC'), slashed.normalize('NFD')].map((name) =>
      resolve(dirname(manifest), name),
    );
    const path = paths.find(existsSync);
    if (!path) throw refusal(`line ${info.lines} names ${paths[0]}, which does not exist.`);
    recordings.push({ path, label, speaker: speaker.normalize() });
  }
  return recordings;
}

function rowsOf(content: Buffer, delimiter: string): Row[] {
  return parse(content, {
    bom: true,
    comment: '#',
    comment_no_infix: true,
    delimiter,
    info: true,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_empty_values: true,
  }) as unknown as Row[];
}
