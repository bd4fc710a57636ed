import { expect, test } from 'vitest';
import { Frames } from '../../src/acoustic/frames.js';
import { Gmm } from '../../src/acoustic/gmm.js';
import { Segmenter } from '../../src/diarizers/open-paper/segmenter.js';
import { Speakers } from '../../src/diarizers/open-paper/speakers.js';
import { diarizeFile, Timeline } from '../../src/index.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { MAX_SPEAKERS } from '../../src/protocol/options.js';
import { ratesOf, scoreRecording } from '../../src/timeline/score.js';
import { sampleTurns as reference, samplePath } from '../support/sample.js';
import { noise } from '../support/signals.js';

test.each([
  ['open-wideband', 0.1],
  ['open-narrowband', 0.35],
])('%s tells the voices of the sample apart', async (model, mostError) => {
  const result = await diarizeFile(samplePath, { preset: 'paper', model });
  expect(result.produced_by.model).toBe(model);
  expect(ratesOf(scoreRecording(reference, result.segments, { collar: 0.25 })).der).toBeLessThan(mostError);
});

test('new_speakers=false is the gender recogniser', async () => {
  const { speakers, segments } = await diarizeFile(samplePath, { preset: 'paper', new_speakers: false });
  const timeline = new Timeline();
  timeline.replace(0, 60, segments);
  const turns = reference.filter(({ start, end }) => end - start > 2);
  expect(speakers.map(({ id }) => id).sort()).toEqual(['female', 'male']);
  expect(turns.map(({ start, end }) => timeline.speakerAt(start, end))).toEqual(
    turns.map(({ speaker }) => (speaker === 'john' ? 'male' : 'female')),
  );
});

function toyModel() {
  const gaussian = (mean, variance) =>
    new Gmm({ weights: Float32Array.of(1), means: Float32Array.of(mean), variances: Float32Array.of(variance) });
  return {
    garbage: gaussian(-9000, 1),
    male: gaussian(-500, 1e5),
    female: gaussian(500, 1e5),
    varianceFloors: Float32Array.of(0.01),
  };
}
const saying = (value) =>
  new Frames(
    noise(2000, 1, 0.2).map((jitter) => value + jitter),
    1,
  );

test("the paper's Figure 1: a man, garbage, a woman, and the man again", () => {
  const speakers = new Speakers(toyModel(), { tau: 135, new_speakers: true });
  expect([-400, -9000, 400, -400].map((value) => withTemporaries(() => speakers.assign(saying(value))))).toMatchObject([
    { number: 0, gender: 'male' },
    undefined,
    { number: 1, gender: 'female' },
    { number: 0 },
  ]);
});

test('past the cap, a new voice goes to the likeliest speaker', () => {
  const speakers = new Speakers(toyModel(), { tau: 0.001, new_speakers: true });
  const numbers = Array.from(
    { length: MAX_SPEAKERS + 2 },
    (_, index) => withTemporaries(() => speakers.assign(saying(5 * index)))?.number,
  );
  expect(numbers).toEqual([...Array(MAX_SPEAKERS).keys(), MAX_SPEAKERS - 1, MAX_SPEAKERS - 1]);
});

test.each([0.5, 1, 2, 3])('stretches leave no holes, and segments last at most %d s', (longest) => {
  // Bursts of a quarter of a second, then a long pause, and a click that is too short to be a segment.
  const loud = (seconds) => (seconds > 1 && seconds < 8 && seconds % 0.3 < 0.25) || (seconds > 10 && seconds < 10.05);
  const samples = noise(12 * 16000).map((value, n) => value * (loud(n / 16000) ? 0.3 : 0.001));
  const stretches = withTemporaries(() => new Segmenter('wideband', longest).push(samples, true));
  const segments = stretches.filter((stretch) => stretch.loud);
  expect(stretches.slice(1).map(({ startFrame }) => startFrame)).toEqual(
    stretches.slice(0, -1).map(({ endFrame }) => endFrame),
  );
  expect(Math.max(...segments.map(({ startFrame, endFrame }) => endFrame - startFrame))).toBeLessThanOrEqual(
    100 * longest,
  );
  expect(Math.abs(segments[0].startFrame - 100)).toBeLessThan(4);
  expect(Math.abs(segments.at(-1).endFrame - 800)).toBeLessThan(16);
});
