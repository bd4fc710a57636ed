import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { wavFile } from '../support/wav.js';

const rttm = 'SPEAKER a 1 0 2 <NA> <NA> Ada <NA> <NA>\n';
/** Training on this manifest fails too, so a message about the output shows that it was checked first. */
const files = {
  'a.wav': wavFile([]),
  'a.rttm': rttm,
  'a.csv': 'path,label\na.wav,male\n',
  'folder/x.rttm/a.rttm': rttm,
};
const MISSING = 'absent does not exist.';
const FOLDER = 'folder is a folder, not a file.';
const UNDER_FILE = 'a.wav/x cannot exist, because a part of its path is a file and not a folder.';
const IN_THE_WAY = 'a.wav is a file, not a folder.';

test.each([
  ['train absent --out model', MISSING],
  ['train folder --out model', FOLDER],
  ['train a.csv --out folder', FOLDER],
  ['train a.csv --out new/', 'new/ is a folder, not a file.'],
  ['train a.csv --out a.wav/x', IN_THE_WAY],
  [`train a.csv --out ${'x'.repeat(300)}`, 'x cannot be used: name too long.'],
  ['train a.csv --out model --from absent', `nor a model file. ${MISSING}`],
  ['label absent a.rttm', MISSING],
  ['label a.rttm folder', FOLDER],
  ['score a.rttm a.rttm --uem a.wav/x', UNDER_FILE],
  ['stream absent --encoding mulaw', MISSING],
  ['stream folder --encoding mulaw', FOLDER],
  ['diarize a.wav/x', UNDER_FILE],
  ['diarize absent --out a.wav', IN_THE_WAY],
  ['diarize a.wav --model folder', `nor a model file. ${FOLDER}`],
  ['serve --port 0 --data-dir a.wav', IN_THE_WAY],
])('%s says what is wrong with the path', async (line, message) => {
  const cwd = scratchFolder(files);
  const before = readdirSync(cwd);
  const { status, stderr } = await runCli(line.split(' '), { cwd });
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(message) });
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(readdirSync(cwd)).toEqual(before);
});

test('train leaves an earlier model whole when it fails', async () => {
  const cwd = scratchFolder({ ...files, model: 'earlier' });
  expect((await runCli(['train', 'a.csv', '--out', 'model'], { cwd })).stderr).toMatch(/needs the speech/);
  expect(readFileSync(`${cwd}/model`, 'utf8')).toBe('earlier');
});

test('score looks inside a folder that is named like a file', async () => {
  expect(await runCli(['score', 'a.rttm', 'folder'], { cwd: scratchFolder(files) })).toMatchObject({
    status: 0,
    stderr: '',
  });
});
