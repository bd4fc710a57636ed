// Scores every method on the sets in a folder: npm run bench:accuracy -- FOLDER [--check | --accept]
// A set is a folder of recordings with RTTM references beside them. One named "…calls" is scored in telephone mode, and
// one named "garbage" holds no speech.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { decode, listRecordings } from './corpus.js';
import {
  COLLAR,
  confusionInDoubt,
  correctionsPerMinute,
  countedRight,
  detectionErrors,
  diarizeChunks,
  firstLabels,
  idsPerPerson,
  labelledShare,
  percent,
  pooledRates,
  type Run,
} from './measures.js';

const BASELINE = new URL('accuracy-baseline.json', import.meta.url);
/** Points of error by which --check lets a figure rise. Another ffmpeg decodes a little differently. */
const TOLERANCE = 1;

const {
  positionals: [folder],
  values,
} = parseArgs({ allowPositionals: true, options: { check: { type: 'boolean' }, accept: { type: 'boolean' } } });
const subfolders = (await readdir(folder, { withFileTypes: true })).filter((entry) => entry.isDirectory());
const errors: Record<string, { DER: number } & Record<string, number>> = {};
const conduct: Record<string, Record<string, number>> = {};
const garbage: Record<string, number> = {};

for (const set of [folder, ...subfolders.map(({ name }) => join(folder, name))]) {
  const name = basename(set);
  const recordings = await listRecordings(set);
  if (name !== 'garbage' && !recordings.some(({ reference }) => reference.length > 0)) continue;
  const runs: Record<'paper' | 'live' | 'batch', Run[]> = { paper: [], live: [], batch: [] };
  for (const {
    path,
    reference,
    options: { mode },
  } of recordings) {
    const chunks = await decode(path);
    runs.paper.push({ reference, ...diarizeChunks(chunks, { mode, preset: 'paper' }) });
    runs.live.push({ reference, ...diarizeChunks(chunks, { mode, gender: true }) });
    runs.batch.push({ reference, ...diarizeChunks(chunks, { mode, gender: true }, { batch: true }) });
  }
  if (name === 'garbage') {
    for (const [way, list] of Object.entries(runs)) garbage[`garbage, ${way}`] = percent(labelledShare(list));
    continue;
  }

  const ways = [
    ['paper', runs.paper],
    ['first label', runs.live, firstLabels],
    ['live', runs.live],
    ['batch', runs.batch],
  ] as const;
  for (const [way, list, labelsOf] of ways) {
    const { der, missed, falseAlarm, confusion } = pooledRates(list, COLLAR, labelsOf);
    errors[`${name}, ${way}`] = {
      DER: percent(der),
      missed: percent(missed),
      'false alarm': percent(falseAlarm),
      confusion: percent(confusion),
      'no collar': percent(pooledRates(list, 0, labelsOf).der),
    };
  }
  const gendered = recordings.every(({ reference }) => reference.every(({ speaker }) => /^[fm]\d/.test(speaker)));
  for (const way of ['live', 'batch'] as const) {
    const { speech, gender } = detectionErrors(runs[way]);
    conduct[`${name}, ${way}`] = {
      'count ±1': percent(countedRight(runs[way])),
      'ids/person': Number(idsPerPerson(runs[way]).toFixed(2)),
      'corrections/min': Number(correctionsPerMinute(runs[way]).toFixed(1)),
      'confusion in doubt': percent(confusionInDoubt(runs[way])),
      speech: percent(speech),
      ...(gendered && { gender: percent(gender) }),
    };
  }
}
console.table(errors);
console.table(conduct);
console.log('Percent given to a speaker:', garbage);

const figures = { ...Object.fromEntries(Object.entries(errors).map(([name, { DER }]) => [name, DER])), ...garbage };
if (values.accept) await writeFile(BASELINE, `${JSON.stringify(figures, null, 2)}\n`);
if (values.check) {
  const baseline: Record<string, number> = JSON.parse(await readFile(BASELINE, 'utf8'));
  for (const [name, accepted] of Object.entries(baseline)) {
    if (figures[name] <= accepted + TOLERANCE) continue;
    console.error(`Regression in ${name}: ${figures[name]}, where ${accepted} was accepted.`);
    process.exitCode = 1;
  }
}
