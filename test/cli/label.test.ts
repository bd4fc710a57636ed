import { expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const result = { speakers: [{ id: 's001', name: 'Ada' }], segments: [{ start: 0, end: 2, speaker: 's001' }] };
const rttm = 'SPEAKER a 1 0 2 <NA> <NA> Ada <NA> <NA>\n';
const label = (content, ...flags) =>
  runCli(['label', 'result', 'words', ...flags], {
    cwd: scratchFolder({ result: content, words: '1\n00:00:01,000 --> 00:00:02,000\nHello\n' }),
  });

it.each([
  ['a result', JSON.stringify(result)],
  ['a job', JSON.stringify({ status: 'succeeded', result })],
  ['an RTTM', rttm],
])('takes the speakers from %s', async (_, content) => {
  expect(await label(content, '--format', 'text')).toEqual({
    status: 0,
    stdout: '[00:00:01] Ada: Hello\n',
    stderr: '',
  });
});

it.each([
  ['{"status": "running"}', /a job with no result: its status is running/],
  ['{"segments": [{"start": 0, "end": 1, "text": "Hello"}]}', /The result comes first/],
  ['', /result is empty/],
  [rttm + rttm.replace(' a ', ' b '), /holds 2 recordings/],
])('refuses %j as a result', async (content, message) => {
  expect(await label(content)).toEqual({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
});

it('reads past a stray byte', async () => {
  const words = Buffer.from('1\n00:00:01,000 --> 00:00:02,000\nHello\xe2\n', 'latin1');
  const cwd = scratchFolder({ result: rttm, words });
  expect((await runCli(['label', 'result', 'words'], { cwd })).stdout).toContain('Ada: Hello\ufffd');
});
