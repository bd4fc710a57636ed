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

it('keeps a speaker who was merged across channels from the words of another channel', async () => {
  const speakers = [
    { id: 'a', channels: [0, 1] },
    { id: 'b', channel: 2 },
  ];
  const cwd = scratchFolder({
    result: JSON.stringify({
      speakers,
      segments: [
        { start: 0, end: 5, speaker: 'a' },
        { start: 3, end: 4, speaker: 'b' },
      ],
    }),
    words: JSON.stringify([{ word: 'Yes.', start: 2, end: 2.5, channel: 2 }]),
  });
  expect((await runCli(['label', 'result', 'words', '--format', 'text'], { cwd })).stdout).toBe('[00:00:02] b: Yes.\n');
});
