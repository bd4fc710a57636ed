import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Network } from '../../src/acoustic/network.js';
import { loadModel } from '../../src/index.js';
import { encodeModel } from '../../src/models/model-file.js';
import { cliPath, runCli } from '../support/cli.js';
import { derOf } from '../support/diarize.js';
import { samplePath, sampleTurns } from '../support/sample.js';
import { noise } from '../support/signals.js';
import { trainingCorpus } from '../support/training-corpus.js';

test('trains a seeded model that diarize can use', async () => {
  const cwd = trainingCorpus();
  const train = async (seed: string) => {
    await runCli(
      ['train', 'list.csv', '--out', 'new/mine.whospoke', '--mixtures', '6', '--seed', seed, '--credits', 'Piper'],
      { cwd },
    );
    return readFileSync(join(cwd, 'new/mine.whospoke'));
  };
  const first = await train('1');
  const { male, card } = await loadModel(join(cwd, 'new/mine.whospoke'));
  expect((await train('1')).equals(first)).toBe(true);
  await train('2');
  expect((await loadModel(join(cwd, 'new/mine.whospoke'))).male.means).not.toEqual(male.means);
  expect(male.mixtures).toBe(6);
  expect(card).toMatchObject({ data: '3 recordings of 3 speakers, and 1 of garbage', credits: 'Piper' });

  const { stdout } = await runCli(
    ['diarize', samplePath, '--preset', 'paper', '--model', 'new/mine.whospoke', '--new-speakers', 'false'],
    { cwd },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    speakers: [{ id: 'female' }, { id: 'male' }],
    produced_by: { model: 'mine' },
  });
});

test('trains the tuned networks, the same each time, and they learn their corpus', async () => {
  const cwd = trainingCorpus();
  const train = async (steps: string) => {
    await runCli(['train', 'list.csv', '--out', 'mine.whospoke', '--steps', steps], { cwd });
    return readFileSync(join(cwd, 'mine.whospoke'));
  };
  expect((await train('1')).equals(await train('1'))).toBe(true);
  await train('40');
  const { stdout } = await runCli(['diarize', samplePath, '--model', 'mine.whospoke', '--gender', '--speakers', '3'], {
    cwd,
  });
  const { segments, speakers } = JSON.parse(stdout);
  expect(speakers.map(({ gender }) => gender)).toEqual(['female', 'male', 'female']);
  expect(derOf(sampleTurns, segments)).toBeLessThan(0.25);
}, 600_000);

test('speech of unknown gender trains the networks, and is passed over by the GMMs', async () => {
  const cwd = trainingCorpus();
  const train = async (...args: string[]) => {
    await runCli(['train', 'list.csv', ...args, '--out', 'mine.whospoke'], { cwd });
    return loadModel(join(cwd, 'mine.whospoke'));
  };
  const [more, fewer] = [await train('unknown.csv', '--steps', '1'), await train('--steps', '1')];
  expect(more.card.data).toBe('5 recordings of 4 speakers, and 1 of garbage');
  expect(more.embedding.layers[0].weights).not.toEqual(fewer.embedding.layers[0].weights);
  expect((await train('unknown.csv', '--mixtures', '2')).male).toEqual((await train('--mixtures', '2')).male);
}, 600_000);

