import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { Api } from '../../src/client/index.js';
import { diarizeFile } from '../../src/diarizers/diarize-file.js';
import { exportFormats, exportResult, exportTypes } from '../../src/timeline/export.js';
import { labelTranscript } from '../../src/timeline/transcript/label.js';
import { audioFiles, isStored } from '../support/back-end.js';
import { caller, clip, form } from '../support/jobs.js';
import { scratchFolder } from '../support/scratch.js';
import { startService } from '../support/service.js';

async function start(settings?) {
  const service = await startService(settings);
  return { ...service, call: caller(service.url) };
}

const FORM_HEAD = '--b\r\ncontent-disposition: form-data; name="file"; filename="a"\r\n\r\n';
const bodyKinds = [
  ['a bare body', 'audio/wav', ''],
  ['a form', 'multipart/form-data; boundary=b', FORM_HEAD],
];

/** An upload of no stated length, which the test goes on writing. */
function beginUpload(url, type, head, audio = clip(1)) {
  const upload = request(`${url}/jobs`, { method: 'POST', headers: { 'content-type': type } }).on('error', () => {});
  upload.write(Buffer.concat([Buffer.from(head), audio]));
  return upload;
}

test("a job is accepted, gives the library's result, and leaves no audio", async () => {
  const { call, dataDir, metric } = await start();
  const { status, headers, body } = await call('POST /jobs?external_id=call%007', clip(10));
  expect([status, headers.get('location')]).toEqual([202, `/jobs/${body.id}`]);
  expect(body).toMatchObject({ status: 'queued', progress: 0, external_id: 'call\x007' });
  const result = await diarizeFile(join(scratchFolder({ a: clip(10) }), 'a'), { external_id: 'call\x007' });
  expect(result.segments.length).toBeGreaterThan(0);
  expect((await call(`GET /jobs/${body.id}?wait=50`)).body).toMatchObject({ status: 'succeeded', progress: 1, result });
  await vi.waitUntil(async () => (await audioFiles(dataDir)).length === 0);
  expect(await metric('jobs_finished_total{status="succeeded"}')).toBe(1);
});

test('U+0000 in a text option is kept, and never cuts the text short', async () => {
  const { call } = await start();
  const { body } = await call('POST /jobs?wait=50&external_id=a%00b&channel_names=c%00d', clip(3));
  expect(body).toMatchObject({ external_id: 'a\0b', result: { external_id: 'a\0b', speakers: [{ name: 'c\0d' }] } });
  const found = async (id) => (await call(`GET /jobs?external_id=${id}`)).body.jobs.length;
  expect([await found('a%00b'), await found('a'), await found('a%EF%BF%BDb')]).toEqual([1, 0, 0]);
  expect((await call('PUT /models/mine', (await call('GET /models/tuned/file')).bytes)).status).toBe(201);
  expect((await call('POST /jobs?model=mine%00x', clip(1))).body.detail).toContain('no model');
  expect((await call('POST /jobs?group=team%00x', clip(1))).body.detail).toContain('control character');
});

test('the audio is taken whatever its declared type, and fields count before and after the file', async () => {
  const { call } = await start();
  for (const type of ['application/json', 'text/plain', 'application/x-www-form-urlencoded', 'undefined']) {
    const { status, body } = await call('POST /jobs?wait=50', clip(2), { 'content-type': type });
    expect([status, body.result.duration]).toEqual([200, 2]);
  }
  const fields = form(['preset', 'paper'], ['model', ''], ['file', clip(2)], ['wait', '50']);
  const { body } = await call('POST /jobs?tau=99', fields);
  expect(body).toMatchObject({ filename: 'team call.wav', result: { produced_by: { options: { tau: 99 } } } });
});

