import { expect, test } from 'vitest';
import { audioFiles } from '../support/back-end.js';
import { caller, clip, form } from '../support/jobs.js';
import { startService } from '../support/service.js';

test('an upload that is plainly not a recording is refused at once, and leaves nothing', async () => {
  const { url, dataDir } = await startService();
  const call = caller(url);
  for (const [body, what] of [
    ['', 'empty'],
    [' \n', 'blank'],
    [`\ufeff ${JSON.stringify({ text: 'é'.repeat(90_000) }, null, 2)}`, 'JSON'],
    [form(['file', Buffer.from('[{"start":0}]')]), 'JSON'],
    [String({}), 'JavaScript object'],
    ['<!DOCTYPE html><title>Sign in</title>', 'HTML'],
    ['https://example.com/call.wav', 'URL'],
    ['file=call.wav', 'URL-encoded'],
    ['@recordings/call.wav', 'name'],
    [clip(1).toString('base64'), 'base64'],
    [await new Response(form(['file', clip(1)])).arrayBuffer(), 'multipart'],
  ]) {
    for (const route of ['POST /jobs', 'PUT /groups/team/speakers/Ada']) {
      expect((await call(route, body)).body).toMatchObject({ status: 400, detail: expect.stringContaining(what) });
    }
  }
  expect((await call('POST /jobs', '{"file":"call.wav"}')).body.detail).toMatch(/JSON.*"url"/);
  expect([(await call('GET /jobs')).body.jobs, await audioFiles(dataDir)]).toEqual([[], []]);
  const mislabelled = await call('POST /jobs?wait=50', clip(1), { 'content-type': 'application/json' });
  expect(mislabelled.body.status).toBe('succeeded');
});
