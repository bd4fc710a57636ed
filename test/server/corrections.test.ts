import { expect, test } from 'vitest';
import { Api, applyEdits } from '../../src/client/index.js';
import { modelFile } from '../../src/store/model-files.js';
import { inCluster, isStored, openStore } from '../support/back-end.js';
import { callOf, interleaved } from '../support/calls.js';
import { runCli } from '../support/cli.js';
import { caller, clip } from '../support/jobs.js';
import { segments } from '../support/segments.js';
import { samplePath, samplePcm, sampleWav, startService } from '../support/service.js';
import { wavFile } from '../support/wav.js';

const namesIn = ({ speakers }) => speakers.flatMap(({ name }) => name ?? []);
const name = (speaker, name) => ({ op: 'name', speaker, name });
const merge = { op: 'merge', speaker: 's002', into: 's001' };
const bearer = { headers: { authorization: 'Bearer a' } };

async function start(settings?) {
  const service = await startService({ api_keys: 'ada:a,b', ...settings });
  const api = new Api(service.url, { key: 'a' });
  async function job(options = {}, audio = sampleWav) {
    const { id, result } = await api.createJob(audio, { wait: 50, ...options });
    return { of: { job: id }, id, result };
  }
  async function session(query = '') {
    const client = await service.open(query, bearer);
    const { session: id } = await client.next('ready');
    client.send(samplePcm());
    return { of: { session: id }, id, client };
  }
  return { ...service, api, job, session, call: caller(service.url, 'a') };
}

test('edits reach every view of a job, outlast a restart, and can be undone to the original', async () => {
  const first = await start();
  const { of, id, result: original } = await first.job();
  const steps = [
    [name('s001', 'Zoë')],
    [merge, { op: 'assign', start: 1, end: 2, speaker: 'new' }],
    [name('s001', 'Al')],
  ];
  const states = [];
  for (const edits of steps) states.push((await first.api.editResult(of, edits)).result);
  expect(states[2]).toEqual(applyEdits(original, steps.flat()));
  await first.app.close();

  const { api } = await start({ data_dir: first.dataDir });
  expect((await api.getJob(id)).result).toEqual(states[2]);
  expect((await api.listEdits(of)).map(({ edits }) => edits)).toEqual(steps);
  for (const format of ['rttm', 'vtt', 'srt', 'csv', 'textgrid', 'text'])
    expect(await api.exportResult(id, format)).toMatch(/^(?!.*s002).*\bAl\b/s);
  expect(await api.labelTranscript(id, '1\n00:00:02,500 --> 00:00:03,000\nHello.\n')).toContain('Al');
  expect((await api.undoEdits(of)).result).toEqual(states[1]);
  await expect(api.undoEdits(of, { steps: 3 })).rejects.toMatchObject({ code: 'nothing_to_undo' });
  expect((await api.undoEdits(of, { steps: 'all' })).result).toEqual(original);
  expect(await api.listEdits(of)).toEqual([]);
});

test('a bad request changes nothing, and says what is wrong', async () => {
  const { job, api, call, url } = await start();
  const { of, id, result } = await job({}, clip(5));
  const good = name('s001', 'Al');
  const route = `PATCH /jobs/${id}/result`;
  for (const [body, code, detail] of [
    [{ edits: [good, name('s077', 'Bo')] }, 'unknown_speaker', 'Edit 2'],
    [{ edits: [good, name('s001', 'A\nB')] }, 'invalid_edit', 'edits[1].name must be 1 to 64'],
    [{ edits: [{ op: 'split' }] }, 'invalid_edit', 'edits[0].op must be name, merge or assign'],
    [{ edits: [{ ...good, nam: 1 }] }, 'invalid_edit', 'unknown field "nam"'],
    [{ edits: Array(501).fill(good) }, 'invalid_edit', '1 to 500'],
    [[good], 'invalid_edit', 'must be a JSON object'],
    [undefined, 'invalid_edit', 'needs a JSON object'],
    [{ edits: ' '.repeat(1e6) }, 'too_large', '1000000'],
  ]) {
    expect((await call(route, JSON.stringify(body))).body).toMatchObject({
      code,
      detail: expect.stringContaining(detail),
    });
  }
  const body = JSON.stringify({ edits: [good] });
  const { token } = await api.createToken();
  for (const key of ['b', token])
    for (const each of [route, `POST /jobs/${id}/result/undo`])
      expect((await caller(url, key)(each, body)).status).toBe(404);
  expect((await api.getResult(of)).result).toEqual(result);
  for (let step = 0; step < 4; step++) await api.editResult(of, Array(500).fill(good));
  await expect(api.editResult(of, [good])).rejects.toMatchObject({ code: 'limit_reached' });
});

