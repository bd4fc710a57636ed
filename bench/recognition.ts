// How well enrolled voices are named: npm run bench:recognition -- CORPUS [--preset accurate]
// The voices of dev/enrolment are dealt into groups of ten, and each group is looked for in every programme.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createDiarizer } from '../src/diarizers/create.js';
import { voiceprintOfFile } from '../src/diarizers/diarize-file.js';
import type { KnownSpeaker } from '../src/diarizers/diarizer.js';
import { loadNetworks } from '../src/pretrained/networks.js';
import { Timeline } from '../src/timeline/timeline.js';
import { decode, listRecordings } from './corpus.js';
import { percent, runToEnd, total } from './measures.js';

const GROUP_SIZE = 10;

const {
  positionals: [corpus],
  values,
} = parseArgs({ allowPositionals: true, options: { preset: { type: 'string', default: 'tuned' } } });
const { preset } = values;
if (preset !== 'tuned' && preset !== 'accurate') throw new Error('Only tuned and accurate know speakers.');
const networks = preset === 'accurate' ? await loadNetworks() : undefined;
const people: KnownSpeaker[] = [];
for (const { name, path } of await listRecordings(join(corpus, 'dev/enrolment')))
  people.push({ name, voiceprint: await voiceprintOfFile(path, { networks }) });
const groupCount = Math.ceil(people.length / GROUP_SIZE);
const seconds = { members: 0, named: 0, misnamed: 0, strangers: 0, strangersNamed: 0 };

for (const { path, reference } of await listRecordings(join(corpus, 'dev/programmes'))) {
  const chunks = await decode(path);
  for (let group = 0; group < groupCount; group++) {
    const known = people.filter((_, index) => index % groupCount === group);
    const diarizer = createDiarizer({ preset, overlap: false }, chunks[0].format, { batch: true, known, networks });
    const { result } = await runToEnd(
      diarizer,
      chunks.map(({ samples }) => samples),
    );
    const names = new Map(result.speakers.map(({ id, name }) => [id, name]));
    const timeline = new Timeline();
    timeline.replace(0, result.duration, result.segments);
    for (const { start, end, speaker } of reference) {
      const named = timeline.segments(start, end).filter((part) => names.get(part.speaker));
      const right = total(named, (part) => (names.get(part.speaker) === speaker ? part.end - part.start : 0));
      const wrong = total(named, (part) => part.end - part.start) - right;
      const member = known.some(({ name }) => name === speaker);
      seconds[member ? 'members' : 'strangers'] += end - start;
      seconds[member ? 'misnamed' : 'strangersNamed'] += wrong;
      seconds.named += right;
    }
  }
}
console.table({
  "members' speech named rightly": percent(seconds.named / seconds.members),
  "members' speech named wrongly": percent(seconds.misnamed / seconds.members),
  "strangers' speech named": percent(seconds.strangersNamed / seconds.strangers),
});
