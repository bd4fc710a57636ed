// Scores a model's settings in seconds, and searches for better ones: npm run bench:tune -- FOLDER... [flags]
//   --model FILE        in place of the built-in one
//   --preset accurate   adds the pretrained networks, whose answers are stored too
//   --told              gives each recording its true number of speakers
//   --set NAME=VALUE    changes a setting of src/models/settings.ts; give it as often as you like
//   --search NAME,NAME  searches these on every other recording, and reports on the rest
//   --counts CSV        the columns name and stated_speakers give the true count where no RTTM does
//   --live, --each      diarizes as a stream; lists every recording
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import pMap from 'p-map';
import { loadModel } from '../src/models/load.js';
import type { Settings } from '../src/models/settings.js';
import { loadNetworks } from '../src/pretrained/networks.js';
import { listRecordings, readStatedCounts } from './corpus.js';
import { COLLAR, firstLabels, percent, pooledRates, total } from './measures.js';
import { search } from './search.js';
import { prepare, type Trial } from './stored-rows.js';

/** In a search, a wrong count in every recording of a set costs as much as this many points of DER. */
const WRONG_COUNT_POINTS = 5;

const { positionals: folders, values: flags } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: 'string', default: 'tuned' },
    preset: { type: 'string', default: 'tuned' },
    told: { type: 'boolean' },
    set: { type: 'string', multiple: true, default: [] },
    search: { type: 'string' },
    counts: { type: 'string' },
    live: { type: 'boolean' },
    each: { type: 'boolean' },
  },
});
const model = await loadModel(flags.model);
if (model.kind !== 'tuned') throw new Error(`${flags.model} is not a model of the tuned preset.`);
const settingNamed = (name: string): keyof Settings => {
  if (name in model.settings) return name as keyof Settings;
  throw new Error(`There is no setting ${name}.`);
};
const given = { ...model.settings };
for (const [name, value] of flags.set.map((pair) => pair.split('='))) given[settingNamed(name)] = Number(value);

const preset = flags.preset === 'accurate' ? flags.preset : 'tuned';
const networks = preset === 'accurate' ? await loadNetworks() : undefined;
const stated = flags.counts ? await readStatedCounts(flags.counts) : undefined;
type Subject = Awaited<ReturnType<typeof listRecordings>>[number] & { set: string; count?: number; trial: Trial };
const subjects: Subject[] = [];
for (const folder of folders) {
  for (const recording of await listRecordings(folder)) {
    const { name, path, options, reference } = recording;
    const count = stated?.has(name) ? stated.get(name) : new Set(reference.map(({ speaker }) => speaker)).size;
    subjects.push({
      ...recording,
      set: basename(folder),
      count,
      trial: await prepare(path, model, { ...options, preset }, !flags.live, networks),
    });
  }
}

async function score(chosen: Subject[], settings: Settings, by: 'set' | 'name' = 'set') {
  const runs = await pMap(
    chosen,
    async (subject) => ({
      ...subject,
      ...(await subject.trial(settings, flags.told && subject.count ? { speakers: subject.count } : {})),
    }),
    { concurrency: 1 },
  );
  const rows = [...new Set(runs.map((run) => run[by]))].map((name) => {
    const all = runs.filter((run) => run[by] === name);
    const labelled = all.filter(({ reference }) => reference.length > 0);
    const counted = all.filter(({ count }) => count !== undefined);
    const { der, missed, falseAlarm, confusion } = pooledRates(labelled, COLLAR);
    const row = {
      DER: percent(der),
      'no collar': percent(pooledRates(labelled, 0).der),
      ...(flags.live && { 'first label': percent(pooledRates(labelled, COLLAR, firstLabels).der) }),
      missed: percent(missed),
      'false alarm': percent(falseAlarm),
      confusion: percent(confusion),
      'confusion over 15': labelled.filter((run) => pooledRates([run], COLLAR).confusion > 0.15).length,
      speakers: total(all, ({ result }) => result.speakers.length),
      'right count': counted.filter(({ count, result }) => count === result.speakers.length).length,
      of: counted.length,
    };
    return [name, row] as const;
  });
  return Object.fromEntries(rows);
}

if (flags.search) {
  const names = flags.search.split(',').map(settingNamed);
  const [seen, unseen] = [0, 1].map((side) => subjects.filter((_, index) => index % 2 === side));
  const found = await search(given, names, async (settings) =>
    total(
      Object.values(await score(seen, settings)),
      (row) => (row.DER || 0) + WRONG_COUNT_POINTS * (1 - (row['right count'] / row.of || 0)),
    ),
  );
  console.log('Found:', names.map((name) => `--set ${name}=${found[name]}`).join(' '));
  console.log('On the recordings that the search did not see, before and after:');
  for (const settings of [given, found]) console.table(await score(unseen, settings));
} else {
  console.table(await score(subjects, given, flags.each ? 'name' : 'set'));
}
await networks?.close();
