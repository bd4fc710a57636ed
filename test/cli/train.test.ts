import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadModel } from '../../src/index.js';
import { runCli } from '../support/cli.js';
import { derOf } from '../support/diarize.js';
import { samplePath, sampleTurns } from '../support/sample.js';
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
}, 180_000);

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
}, 60_000);

test.each([
  [['list.csv', '--mixtures', '1025'], /mixtures must be a whole number from 1 to 1024/],
  [['list.csv', '--mixtures', '1024'], /1024 mixtures need 51.2 s/],
  [['men.csv', '--preset', 'paper'], /No recording is labelled female/],
  [['men.csv', 'unknown.csv'], /needs the speech of a man and of a woman/],
  [['men.csv'], /needs the speech of a man and of a woman/],
  [['list.csv', '--steps', '5', '--mixtures', '2'], /steps does not apply to preset=paper/],
  [['absent.csv'], /no such file.*absent.csv/],
])('refuses %j in words', async (args, message) => {
  const outcome = await runCli(['train', ...args, '--out', 'mine.whospoke'], { cwd: trainingCorpus() });
  expect(outcome).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
});
