import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, posix, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { WhospokeError } from '../errors.js';

/** Over a million lines. */
const MAX_FILE_BYTES = 100_000_000;

export interface AnnotationFile<Item> {
  path: string;
  /** Whether the user named this very file. */
  named: boolean;
  /** Its folder below the one that was named, with `/` between the parts; `.` at the top. */
  folder: string;
  recordings: Map<string, Item[]>;
}

/** Parses a file, whatever its name, or every file with `extension` in and below a folder. */
export async function readAnnotations<Item>(
  root: string,
  extension: string,
  parse: (text: string, sourceName: string) => Map<string, Item[]>,
): Promise<AnnotationFile<Item>[]> {
  const entry = await stat(root).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new WhospokeError('not_found', `${root} does not exist.`) : error;
  });
  // Hidden files include the "._" companions that macOS leaves in archives.
  const wanted = (name: string) => extname(name).toLowerCase() === extension && !basename(name).startsWith('.');
  const names = entry.isDirectory() ? (await readdir(root, { recursive: true })).filter(wanted).sort() : [''];
  const files = [];
  for (const name of names) {
    const path = join(root, name);
    const folder = dirname(name).replaceAll(sep, posix.sep);
    files.push({ path, named: !entry.isDirectory(), folder, recordings: parse(await readText(path), path) });
  }
  return files;
}

export async function readBytes(path: string): Promise<Buffer> {
  const bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES }));
  if (bytes.length > MAX_FILE_BYTES) {
    throw new WhospokeError('invalid_annotation', `${path} is larger than ${MAX_FILE_BYTES / 1e6} MB.`);
  }
  return bytes;
}

export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new WhospokeError('invalid_annotation', `${path} is not UTF-8 text. If it is text, save it as UTF-8.`);
  }
}