test('edits at once all take effect, and of those with one ETag only the first does', async () => {
  const origin = 'https://app.example';
  const { job, api, call } = await start({ allowed_origins: origin });
  const { of, id, result } = await job({}, clip(10));
  const starts = [0, 1, 2, 3, 4, 5];
  await Promise.all(
    starts.map((start) => api.editResult(of, [{ op: 'assign', start, end: start + 0.1, speaker: 'new' }])),
  );
  const { result: edited, etag: ifMatch } = await api.getResult(of);
  expect(edited.speakers).toHaveLength(result.speakers.length + starts.length);
  const tries = await Promise.allSettled(starts.map((n) => api.editResult(of, [name('s001', `n${n}`)], { ifMatch })));
  expect(tries.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(5).fill('result_changed'));
  await expect(api.undoEdits(of, { ifMatch })).rejects.toMatchObject({ code: 'result_changed' });
  const { etag } = tries.find(({ value }) => value).value;
  const { headers } = await call(`POST /jobs/${id}/result/undo`, undefined, { origin, 'if-match': `W/${etag}` });
  expect([headers.get('etag'), headers.get('access-control-expose-headers')]).toEqual([
    ifMatch,
    expect.stringContaining('etag'),
  ]);
  const asking = { origin, 'access-control-request-method': 'PATCH', 'access-control-request-headers': 'if-match' };
  const preflight = (await call(`OPTIONS /jobs/${id}/result`, undefined, asking)).headers;
  expect(['methods', 'headers'].map((what) => preflight.get(`access-control-allow-${what}`)).join()).toMatch(
    /PATCH.*if-match/,
  );
});

test('a session can be edited and enrolled from as soon as it ends, and not before', async () => {
  const { session, api, job } = await start();
  const { of, id, client } = await session('keep_voiceprints=true');
  await expect(api.editResult(of, [name('s001', 'Al')])).rejects.toMatchObject({ code: 'still_live' });
  const { messages } = await client.end();
  expect(namesIn((await api.editResult(of, [name('s001', 'Al')])).result)).toEqual(['Al']);
  expect(await api.listSpeakers('team')).toEqual([]);
  await api.enrolSpeaker('team', 'Al', { ...of, speaker: 's001' });
  expect(namesIn((await job({ group: 'team' })).result)).toEqual(['Al']);
  expect(JSON.stringify([messages, await api.getSession(id)])).not.toContain('direction');
});

