import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, parse, relative, resolve, sep } from 'node:path';
import { WhospokeError } from '../errors.js';

/** What counts as a recording inside a folder. A file that is named outright is judged by its content. */
const EXTENSIONS = new Set(
  `3g2 3ga 3gp 3gpp aac ac3 adts aif aifc aiff amr ape asf au avi awb bwf caf dss eac3 ec3 f4a f4v flac flv g722 gsm m2a
  m2t m2ts m4a m4b m4r m4v mka mkv mov mp1 mp2 mp3 mp4 mpa mpeg mpg mpga mts mxf nist oga ogg ogv ogx opus qt qta rf64
  snd sph spx ts vob voc w64 wav wave weba webm wma wmv wv`.split(/\s+/),
);
/** macOS keeps a file's attributes under its name with this before it, on other systems' disks and in archives. */
const ATTRIBUTES_PREFIX = '._';
const MAX_LISTED_KINDS = 8;
/** Within a meeting's folder, Zoom keeps the participants' files in this one. */
const ZOOM_FOLDER = 'Audio Record';

export interface Input {
  path: string;
  /** Where its result goes under the output folder, without an extension. No two inputs share one. */
  stem: string;
  /** For a recording that has a file for each participant. Its `path` then serves only to name it. */
  participants?: string[];
}

/**
 * Lists the recordings that files and folders name, mirroring their places below the folder that holds them all, and
 * the folders' other files.
 */
export async function listInputs(names: string[]): Promise<{ inputs: Input[]; passedOver: string[] }> {
  const paths = new Map<string, string>();
  const folders: string[] = [];
  const others = new Map<string, string>();
  for (const name of names) {
    const isFolder = await isDirectory(name);
    const files = isFolder ? await filesIn(name) : [name];
    const found = isFolder ? files.filter(isRecording) : files;
    if (found.length === 0)
      throw new WhospokeError('not_found', `${name} holds no recordings. ${describePassedOver(files)}`.trim());
    for (const path of files) others.set(resolve(path), path);
    for (const path of found) paths.set(resolve(path), path);
    folders.push(resolve(isFolder ? name : dirname(name)));
  }
  let root = folders[0];
  while (root !== dirname(root) && folders.some((folder) => relative(root, folder).split(sep)[0] === '..'))
    root = dirname(root);

  const inputs = [...paths].map(([absolute, path]) => {
    const place = relative(root, absolute);
    return { path, place, stem: place.slice(0, place.length - extname(place).length) };
  });
  // a.wav and a.mp3 keep their extensions. Case is ignored, as some file systems ignore it.
  const claims = new Map<string, number>();
  for (const { place, stem } of inputs) {
    for (const name of new Set([place.toLowerCase(), stem.toLowerCase()]))
      claims.set(name, (claims.get(name) ?? 0) + 1);
  }
  return {
    inputs: inputs.map(({ path, place, stem }) => ({
      path,
      stem: claims.get(stem.toLowerCase()) === 1 ? stem : place,
    })),
    passedOver: [...others].filter(([absolute]) => !paths.has(absolute)).map(([, path]) => path),
  };
}

/** As `listInputs`, where the files make up one recording. It is named after their folder, or else after the first. */
export async function listParticipants(names: string[]): ReturnType<typeof listInputs> {
  const { inputs, passedOver } = await listInputs(names);
  const participants = inputs.map(({ path }) => path);
  const given = new Set(names.map((name) => resolve(name)));
  // The files above them would be the mix of everyone, or those beside them another meeting.
  const nested = participants.find((path) => !given.has(resolve(path)) && !given.has(resolve(dirname(path))));
  if (nested) {
    const message = `Give the folder that holds the participants' files itself, such as ${dirname(nested)}.`;
    throw new WhospokeError('invalid_option', message);
  }
  const [first] = given;
  const isFolder = given.size === 1 && (await isDirectory(first));
  const folder = basename(basename(first) === ZOOM_FOLDER ? dirname(first) : first);
  const stem = isFolder ? folder : `${parse(participants[0]).name}.participants`;
  return { inputs: [{ path: isFolder ? names[0] : stem, stem, participants }], passedOver };
}

/** Says how many files of each kind were not taken for recordings; nothing if there are none. */
export function describePassedOver(paths: string[]): string {
  if (paths.length === 0) return '';
  const counts = new Map<string, number>();
  for (const path of paths) {
    const kind = basename(path).startsWith(ATTRIBUTES_PREFIX)
      ? '._*'
      : extname(path).toLowerCase() || 'with no extension';
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  const kinds = [...counts].sort(([, a], [, b]) => b - a).map(([kind, count]) => `${count} ${kind}`);
  const listed = kinds.length > MAX_LISTED_KINDS ? [...kinds.slice(0, MAX_LISTED_KINDS), 'and others'] : kinds;
  const files = paths.length === 1 ? '1 file that is' : `${paths.length} files that are`;
  return `Passed over ${files} not named like a recording (${listed.join(', ')}). To read such a file, give its name.`;
}

function isRecording(path: string): boolean {
  return EXTENSIONS.has(extname(path).slice(1).toLowerCase()) && !basename(path).startsWith(ATTRIBUTES_PREFIX);
}

async function isDirectory(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

async function filesIn(folder: string): Promise<string[]> {
  const paths = (await readdir(folder, { recursive: true })).sort().map((name) => join(folder, name));
  const areFolders = await Promise.all(paths.map(isDirectory));
  return paths.filter((_, index) => !areFolders[index]);
}
