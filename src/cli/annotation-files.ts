import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, posix, sep } from 'node:path';
import { WhospokeError } from '../errors.js';
import type { Text } from '../timeline/nist-text.js';

/** Over a million lines. */
const MAX_FILE_BYTES = 100_000_000;
const PIECE_BYTES = 65_536;

export interface AnnotationFile<Items> {
  path: string;
  /** Whether the user named this very file. */
  named: boolean;
  /** Its folder below the one that was named, with `/` between the parts; `.` at the top. */
  folder: string;
  recordings: Map<string, Items>;
}

/** Parses a file, whatever its name, or every file with `extension` in and below a folder. */
export async function readAnnotations<Items>(
  root: string,
  extension: string,
  parse: (text: Text, sourceName: string) => Map<string, Items>,
): Promise<AnnotationFile<Items>[]> {
  const entry = await stat(root);
  // Hidden files include the "._" companions that macOS leaves in archives.
  const wanted = (name: string) => extname(name).toLowerCase() === extension && !basename(name).startsWith('.');
  const names = entry.isDirectory() ? (await readdir(root, { recursive: true })).filter(wanted).sort() : [''];
  const files = [];
  for (const name of names) {
    const path = join(root, name);
    if ((await stat(path)).isDirectory()) continue;
    const folder = dirname(name).replaceAll(sep, posix.sep);
    files.push({ path, named: !entry.isDirectory(), folder, recordings: parse(textPieces(path), path) });
  }
  return files;
}

export function readBytes(path: string): Buffer {
  const pieces = [...bytePieces(path, Infinity)];
  return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
}

export function readText(path: string): string {
  return [...textPieces(path)].join('');
}

function* bytePieces(path: string, longest: number): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    // A file that is too large is refused at once, and a pipe when it has given too much.
    const { size } = fstatSync(file);
    for (let total = 0; Math.max(size, total) <= MAX_FILE_BYTES; ) {
      const piece = Buffer.allocUnsafe(Math.min(longest, Math.max(PIECE_BYTES, size - total)));
      const length = readSync(file, piece);
      if (length === 0) return;
      total += length;
      yield piece.subarray(0, length);
    }
    throw new WhospokeError('invalid_annotation', `${path} is larger than ${MAX_FILE_BYTES / 1e6} MB.`);
  } finally {
    closeSync(file);
  }
}

function* textPieces(path: string): Generator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (piece?: Buffer) => {
    try {
      return decoder.decode(piece, { stream: piece !== undefined });
    } catch {
      throw new WhospokeError('invalid_annotation', `${path} is not UTF-8 text. If it is text, save it as UTF-8.`);
    }
  };
  for (const piece of bytePieces(path, PIECE_BYTES)) yield decode(piece);
  yield decode();
}