test('kept voiceprints follow the edits, are never given out, and go with the result', async () => {
  const { job, api, call, logs, dataDir } = await start();
  const { of, id, result } = await job({ keep_voiceprints: true });
  const enrol = (group, speaker, from = of) => api.enrolSpeaker(group, 'Al', { ...from, speaker });
  const [one, two] = [await enrol('one', 's001'), await enrol('two', 's002')];
  expect((await job({ group: 'two' })).result.speakers.filter(({ name }) => name)).toMatchObject([{ id: 's002' }]);
  await api.editResult(of, [merge]);
  for (const speaker of ['s001', 's002'])
    expect((await enrol('both', speaker)).seconds).toBeCloseTo(one.seconds + two.seconds, 0);
  await api.undoEdits(of);
  const own = result.segments.filter(({ speaker }) => speaker === 's001');
  await api.editResult(
    of,
    own.slice(0, own.length / 2).map(({ start, end }) => ({ op: 'assign', start, end, speaker: null })),
  );
  await expect(enrol('one', 's001')).rejects.toMatchObject({ code: 'no_voiceprint' });
  await expect(enrol('one', 's077')).rejects.toMatchObject({ code: 'unknown_speaker' });
  await expect(enrol('one', 's001', (await job({}, clip(5))).of)).rejects.toThrow('without keep_voiceprints');
  await expect(enrol('one', 's001', { ...of, session: 'x' })).rejects.toThrow('either a job or a session');
  const short = await job({ keep_voiceprints: true }, clip(2));
  await expect(enrol('one', 's001', short.of)).rejects.toMatchObject({ code: 'too_little_speech' });
  const foreign = await call('PUT /groups/g/speakers/Al', JSON.stringify({ ...of, speaker: 's002' }), {
    authorization: 'Bearer b',
  });
  expect(foreign.status).toBe(404);

  expect(JSON.stringify([await api.getJob(id), (await call('GET /jobs')).body, logs])).not.toContain('direction');
  expect(await isStored(dataDir, '"direction":[')).toBe(true);
  for (const each of [id, short.id]) await api.deleteJob(each);
  expect(await isStored(dataDir, '"direction":[')).toBe(false);
});

if (!inCluster)
  test('the command line has nowhere to keep voiceprints', async () => {
    expect((await runCli(['diarize', samplePath, '--keep-voiceprints'])).stderr).toContain('needs a server');
  });

test('a person gains speech and is renamed, and a name or a voice in use is pointed out', async () => {
  const { job, api, call } = await start();
  const { of } = await job({ keep_voiceprints: true });
  const [first, second] = ['s001', 's002'].map((speaker) => ({ ...of, speaker }));
  const jhon = await api.enrolSpeaker('team', 'Jhon', first, { replace: false });
  await expect(api.enrolSpeaker('team', 'Jhon', second, { replace: false })).rejects.toMatchObject({
    code: 'already_enrolled',
  });
  expect((await api.enrolSpeaker('team', 'Bo', second)).warnings).toBeUndefined();
  expect((await api.enrolSpeaker('team', 'Twin', first)).warnings).toMatchObject([
    { code: 'similar_voice', speaker: 'Jhon' },
  ]);
  await api.eraseSpeaker('team', 'Twin');
  await expect(api.renameSpeaker('team', 'Jhon', 'Bo')).rejects.toMatchObject({ code: 'name_taken' });
  expect(await api.renameSpeaker('team', 'Jhon', 'John')).toEqual({ ...jhon, name: 'John' });
  await expect(api.renameSpeaker('team', 'Jhon', 'Jo')).rejects.toMatchObject({ code: 'not_found' });
  await expect(api.addSpeech('team', 'Jhon', first)).rejects.toMatchObject({ code: 'not_found' });
  const added = await Promise.all([1, 2].map(() => api.addSpeech('team', 'John', first)));
  expect(Math.max(...added.map(({ seconds }) => seconds))).toBeCloseTo(3 * jhon.seconds, 0);
  expect(namesIn((await job({ group: 'team' })).result)).toEqual(['John', 'Bo']);

  const recorded = await api.enrolSpeaker('Zoo', 'Al', clip(6));
  expect((await api.addSpeech('Zoo', 'Al', clip(6))).seconds).toBeCloseTo(2 * recorded.seconds, 0);
  expect((await api.addSpeech('Zoo', 'Al', second)).warnings).toMatchObject([{ code: 'different_voice' }]);
  const groups = [
    { name: 'Zoo', speakers: 1, model: 'tuned' },
    { name: 'team', speakers: 2, model: 'tuned' },
  ];
  expect((await call('GET /groups?limit=1')).body).toEqual({ groups: [groups[0]], next_cursor: 'Zoo' });
  expect((await call('GET /groups?cursor=Zoo')).body).toEqual({ groups: [groups[1]], next_cursor: null });
  expect((await api.listGroups().next()).value).toEqual(groups[0]);
});

