import { expect, test } from 'vitest';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { MarginLoss, SCALE } from '../../src/training/tuned/margin-loss.js';
import { RandomDraws } from '../../src/training/tuned/random-draws.js';
import { largestDifference, noise } from '../support/signals.js';

const WIDTH = 8;
const STEP = 0.01;
const classes = [0, 3, 3, 1];
const embeddings = noise(classes.length * WIDTH, 1, 2);

function learn(marginLoss, values, margin, rate) {
  return withTemporaries(() => {
    const { loss, gradient } = marginLoss.learn(values.slice(), classes, margin, rate);
    return { loss, gradient: gradient.slice() };
  });
}

test.each([0, 0.15])('at a margin of %f, every value of the gradient is the finite difference', (margin) => {
  const marginLoss = new MarginLoss(5, WIDTH, new RandomDraws(0));
  const lossAt = (at, step) => learn(marginLoss, embeddings.with(at, embeddings[at] + step), margin, 0).loss;
  const slopes = embeddings.map((_, at) => (lossAt(at, STEP) - lossAt(at, -STEP)) / (2 * STEP));
  const { gradient } = learn(marginLoss, embeddings, margin, 0);
  const ofMeanLoss = gradient.map((value) => (value * SCALE) / classes.length);
  expect(Math.max(...slopes)).toBeGreaterThan(0.1);
  expect(largestDifference(ofMeanLoss, slopes)).toBeLessThan(1e-3);
});

test('a margin raises the loss, and turning the centres lowers it', () => {
  const marginLoss = new MarginLoss(5, WIDTH, new RandomDraws(0));
  const plain = learn(marginLoss, embeddings, 0, 0).loss;
  const before = learn(marginLoss, embeddings, 0.15, 0.1).loss;
  expect(before).toBeGreaterThan(plain);
  expect(learn(marginLoss, embeddings, 0.15, 0).loss).toBeLessThan(before - 0.1);
});