test('a killed run of two threads resumes, and ends with the model of an unbroken run', async () => {
  const cwd = trainingCorpus();
  const args = ['train', 'list.csv', '--out', 'mine.whospoke', '--from', 'tuned', '--only', 'embedding'];
  args.push('--steps', '22', '--threads', '2');
  await runCli(args, { cwd });
  const unbroken = readFileSync(join(cwd, 'mine.whospoke'));

  const child = spawn(process.execPath, [cliPath, ...args], { cwd, stdio: 'ignore' });
  const checkpoint = 'mine.whospoke.embedding.checkpoint';
  await vi.waitUntil(() => existsSync(join(cwd, checkpoint)), { timeout: 500_000, interval: 20 });
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(await runCli([...args, '--seed', '1'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${checkpoint} is damaged, or was left by a run with other audio or flags`),
  });

  const { stderr } = await runCli(args, { cwd });
  expect(stderr).toMatch(/embedding, step \d+ of 22: resumed from the checkpoint/);
  expect(readFileSync(join(cwd, 'mine.whospoke')).equals(unbroken)).toBe(true);
  expect(readdirSync(cwd).filter((name) => name.includes('checkpoint'))).toEqual([]);
}, 600_000);

test('goes on from a model, scores it before and after, and keeps the network that it does not train', async () => {
  const cwd = trainingCorpus();
  const args = ['train', 'list.csv', 'rooms.csv', '--out', 'mine.whospoke', '--from', 'tuned', '--only', 'vad'];
  const { stderr } = await runCli([...args, '--steps', '2'], { cwd });
  const missed = [...stderr.matchAll(/VAD, step [02] of 2: speech ([\d.]+) % missed/g)].map(([, share]) =>
    Number(share),
  );
  expect(missed).toHaveLength(2);
  expect(Math.max(...missed)).toBeLessThan(25);
  const [start, mine] = [await loadModel('tuned'), await loadModel(join(cwd, 'mine.whospoke'))];
  expect(mine.embedding.layers).toEqual(start.embedding.layers);
  expect(mine.vad.layers[0].weights).not.toEqual(start.vad.layers[0].weights);
  expect(mine.card.data).toBe('3 recordings of 3 speakers, and 1 of garbage');
}, 600_000);

test('trains a network whose step needs more memory than a stream may have', async () => {
  const cwd = trainingCorpus();
  const start = await loadModel('tuned');
  const layer = (inputs, channels, shape) => {
    const whole = {
      inputs,
      taps: 1,
      dilation: 1,
      stride: 1,
      window: inputs,
      shift: 2,
      channels,
      rectified: true,
      ...shape,
    };
    return { ...whole, weights: noise(whole.taps * whole.window * channels, 1, 0.05), biases: noise(channels) };
  };
  // Each wide layer keeps three arrays of about 3,200 rows by 2,048 values, which is 75 MiB.
  const wide = [1, 2, 3, 4].flatMap(() => [layer(8, 2048), layer(2048, 8)]);
  const vad = new Network([layer(64, 8, { taps: 4, stride: 4 }), ...wide, layer(8, 8, { taps: 13, rectified: false })]);
  writeFileSync(join(cwd, 'wide.whospoke'), encodeModel({ ...start, vad }, start.card));
  const args = [
    'train',
    'list.csv',
    '--out',
    'mine.whospoke',
    '--from',
    'wide.whospoke',
    '--only',
    'vad',
    '--steps',
    '1',
  ];
  expect(await runCli(args, { cwd })).toMatchObject({ status: 0 });
  expect((await loadModel(join(cwd, 'mine.whospoke'))).vad.layers[1].channels).toBe(2048);
}, 600_000);

test.each([
  [['list.csv', '--only', 'vad'], /--only needs --from/],
  [['list.csv', '--from', 'open-wideband'], /has no networks to start from/],
  [['list.csv', '--mixtures', '1025'], /mixtures must be a whole number from 1 to 1024/],
  [['list.csv', '--mixtures', '1024'], /1024 mixtures need 51.2 s/],
  [['men.csv', '--preset', 'paper'], /No recording is labelled female/],
  [['men.csv', 'unknown.csv'], /needs the speech of a man and of a woman/],
  [['men.csv'], /needs the speech of a man and of a woman/],
  [['list.csv', '--steps', '5', '--mixtures', '2'], /steps does not apply to preset=paper/],
])('refuses %j in words', async (args, message) => {
  const outcome = await runCli(['train', ...args, '--out', 'mine.whospoke'], { cwd: trainingCorpus() });
  expect(outcome).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
});
