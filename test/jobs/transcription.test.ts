import { expect, test } from 'vitest';
import { caller, clip, form } from '../support/jobs.js';
import { refusal, startRecogniser, transcriptOf } from '../support/recogniser.js';
import { startService } from '../support/service.js';

const KEY = 'sk-secret-0123456789';

async function start(answer?) {
  const { asr_url, requests } = await startRecogniser(answer);
  const service = await startService({ asr_url, asr_key: KEY });
  return { ...service, requests, call: caller(service.url) };
}

test('a job gives the words in its result and its exports', async () => {
  const { call, requests } = await start();
  const { body: job } = await call('POST /jobs?wait=50', form(['file', clip(10)], ['transcribe', 'true']));
  expect(job).toMatchObject({ status: 'succeeded', options: { transcribe: true }, result: { language: 'english' } });
  expect(job.result.utterances[0]).toMatchObject({ speaker: 's001', text: expect.stringMatching(/^w0 w1/) });
  expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect((await call(`GET /jobs/${job.id}/result?format=vtt`)).body).toContain('<v s001>w0 w1');
});

test('a job outlasts a recogniser that is down, and says why it waits', async () => {
  let isUp = false;
  const { call, logs } = await start(({ wav }) => (isUp ? transcriptOf(wav) : refusal(503, KEY)));
  const { id } = (await call('POST /jobs?transcribe=true', clip(5))).body;
  const lastError = async () => (await call(`GET /jobs/${id}`)).body.last_error?.code;
  await expect.poll(lastError, { timeout: 30_000 }).toBe('recogniser_unavailable');
  isUp = true;
  const { body: job } = await call(`GET /jobs/${id}?wait=50`);
  expect([job.status, job.result.utterances.length > 0, job.result.warnings]).toEqual(['succeeded', true, undefined]);
  expect(JSON.stringify(logs)).toContain('answered 503');
  expect(JSON.stringify([logs, job])).not.toContain(KEY);
});

test('a job that cannot get its words fails, and keeps its speakers', async () => {
  const { call } = await start(() => ({ text: 'Hello' }));
  const { body: job } = await call('POST /jobs?transcribe=true&wait=50', clip(10));
  expect(job).toMatchObject({ status: 'failed', error: { code: 'no_timestamps' }, result: { warnings: [job.error] } });
  expect(job.result).not.toHaveProperty('utterances');
  expect((await call(`GET /jobs/${job.id}/result?format=rttm`)).body).toContain('s001');
});

test('what cannot be transcribed is refused at once, with the way on', async () => {
  const { url, open } = await startService();
  const call = caller(url);
  for (const [route, body, advice] of [
    ['POST /jobs?transcribe=true', clip(1), 'Set WHOSPOKE_ASR_URL'],
    ['POST /jobs', form(['file', clip(1)], ['transcribe', 'true']), 'Set WHOSPOKE_ASR_URL'],
    ['POST /jobs?language=en', clip(1), 'needs transcribe=true'],
    ['POST /jobs?transcribe=true&language=English', clip(1), 'a code such as en'],
  ]) {
    expect((await call(route, body)).body).toMatchObject({ status: 400, detail: expect.stringContaining(advice) });
  }
  expect((await call('GET /jobs')).body.jobs).toEqual([]);
  const { code, last } = await (await open('transcribe=true')).closed;
  expect([code, last.message]).toEqual([4400, expect.stringContaining('POST /jobs')]);
});
