import { once } from 'node:events';
import { openAsBlob, readFileSync, truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Api, connect, openMicrophone } from '../../src/client/index.js';
import { diarizeFile } from '../../src/index.js';
import { scratchFolder } from '../support/scratch.js';
import { samplePath, samplePcm, sampleWav, startService } from '../support/service.js';

const failure = (code, message = /./) => ({ name: 'WhospokeError', code, message: expect.stringMatching(message) });

test('runs a job, exports it, labels a transcript, and lists across pages', async () => {
  const api = new Api((await startService()).url);
  const seen = [];
  const result = await api.diarize(
    new File([sampleWav], 'my call.wav'),
    { speakers: 3 },
    { onProgress: (job) => seen.push(job) },
  );
  expect(result).toEqual(await diarizeFile(samplePath, { speakers: 3 }));
  const { id, status } = seen.at(-1);
  expect(status).toBe('succeeded');
  expect(await api.exportResult(id, 'rttm')).toMatch(/^SPEAKER my_call 1 /);
  expect(await api.labelTranscript(id, '1\n00:00:01,000 --> 00:00:03,000\nHello\n', 'text')).toBe(
    '[00:00:01] s001: Hello\n',
  );

  const second = await api.createJob(sampleWav, {}, { idempotencyKey: 'once' });
  expect((await api.createJob(sampleWav, {}, { idempotencyKey: 'once' })).id).toBe(second.id);
  expect(second).not.toHaveProperty('filename');
  const listed = [];
  for await (const job of api.listJobs({ limit: 1 })) listed.push(job.id);
  expect(listed).toEqual([second.id, id]);
  await api.deleteJob(id);
  await expect(api.getJob(id)).rejects.toMatchObject(failure('not_found'));
});

test('lists, reads, exports, transcribes and erases sessions, live or finished', async () => {
  const { url } = await startService();
  const api = new Api(url);
  const finished = await connect(url, { external_id: 'call 7' });
  await finished.send(samplePcm(5));
  const result = await finished.end();
  const live = await connect(url);
  const listed = [];
  for await (const { id, status } of api.listSessions({ limit: 1 })) listed.push([id, status]);
  expect(listed).toEqual([
    [live.session, 'live'],
    [finished.session, 'finished'],
  ]);
  expect((await api.getSession(finished.session)).result).toEqual(result);
  expect(await api.exportSessionResult(finished.session, 'rttm')).toMatch(/^SPEAKER call_7 1 /);
  expect(await api.labelSessionTranscript(finished.session, '1\n00:00:01,000 --> 00:00:03,000\nHi\n', 'text')).toBe(
    '[00:00:01] s001: Hi\n',
  );
  await api.deleteSession(live.session);
  await expect(async () => live.end()).rejects.toMatchObject(failure('erased'));
  await expect(api.getSession(live.session)).rejects.toMatchObject(failure('not_found'));
});

test('a path, or anything else that is not a file, is a type error', async () => {
  const api = new Api((await startService()).url);
  for (const file of [samplePath, undefined, { path: samplePath }, new ReadableStream()]) {
    await expect(api.diarize(file)).rejects.toThrow(TypeError);
  }
  await expect(api.enrolSpeaker('staff', 'Ada', samplePath)).rejects.toThrow('openAsBlob');
  await expect(api.labelTranscript('job', { segments: [] })).rejects.toThrow(TypeError);
});

test('an upload does not stop at the size that Node gives a file of over 4 GiB', async () => {
  const path = join(scratchFolder({ long: '' }), 'long');
  truncateSync(path, 2 ** 32 + 1000);
  const api = new Api((await startService({ max_upload_bytes: 1e6 })).url);
  const blob = await openAsBlob(path);
  for (const file of [blob, new File([blob], 'long.wav')]) {
    await expect(api.createJob(file)).rejects.toMatchObject(failure('too_large'));
  }
});

test('an upload is not kept in memory to follow a redirect', async () => {
  const { url } = await startService();
  const proxy = createServer((request, response) => response.writeHead(307, { location: url + request.url }).end());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close());
  const api = new Api(`http://127.0.0.1:${proxy.address().port}`);
  expect(await api.listSpeakers('staff')).toEqual([]);
  await expect(api.createJob(new Uint8Array(8))).rejects.toMatchObject(failure('connection_failed', /redirect/));
});

test('says how long to wait past the rate limit', async () => {
  const api = new Api((await startService({ rate_limit: 1 })).url);
  await api.listModels();
  await expect(api.listModels()).rejects.toMatchObject({ code: 'rate_limited', retryAfter: expect.any(Number) });
});

test('manages models and known speakers, whatever their names', async () => {
  const api = new Api((await startService()).url);
  const bytes = readFileSync(new URL('../../models/open-wideband.whospoke', import.meta.url));
  const mine = await api.importModel('mine', bytes);
  expect(await api.listModels()).toContainEqual(await api.getModel('mine'));
  expect((await api.downloadModel('mine')).size).toBe(mine.bytes);
  await api.deleteModel('mine');
  expect(await api.listModels()).not.toContainEqual(mine);

  const name = 'Zoë / R&D? #1';
  await api.enrolSpeaker('a/b', name, sampleWav);
  expect(await api.listSpeakers('a/b')).toMatchObject([{ name }]);
  await api.eraseSpeaker('a/b', name);
  expect(await api.listSpeakers('a/b')).toEqual([]);
  await expect(api.eraseSpeaker('a/b', '..')).rejects.toMatchObject(failure('invalid_option'));
});

test('gives every failure a code and words', async () => {
  const key = 'a-long-enough-key-for-a-test';
  const { app, url } = await startService({ api_keys: key });
  const api = new Api(url, { key });
  await expect(new Api(url).listModels()).rejects.toMatchObject(failure('unauthorized'));
  await expect(api.diarize(sampleWav, { speakers: 0 })).rejects.toMatchObject(failure('invalid_option', /speakers/));
  await expect(api.diarize(sampleWav.subarray(0, 20))).rejects.toMatchObject(
    failure(expect.stringMatching(/^(invalid_audio|ffmpeg_missing)$/)),
  );
  await expect(api.diarize(sampleWav, {}, { signal: AbortSignal.abort() })).rejects.toMatchObject({
    name: 'AbortError',
  });
  await app.close();
  await expect(api.listModels()).rejects.toMatchObject(failure('connection_failed', /^Cannot reach/));
  await expect(openMicrophone()).rejects.toMatchObject(failure('no_microphone'));
  expect(() => new Api('localhost:8080')).toThrow(/must be like http/);
});