test.each([
  ['?speekers=2', clip(1), 'speekers'],
  ['?latency=2', clip(1), 'only to live'],
  ['?wait=soon', clip(1), 'wait'],
  ['?model=nope', clip(1), 'no model "nope"'],
  ['?webhook_url=file:///a', clip(1), 'webhook_url'],
  ['', undefined, 'empty'],
  ['', form(['file', Buffer.alloc(0)]), 'empty'],
  ['', form(['mode', 'open']), 'no field "file"'],
  ['', form(['audio', clip(1)]), 'not "audio"'],
  ['', form(['file', clip(1)], ['mode', 'radio']), 'mode'],
  ['?mode=open', form(['file', clip(1)], ['mode', 'telephone']), 'twice'],
])('a bad upload (%#) is refused with its cause, and nothing is kept', async (query, content, cause) => {
  const { call, dataDir } = await start();
  const { status, body } = await call(`POST /jobs${query}`, content);
  expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
  expect([await audioFiles(dataDir), (await call('GET /jobs')).body.jobs]).toEqual([[], []]);
});

test.each(['', '\r\n--b'])('a form that stops before its last boundary (%j) is refused', async (tail) => {
  const { call, dataDir } = await start();
  const cut = Buffer.concat([Buffer.from(FORM_HEAD), clip(1), Buffer.from(tail)]);
  const { status, body } = await call('POST /jobs', cut, { 'content-type': bodyKinds[1][1] });
  expect([status, body.detail, await audioFiles(dataDir)]).toEqual([400, expect.stringContaining('cut short'), []]);
});

test.each(bodyKinds)('%s past the limit is refused while it is still coming', async (_, type, head) => {
  const { url, call, dataDir } = await start({ max_upload_bytes: 100_000 });
  const upload = beginUpload(url, type, head);
  upload.write(clip(20));
  const [response] = await once(upload, 'response');
  expect(await json(response)).toMatchObject({ status: 413, detail: expect.stringContaining('100000 bytes') });
  upload.destroy();
  expect((await call('POST /jobs', head ? form(['file', clip(20, 40)]) : clip(20, 40))).status).toBe(413);
  expect(await audioFiles(dataDir)).toEqual([]);
  expect((await call('POST /jobs?wait=50', clip(2))).status).toBe(200);
});

test.each(bodyKinds)('%s whose client leaves or stalls leaves nothing', async (_, type, head) => {
  for (const leaves of [true, false]) {
    const { url, call, dataDir, logs } = await start({ idle_timeout: leaves ? 600 : 1 });
    // Enough for a bucket to be sent a part.
    const upload = beginUpload(url, type, head, clip(20, 10));
    await vi.waitUntil(async () => (await audioFiles(dataDir)).length === 1, 10_000);
    if (leaves) upload.destroy();
    await vi.waitUntil(async () => (await audioFiles(dataDir)).length === 0, 10_000);
    expect((await call('GET /jobs')).body.jobs).toEqual([]);
    expect(logs.filter(({ level }) => level >= 50)).toEqual([]);
  }
});

test('a file that is not audio fails alone, and its error hides where it lay', async () => {
  const { call, dataDir } = await start();
  const { status, body } = await call('POST /jobs?wait=50', 'These are the minutes of the meeting.');
  expect([status, body.status, body.error.message]).toEqual([200, 'failed', expect.stringMatching(/^The file /)]);
  expect(JSON.stringify(body)).not.toContain(dataDir);
  expect((await call(`GET /jobs/${body.id}/result`)).body).toMatchObject({ status: 409, code: 'no_result' });
});

test('uploads with one Idempotency-Key are one job, unless they differ', async () => {
  const { call, dataDir } = await start();
  const post = (query, audio) => call(`POST /jobs?${query}`, audio, { 'idempotency-key': 'k' });
  const answers = await Promise.all([clip(2), clip(2), form(['file', clip(2)])].map((audio) => post('wait=50', audio)));
  expect(answers.map(({ status, body }) => [status, body.id])).toEqual(Array(3).fill([200, answers[0].body.id]));
  expect((await post('', clip(3))).body.code).toBe('idempotency_key_reused');
  expect((await post('external_id=x', clip(2))).status).toBe(422);
  expect((await call('GET /jobs')).body.jobs).toHaveLength(1);
  await expect.poll(() => audioFiles(dataDir)).toEqual([]);
});

