import { expect, test } from 'vitest';
import { builtInModelFile } from '../../src/models/built-in.js';
import { builtInModelFor } from '../../src/models/voiceprints.js';
import { caller } from '../support/jobs.js';
import { loadStore } from '../support/released-store.js';
import { scratchFolder } from '../support/scratch.js';
import { samplePcm, sampleWav, startService } from '../support/service.js';

const namesIn = ({ speakers }) => speakers.flatMap(({ name }) => name ?? []).sort();

test('a store with schema 4 opens whole, and its groups still name their speakers', async () => {
  // Voiceprints that name no weights are of the model that this store held.
  const { id } = builtInModelFor([{ name: '', voiceprint: { direction: new Float32Array(), seconds: 0 } }]);
  const withModel = `update model_files set bytes = x'${builtInModelFile(id).toString('hex')}';`;
  const { url, run } = await startService({ data_dir: loadStore(scratchFolder(), 'store-schema-4.sql', withModel) });
  const call = caller(url);
  const get = async (path) => (await call(`GET ${path}`)).body;
  const everyone = ['cori', 'john', 'ljspeech'];
  const [[job], [session]] = [(await get('/jobs')).jobs, (await get('/sessions')).sessions];
  const storedNames = async () => [
    namesIn(await get(`/jobs/${job.id}/result`)),
    namesIn(await get(`/sessions/${session.id}/result`)),
  ];
  expect(await storedNames()).toEqual([everyone, everyone]);
  expect((await get('/groups')).groups).toEqual([
    { name: 'own', speakers: 3, model: 'mine' },
    { name: 'team', speakers: 3, model: 'tuned' },
  ]);
  expect(namesIn((await call('POST /jobs?group=team&wait=50', sampleWav)).body.result)).toEqual(everyone);
  const { last } = await run(samplePcm(), { query: 'group=own' });
  expect([namesIn(last), last.produced_by.model]).toEqual([everyone, 'mine']);

  await call('DELETE /groups/team/speakers/cori');
  expect(await storedNames()).toEqual([['john', 'ljspeech'], everyone]);
});
