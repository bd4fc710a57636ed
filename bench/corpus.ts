import { readdir, readFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { parse as parseCsv } from 'csv-parse/sync';
import { type AudioChunk, readAudioFile } from '../src/audio/audio-file.js';
import type { OptionsInput } from '../src/protocol/options.js';
import { parseRttm } from '../src/timeline/rttm.js';
import type { Segment } from '../src/timeline/segment.js';

export interface Recording {
  name: string;
  path: string;
  /** Empty for a recording with no RTTM beside it. */
  reference: Segment[];
  /** A folder named "…calls" holds calls, and a table in its README may give a recording's options beside its name. */
  options: OptionsInput;
}

export async function listRecordings(folder: string): Promise<Recording[]> {
  const files = (await readdir(folder)).sort();
  const recordings = files.filter((file) => /\.(wav|flac|opus|mp3|m4a|ogg)$/.test(file));
  const readme = files.includes('README.md') ? await readFile(join(folder, 'README.md'), 'utf8') : '';
  const mode = /calls\/?$/.test(folder) ? 'telephone' : 'open';
  return Promise.all(
    recordings.map(async (file) => {
      const { name } = parse(file);
      const rttm = `${name}.rttm`;
      const text = files.includes(rttm) ? await readFile(join(folder, rttm), 'utf8') : '';
      const cell =
        readme
          .split('\n')
          .find((line) => line.startsWith(`| \`${name}\` |`))
          ?.split('|')[2] ?? '';
      const options = {
        mode,
        ...Object.fromEntries([...cell.matchAll(/`(\w+)=(\w+)`/g)].map((pair) => pair.slice(1))),
      };
      return { name, path: join(folder, file), reference: [...parseRttm(text, rttm).values()].flat(), options };
    }),
  );
}

/** How many people each recording is said to have, by its name. */
export async function readStatedCounts(path: string): Promise<Map<string, number | undefined>> {
  const rows = parseCsv<{ name: string; stated_speakers: string }>(await readFile(path), { columns: true });
  return new Map(rows.map(({ name, stated_speakers }) => [name, Number(stated_speakers) || undefined]));
}

/** A recording decoded once, to be diarized many times. */
export async function decode(path: string): Promise<AudioChunk[]> {
  const chunks: AudioChunk[] = [];
  for await (const chunk of readAudioFile(path)) chunks.push(chunk);
  return chunks;
}
