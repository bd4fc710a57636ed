import { expect, test } from 'vitest';
import { audioFiles } from '../support/back-end.js';
import { startFileServer } from '../support/file-server.js';
import { caller, clip, form } from '../support/jobs.js';
import { microphone, spansOf } from '../support/participants.js';
import { startService } from '../support/service.js';

const [ada, bo] = [microphone('ada', 8), microphone('bo', 15)];

function meeting(files = { 'Ada.wav': ada, 'audioBo21234567890.m4a': bo }) {
  const data = new FormData();
  for (const [name, bytes] of Object.entries(files)) data.append('file', new File([bytes], name));
  return data;
}

test('several files are one job with a named speaker for each, which an Idempotency-Key knows again', async () => {
  const { url, dataDir } = await startService();
  const send = (data) => caller(url)('POST /jobs?wait=50', data, { 'idempotency-key': 'once' });
  const { id, result } = (await send(meeting())).body;
  expect([result.duration, ...spansOf(result)]).toEqual([15, ['Ada', 1, 7], ['Bo', 8, 14]]);
  expect((await send(meeting())).body.id).toBe(id);
  expect((await send(meeting({ 'Ada.wav': ada, 'Bo.wav': ada }))).status).toBe(422);
  await expect.poll(() => audioFiles(dataDir)).toEqual([]);
});

test('a refused or failed request names its cause, and leaves no file', async () => {
  const { url, dataDir } = await startService({ max_upload_bytes: 800_000, url_allowed_addresses: '127.0.0.1' });
  const call = caller(url);
  for (const [query, body, cause] of [
    ['channel_names=a,b,c', meeting(), 'one name for each file'],
    ['split_channels=false', meeting(), 'split_channels=false'],
    ['', meeting({ a: ada, b: bo, c: ada }), 'limit of 800000 bytes'],
    ['', meeting({ a: ada, b: Buffer.alloc(0) }), 'empty'],
    ['', form(...Array(17).fill(['file', clip(0.1)])), 'at most 16'],
  ]) {
    expect((await call(`POST /jobs?${query}`, body)).body.detail).toContain(cause);
  }
  const cut = await call('POST /jobs?wait=50', meeting({ Ada: ada, Bo: bo.subarray(0, 99_000) }));
  expect(cut.body.error).toEqual({ code: 'invalid_audio', message: expect.stringMatching(/^Bo's file /) });
  const { origin } = await startFileServer((response) => response.end(bo));
  const large = await call('POST /jobs?wait=50', form(['url', `${origin}/a`], ['url', `${origin}/b`]));
  expect(large.body.error).toEqual({ code: 'too_large', message: expect.stringMatching(/^File 2 of 2/) });
  await expect.poll(() => audioFiles(dataDir)).toEqual([]);
});
