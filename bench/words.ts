// Counts the words that get the wrong speaker: npm run bench:words -- FOLDER [--tune]
// FOLDER holds sets of recordings as for bench:accuracy. Beside each NAME.rttm lie NAME.RECOGNISER.json, a transcript
// with word times, and NAME.apart.json, which maps each reference speaker to the timed words of their speech alone.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { attributeWords, type JoinSettings, joinSettings } from '../src/timeline/join/attribute.js';
import type { TimedWord } from '../src/timeline/join/words.js';
import type { Segment } from '../src/timeline/segment.js';
import { optimalMapping } from '../src/timeline/speaker-mapping.js';
import { Timeline } from '../src/timeline/timeline.js';
import { readWords } from '../src/timeline/transcript/passages.js';
import { decode, listRecordings } from './corpus.js';
import { diarizeChunks, percent } from './measures.js';
import { search } from './search.js';
import { trueSpeakers } from './word-truth.js';

interface Trial {
  set: string;
  /** Settings are chosen on every other recording of each set. */
  half: 'tuning' | 'held out';
  recogniser: string;
  labels: 'ours' | 'reference';
  words: TimedWord[];
  truth: (string | undefined)[];
  segments: Segment[];
}

type Rule = (trial: Trial) => (string | undefined)[];

/** Each word by itself, to whoever speaks most during it, or else to the nearest speaker within `reach` seconds. */
const wordByWord =
  (reach: number): Rule =>
  ({ words, segments }) => {
    const timeline = new Timeline();
    timeline.replace(0, Infinity, segments);
    return words.map(({ start, end }) => timeline.speakerAt(start, end, reach));
  };
const joinWith =
  (settings: JoinSettings): Rule =>
  ({ words, segments }) =>
    attributeWords(words, { segments }, settings);

/** Our speakers under the reference's names, by the one-to-one mapping under which they share the most time. */
function renamed(segments: Segment[], reference: Segment[]): Segment[] {
  const [names, ids] = [reference, segments].map((list) => [...new Set(list.map(({ speaker }) => speaker))]);
  const shared = names.map(() => new Float64Array(ids.length));
  for (const a of reference) {
    for (const b of segments) {
      const seconds = Math.max(0, Math.min(a.end, b.end) - Math.max(a.start, b.start));
      shared[names.indexOf(a.speaker)][ids.indexOf(b.speaker)] += Math.round(1000 * seconds);
    }
  }
  const mapping = new Map(optimalMapping(shared).map(([row, column]) => [ids[column], names[row]]));
  return segments.map((segment) => ({
    ...segment,
    speaker: mapping.get(segment.speaker) ?? `extra ${segment.speaker}`,
  }));
}

async function readTrials(folder: string): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (!entry.isDirectory()) continue;
    const [set, place] = [entry.name, join(folder, entry.name)];
    for (const [index, { name, path, reference, options }] of (await listRecordings(place)).entries()) {
      const apart = JSON.parse(await readFile(join(place, `${name}.apart.json`), 'utf8'));
      const ours = renamed(diarizeChunks(await decode(path), options, { batch: true }).result.segments, reference);
      for (const file of await readdir(place)) {
        const [stem, recogniser, extension] = file.split('.');
        if (stem !== name || extension !== 'json' || recogniser === 'apart') continue;
        const words = readWords(await readFile(join(place, file)));
        const common = {
          set,
          half: index % 2 ? 'held out' : 'tuning',
          truth: trueSpeakers(words, apart, reference),
        } as const;
        const bare = words.map((word) => ({ ...word, word: word.word.replace(/[.,?!]+$/, '') }));
        for (const [labels, segments] of [
          ['ours', ours],
          ['reference', reference],
        ] as const) {
          trials.push({ ...common, labels, segments, recogniser, words });
          trials.push({ ...common, labels, segments, recogniser: UNPUNCTUATED, words: bare });
        }
      }
    }
  }
  return trials;
}

const count = (trials: Trial[], isCounted: (trial: Trial) => unknown[]) =>
  trials.reduce((sum, trial) => sum + isCounted(trial).filter(Boolean).length, 0);

/** A word that gets no speaker counts as wrong. */
const wrongWords = (trials: Trial[], rule: Rule) =>
  count(trials, (trial) => rule(trial).map((speaker, index) => trial.truth[index] && speaker !== trial.truth[index]));

const UNPUNCTUATED = 'punctuation removed';
const {
  positionals: [folder],
  values,
} = parseArgs({ allowPositionals: true, options: { tune: { type: 'boolean' } } });
const trials = await readTrials(folder);
let settings = joinSettings;
if (values.tune) {
  const tuning = trials.filter(({ half }) => half === 'tuning');
  const names = Object.keys(settings) as (keyof JoinSettings)[];
  settings = await search(settings, names, async (tried) => wrongWords(tuning, joinWith(tried)));
  console.log(settings);
}
const rules = { 'largest overlap': wordByWord(0), 'or nearest': wordByWord(1), join: joinWith(settings) };
const table: Record<string, object> = {};
for (const labels of ['ours', 'reference']) {
  for (const key of ['labels', 'half', 'set', 'recogniser'] as const) {
    const own = trials.filter(
      (trial) => trial.labels === labels && (key === 'recogniser' || trial.recogniser !== UNPUNCTUATED),
    );
    for (const value of new Set(own.map((trial) => trial[key]))) {
      const group = own.filter((trial) => trial[key] === value);
      const scored = count(group, ({ truth }) => truth);
      const shares = Object.entries(rules).map(([name, rule]) => [name, percent(wrongWords(group, rule) / scored)]);
      const row = { words: count(group, ({ words }) => words), scored, ...Object.fromEntries(shares) };
      table[`${labels}, ${key === 'labels' ? 'all' : value}`] = row;
    }
  }
}
console.table(table);