test('a result comes in every format, and labels a transcript', async () => {
  const { call } = await start();
  const { id, result } = (await call('POST /jobs?wait=50', form(['file', clip(10)]))).body;
  for (const format of exportFormats) {
    const { bytes, headers } = await call(`GET /jobs/${id}/result?format=${format}`);
    expect(headers.get('content-type')).toBe(`${exportTypes[format].mediaType}; charset=utf-8`);
    if (format === 'json') expect(JSON.parse(bytes)).toEqual(result);
    else expect(bytes.toString()).toBe(exportResult(result, format, 'team call'));
  }
  expect((await call(`GET /jobs/${id}/result?format=doc`)).body.detail).toMatch(/format must be one of/);
  const [{ start: from, end, speaker }] = result.segments;
  const words = JSON.stringify({ segments: [{ start: from, end, text: 'Ça va' }] });
  const labelled = await call(`POST /jobs/${id}/transcript`, words, { 'content-type': 'application/json' });
  expect(labelled.body.segments).toMatchObject([{ text: 'Ça va', speaker }]);
  const asForm = await call(`POST /jobs/${id}/transcript`, form(['file', Buffer.from(words)], ['format', 'srt']));
  expect(asForm.body).toBe(labelTranscript(result, words, 'srt').text);
  expect((await call(`POST /jobs/${id}/transcript`, '{"a":')).body).toMatchObject({
    status: 400,
    code: 'invalid_transcript',
  });
});

test('pages hold every job once, newest first, and can be filtered', async () => {
  const { call } = await start();
  const posts = [0, 1, 2, 3, 4, 5, 6].map((n) => call(`POST /jobs?wait=50&external_id=${n % 2}`, n ? clip(1) : 'text'));
  const ids = (await Promise.all(posts)).map(({ body }) => body.id);
  const pages = [(await call('GET /jobs?limit=3')).body];
  while (pages.at(-1).next_cursor)
    pages.push((await call(`GET /jobs?limit=3&cursor=${pages.at(-1).next_cursor}`)).body);
  const jobs = pages.flatMap((page) => page.jobs);
  expect(jobs.map(({ id }) => id).sort()).toEqual(ids.toSorted());
  const times = jobs.map(({ created_at }) => created_at);
  expect(times).toEqual(times.toSorted().reverse());
  expect((await call('GET /jobs?external_id=1')).body.jobs).toHaveLength(3);
  expect((await call('GET /jobs?status=failed')).body.jobs).toMatchObject([{ id: ids[0] }]);
});

test('a search finds part of a file name or an id, and takes its text as text', async () => {
  const { url } = await start();
  const api = new Api(url);
  const names = ['Team 100%.wav', 'a_b!.wav', 'cafe\u0301 会议.wav'];
  const jobs = [];
  for (const name of names)
    jobs.push(await api.createJob(new File([clip(1)], name), { external_id: `x${jobs.length}` }));
  const wanted = { team: [0], '%': [0], _: [1], '!': [1], 'caf\u00e9 会': [2], X1: [1], [jobs[2].id]: [2], '\0': [] };
  for (const [search, indices] of Object.entries(wanted)) {
    const found = [];
    for await (const { id } of api.listJobs({ search })) found.push(id);
    expect(found, search).toEqual(indices.map((index) => jobs[index].id));
  }
});

test('erasing leaves no trace in any file', async () => {
  const { call, dataDir } = await start();
  const { id } = (await call('POST /jobs?wait=50&external_id=patient-4711', clip(5))).body;
  expect(await isStored(dataDir, 'patient-4711')).toBe(true);
  expect((await call(`DELETE /jobs/${id}`)).status).toBe(204);
  expect((await call(`GET /jobs/${id}`)).status).toBe(404);
  expect(await isStored(dataDir, 'patient-4711')).toBe(false);
});

test('a finished job expires when it said it would', async () => {
  const { call } = await start({ job_retention: 0.5 });
  const { id, finished_at, expires_at } = (await call('POST /jobs?wait=50', clip(1))).body;
  expect(Date.parse(expires_at) - Date.parse(finished_at)).toBe(500);
  await vi.waitUntil(async () => (await call(`GET /jobs/${id}`)).status === 404, 10_000);
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(expires_at));
});
