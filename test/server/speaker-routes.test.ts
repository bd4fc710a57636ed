import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { modelFile } from '../../src/store/model-files.js';
import { parseRttm } from '../../src/timeline/rttm.js';
import { audioFiles, isStored, openStore } from '../support/back-end.js';
import { caller, form } from '../support/jobs.js';
import { BYTES_PER_SECOND, samplePath, samplePcm, sampleWav, startService } from '../support/service.js';
import { chunk, formatChunk, riff, wavFile } from '../support/wav.js';

const [reference] = parseRttm(readFileSync(samplePath.replace(/wav$/, 'rttm'), 'utf8'), 'sample').values();
const turns = reference.filter(({ speaker }) => speaker === reference[0].speaker);
const byteAt = (seconds) => 2 * Math.round((seconds * BYTES_PER_SECOND) / 2);
/** All that the sample's first speaker says. */
const solo = riff([
  formatChunk(),
  chunk('data', Buffer.concat(turns.map(({ start, end }) => samplePcm().subarray(byteAt(start), byteAt(end))))),
]);

const namesIn = ({ speakers }) => speakers.flatMap(({ name }) => name ?? []);
const bearer = { headers: { authorization: 'Bearer a' } };

async function start(settings?) {
  const service = await startService({ api_keys: 'ada:a,b', ...settings });
  const call = caller(service.url, 'a');
  const namesOfJob = async (query, as = call) =>
    namesIn((await as(`POST /jobs?wait=50&${query}`, sampleWav)).body.result);
  return { ...service, call, namesOfJob };
}

test("an enrolled speaker is named in their owner's jobs and sessions, and only with the group", async () => {
  const { url, call, open, namesOfJob, dataDir } = await start();
  const { status, body } = await call('PUT /groups/team/speakers/Zoe\u0308%20A%2FB', form(['file', solo]));
  expect([status, body.name, body.model, await audioFiles(dataDir)]).toEqual([201, 'Zoë A/B', 'tuned', []]);
  expect((await call('GET /groups/team/speakers')).body).toEqual({ speakers: [body] });
  expect((await call('PUT /groups/team/speakers/Zoë%20A%2FB', solo)).status).toBe(200);
  expect(await namesOfJob('group=team')).toEqual(['Zoë A/B']);
  const session = await open('group=team', bearer);
  session.send(samplePcm());
  expect(namesIn((await session.end()).last)).toEqual(['Zoë A/B']);
  expect(await namesOfJob('')).toEqual([]);
  const other = caller(url, 'b');
  expect(await namesOfJob('group=team', other)).toEqual([]);
  expect((await other('GET /groups/team/speakers')).body.speakers).toEqual([]);
  expect((await other('DELETE /groups/team/speakers/Zoë%20A%2FB')).status).toBe(404);
});

test('erasing a speaker takes their voiceprint off the disk', async () => {
  const first = await start();
  await first.call('PUT /groups/team/speakers/Ada', solo);
  await first.app.close();
  const store = await openStore(first.dataDir);
  const [{ voiceprint }] = (await store.groups.open({ owner: 'ada', group: 'team' })).known;
  await store.close();
  const bytes = Buffer.from(voiceprint.direction.buffer);
  const { call, dataDir } = await start({ data_dir: first.dataDir });
  expect(await isStored(dataDir, bytes)).toBe(true);
  expect((await call('DELETE /groups/team/speakers/Ada')).status).toBe(204);
  expect(await isStored(dataDir, bytes)).toBe(false);
});

test('a bad enrolment is refused, and keeps nothing', async () => {
  const { call, dataDir } = await start();
  for (const [path, audio, code] of [
    ['Ada', wavFile(new Float32Array(32000)), 'too_little_speech'],
    ['A%0Ada', solo, 'invalid_option'],
    ['Ada?model=open-wideband', solo, 'invalid_option'],
  ]) {
    expect((await call(`PUT /groups/team/speakers/${path}`, audio)).body).toMatchObject({ status: 400, code });
  }
  expect([(await call('GET /groups/team/speakers')).body.speakers, await audioFiles(dataDir)]).toEqual([[], []]);
});

