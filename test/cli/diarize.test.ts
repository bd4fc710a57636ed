import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diarizeFile } from '../../src/index.js';
import { fileOptionsSchema, LIVE_ONLY } from '../../src/protocol/options.js';
import { runCli } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { made } from '../support/recordings.js';
import { samplePath } from '../support/sample.js';
import { scratchFolder } from '../support/scratch.js';
import { wavFile } from '../support/wav.js';

const sample = readFileSync(samplePath);

test("prints the library's result, with flags as options", async () => {
  const { stdout, stderr, status } = await runCli([
    'diarize',
    samplePath,
    '--preset',
    'paper',
    '--max-segment',
    '3',
    '--new-speakers',
    'false',
  ]);
  expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
  expect(JSON.parse(stdout)).toEqual(
    await diarizeFile(samplePath, { preset: 'paper', max_segment: 3, new_speakers: false }),
  );
});

test('--out mirrors folders, and keeps apart inputs that share a name', async () => {
  const cwd = scratchFolder({
    'in/a/my call.wav': sample,
    'in/b/x.wav': wavFile([]),
    'in/b/x.mp3': sample,
    'in/b/notes.txt': '',
  });
  expect((await runCli(['diarize', 'in', '--out', 'out', '--format', 'rttm'], { cwd })).status).toBe(0);
  expect(readdirSync(join(cwd, 'out'), { recursive: true }).sort()).toEqual([
    'a',
    'a/my call.rttm',
    'b',
    'b/x.mp3.rttm',
    'b/x.wav.rttm',
  ]);
  expect(readFileSync(join(cwd, 'out/a/my call.rttm'), 'utf8')).toMatch(/^SPEAKER my_call 1 /);
  expect(readFileSync(join(cwd, 'out/b/x.wav.rttm'), 'utf8')).toBe('');

  writeFileSync(join(cwd, 'out/a/my call.rttm'), 'kept');
  await runCli(['diarize', 'in', '--out', 'out', '--format', 'rttm', '--skip-existing'], { cwd });
  expect(readFileSync(join(cwd, 'out/a/my call.rttm'), 'utf8')).toBe('kept');
});

test.runIf(needs('ffmpeg'))('reads every kind of recording in a folder, and counts the other files', async () => {
  const kinds = { flv: '-ar 22050', ac3: '-ar 32000', wv: '-y', ts: '-y', MTS: '-f mpegts', weba: '-f webm' };
  const picture = { mxf: '-f lavfi -i color=s=16x16:d=2:r=25 -ar 48000' };
  const recordings = Object.entries({ ...kinds, ...picture }).map(([kind, output]) => [
    `in/${kind}.${kind}`,
    readFileSync(made(`a.${kind}`, output)),
  ]);
  const others = { 'in/._a.mp3': 'attributes', 'in/album.mp3/a.txt': '', 'in/b.txt': '', 'in/empty.mp3': '' };
  const cwd = scratchFolder({ ...Object.fromEntries(recordings), ...others });
  const { stderr, status } = await runCli(['diarize', 'in', '--out', 'out'], { cwd });
  expect(readdirSync(join(cwd, 'out'))).toHaveLength(recordings.length);
  expect(stderr).toMatch(/^Passed over 3 files .*\(2 \.txt, 1 \._\*\).*\nerror: in.empty\.mp3 is empty.*\n$/);
  expect(status).toBe(1);
});

test.runIf(needs('ffmpeg'))("prints a result's warnings, which an export cannot carry", async () => {
  const bytes = readFileSync(made('a.m4a', '-t 10', `-i ${samplePath}`)).fill(0, 30_000, 40_000);
  const cwd = scratchFolder({ 'a.m4a': bytes });
  const { stdout, stderr, status } = await runCli(['diarize', 'a.m4a', '--format', 'rttm'], { cwd });
  expect({ stdout, stderr, status }).toEqual({
    stdout: expect.stringMatching(/^SPEAKER/),
    stderr: expect.stringMatching(/^warning: a\.m4a is damaged: .*\n$/),
    status: 0,
  });
});

test('goes on past a bad file, and fails at the end', async () => {
  const { stdout, stderr, status } = await runCli(['diarize', 'absent.wav', samplePath]);
  expect({ stderr, status }).toEqual({ stderr: 'error: absent.wav does not exist.\n', status: 1 });
  expect(JSON.parse(stdout)).toMatchObject({ file: samplePath, duration: expect.closeTo(48, 0) });
});

test.each([
  [['--preset', 'paper', '--tau', 'soon'], /Option tau must be a number/],
  [['--colour'], /unknown option '--colour'/],
  [['--model', 'nothing'], /Model nothing is neither built in/],
  [['--model', samplePath], /Model conversation is damaged, or is not/],
  [['--skip-existing'], /needs --out/],
  [['--latency', '1'], /latency applies only to live streams/],
  [['--revise'], /revise applies only to live streams/],
  [['--group', 'team'], /group needs a server/],
  [['--keep-voiceprints'], /keep_voiceprints needs a server/],
])('refuses %j in words', async (flags, message) => {
  expect(await runCli(['diarize', samplePath, ...flags])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('many files give, in order, what each gives alone, with a model file too', async () => {
  const cwd = scratchFolder({
    'a.wav': sample,
    'b.wav': wavFile([]),
    'c.wav': sample,
    'mine.whospoke': readFileSync(new URL('../../models/open-wideband.whospoke', import.meta.url)),
  });
  const alone = async (name) =>
    JSON.parse((await runCli(['diarize', name, '--model', 'mine.whospoke'], { cwd })).stdout);
  const { stdout, stderr } = await runCli(['diarize', '.', '--model', 'mine.whospoke'], { cwd });
  expect(stderr).toMatch(/^Passed over 1 file .*\(1 \.whospoke\).*\n$/);
  const [full, empty] = [await alone('a.wav'), await alone('b.wav')];
  expect(stdout.split(/^(?=\{)/m).map((text) => JSON.parse(text))).toEqual([
    { file: 'a.wav', ...full },
    { file: 'b.wav', ...empty },
    { file: 'c.wav', ...full },
  ]);
});

test('a file that the system will not read gets one line, among many too', async () => {
  const cwd = scratchFolder({ 'a.wav': wavFile([]) });
  symlinkSync('loop.wav', join(cwd, 'loop.wav'));
  const { stdout, stderr, status } = await runCli(['diarize', 'loop.wav', 'a.wav'], { cwd });
  expect({ stderr, status }).toEqual({ stderr: expect.stringMatching(/^error: .*loop\.wav.*\n$/), status: 1 });
  expect(JSON.parse(stdout).file).toBe('a.wav');
});

test('the help leaves out the options that need a stream or a server, and no others', async () => {
  const { stdout } = await runCli(['diarize', '--help']);
  const isListed = (name) => stdout.includes(`\n  --${name.replaceAll('_', '-')} `);
  const unlisted = Object.keys(fileOptionsSchema.shape).filter((name) => !isListed(name));
  expect(unlisted).toEqual([...Object.keys(LIVE_ONLY), 'group', 'keep_voiceprints']);
});