test("erasing a person takes their name out of their group's results, and leaves a namesake alone", async () => {
  const { job, session, api, dataDir } = await start();
  const source = await job({ keep_voiceprints: true });
  await api.enrolSpeaker('team', 'Quentin', { ...source.of, speaker: 's001' });
  await api.editResult(source.of, [name('s001', 'Quentin'), name('s002', 'Bo')]);
  const [recognised, hidden, namesake] = [
    await job({ group: 'team' }),
    await job({ group: 'team' }),
    await job({ group: 'club' }, clip(5)),
  ];
  await api.editResult(hidden.of, [name('s001', 'Al'), name('s002', 'Quentin'), merge]);
  await api.editResult(namesake.of, [name('s001', 'Quentin')]);
  const [ended, live] = [await session('group=team'), await session('group=team')];
  expect(namesIn((await ended.client.end()).last)).toEqual(['Quentin']);
  await api.listEdits(ended.of);
  await api.renameSpeaker('team', 'Quentin', 'Q');
  expect(namesIn((await api.getResult(recognised.of)).result)).toEqual(['Quentin']);

  await api.eraseSpeaker('team', 'Q');
  await live.client.end();
  await api.listEdits(live.of);
  const names = [source, recognised, hidden, namesake, ended, live].map(async ({ of }) =>
    namesIn((await api.getResult(of)).result),
  );
  expect(await Promise.all(names)).toEqual([['Bo'], [], ['Al'], ['Quentin'], [], []]);
  await api.deleteJob(namesake.id);
  expect(await isStored(dataDir, 'Quentin')).toBe(false);
});

test("erasing a person reaches a live session's checkpoints, both earlier and later ones", async () => {
  const { groups, sessions } = await openStore();
  const key = { owner: 'ada', group: 'team' };
  const voiceprint = { direction: Float32Array.of(1), seconds: 9 };
  for (const name of ['Al', 'Bo']) await groups.enrol(key, { name, voiceprint }, modelFile('m', Uint8Array.of(1)));
  const now = new Date().toISOString();
  const info = { id: 'one', status: 'live', options: { group: ' team' }, created_at: now, expires_at: now };
  const json = JSON.stringify({
    speakers: [
      { id: 's001', name: 'Al' },
      { id: 's002', name: 'Bo' },
    ],
  });
  const write = (serial) =>
    sessions.write([{ opener: { owner: 'ada' }, info, notedAt: 1, checkpoint: { serial, json } }]);
  await write(0);
  await Promise.all([write(1), groups.erase(key, 'Al')]);
  await write(2);
  expect((await sessions.checkpoints('one')).map((text) => namesIn(JSON.parse(text)))).toEqual(Array(3).fill(['Bo']));
});

test("after a merge across channels, a transcript's words stay with their channel's speaker", async () => {
  const { api, job } = await start();
  const channels = [
    ...callOf(segments('ljspeech 0.5-8, john 9-12'), 12).sides,
    callOf(segments('john 4-7'), 12).sides[1],
  ];
  const { of, id, result } = await job({ channel_names: 'a,b,c' }, wavFile(interleaved(...channels), { channels: 3 }));
  const [a, b, c] = [0, 1, 2].map((channel) => result.speakers.find((each) => each.channel === channel).id);
  const { speakers } = (await api.editResult(of, [{ op: 'merge', speaker: b, into: a }])).result;
  expect(speakers.find((each) => each.id === a).channels).toEqual([0, 1]);
  const words = [{ word: 'Right.', start: 3, end: 3.5, channel: 2 }];
  expect(JSON.parse(await api.labelTranscript(id, JSON.stringify(words)))).toMatchObject([{ speaker: c }]);
});