test('a group keeps the model that made its voiceprints', async () => {
  const { call } = await start();
  // The same weights in other bytes.
  await call('PUT /models/mine', gzipSync(gunzipSync((await call('GET /models/tuned/file')).bytes), { level: 1 }));
  await call('PUT /groups/team/speakers/Ada?model=mine', solo);
  await call('DELETE /models/mine');
  const { result } = (await call('POST /jobs?wait=50&group=team', sampleWav)).body;
  expect([namesIn(result), result.produced_by.model]).toEqual([['Ada'], 'mine']);
  expect((await call('POST /jobs?group=team&model=tuned', solo)).body).toMatchObject({
    status: 409,
    code: 'group_model',
  });
  expect((await call('PUT /groups/team/speakers/Bo', solo)).body.model).toBe('mine');
});

test('a group moves to the newer file of its model once every speaker is enrolled again', async () => {
  const first = await start();
  const current = (await first.call('GET /models/tuned/file')).bytes;
  await first.app.close();
  // As an earlier version left it: other bytes under the built-in id, and voiceprints that match nobody now.
  const old = modelFile('tuned', gzipSync(gunzipSync(current), { level: 1 }));
  const store = await openStore(first.dataDir);
  const voiceprint = { direction: new Float32Array(64).fill(0.125), seconds: 9 };
  for (const group of ['team', 'pair'])
    for (const name of ['Ada', 'Bo']) await store.groups.enrol({ owner: 'ada', group }, { name, voiceprint }, old);
  await store.close();
  const { call, namesOfJob } = await start({ data_dir: first.dataDir });
  const { sha256 } = (await call('GET /models/tuned')).body;
  const states = async (group) =>
    (await call(`GET /groups/${group}/speakers`)).body.speakers.map((one) => [one.model_status, one.model_sha256]);

  expect(await states('team')).toEqual(Array(2).fill(['outdated', old.sha256]));
  expect((await call('PUT /groups/team/speakers/Ada', solo)).body.model_status).toBe('ready');
  expect(await states('team')).toEqual([
    ['ready', old.sha256],
    ['outdated', old.sha256],
  ]);
  expect((await call('PUT /groups/team/speakers/Bo', solo)).body.model_status).toBe('current');
  expect(await states('team')).toEqual(Array(2).fill(['current', sha256]));

  await call('PUT /groups/pair/speakers/Ada', solo);
  await call('DELETE /groups/pair/speakers/Bo');
  expect([await states('pair'), await namesOfJob('group=pair')]).toEqual([[['current', sha256]], ['Ada']]);
});

test('a live speaker is stored before the client is told, and a failure leaves the session open', async () => {
  const { call, open, namesOfJob } = await start();
  const session = await open('group=team', bearer);
  session.send({ type: 'enrol', speaker: 's001', name: 'Ada' });
  expect(await session.next('error')).toMatchObject({ code: 'unknown_speaker', fatal: false });
  session.send(solo);
  session.send({ type: 'enrol', speaker: 's001', name: '' });
  expect((await session.next('error')).message).toContain('its name must be');
  session.send({ type: 'enrol', speaker: 's001', name: 'Ada' });
  session.send({ type: 'enrol', speaker: 's001', name: 'Ada' });
  const { code, messages } = await session.end();
  expect(code).toBe(1000);
  expect(messages.filter(({ name }) => name)).toMatchObject(
    Array(2).fill({ type: 'speaker', id: 's001', name: 'Ada' }),
  );
  expect((await call('GET /groups/team/speakers')).body.speakers).toMatchObject([{ name: 'Ada' }]);
  expect(await namesOfJob('group=team')).toEqual(['Ada']);
  const loose = await open('', bearer);
  loose.send({ type: 'enrol', speaker: 's001', name: 'Ada' });
  expect(await loose.next('error')).toMatchObject({ message: expect.stringContaining('option group'), fatal: false });
});
