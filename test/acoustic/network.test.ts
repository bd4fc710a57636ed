import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Network, outputsOf, spanOf } from '../../src/acoustic/network.js';
import { temporary, withTemporaries } from '../../src/kernels/runtime.js';
import { Learner, LearningLayer } from '../../src/training/tuned/learner.js';
import { RandomDraws } from '../../src/training/tuned/random-draws.js';
import { largestDifference, noise, sum } from '../support/signals.js';
import { scoped } from '../support/temporaries.js';

const shapes = [
  { inputs: 12, taps: 4, dilation: 1, stride: 2, window: 6, shift: 2, channels: 8, rectified: true },
  { inputs: 32, taps: 3, dilation: 2, stride: 1, window: 32, shift: 2, channels: 8, rectified: false },
];
const layers = shapes.map((shape, seed) => ({
  ...shape,
  weights: noise(shape.taps * shape.window * shape.channels, seed, 0.3),
  biases: noise(shape.channels, 9),
}));

function plainLayer(input, layer) {
  const { inputs, taps, dilation, stride, window, shift, channels, weights, biases } = layer;
  const rows = Math.floor((input.length / inputs - (taps - 1) * dilation - 1) / stride) + 1;
  return Array.from({ length: rows * outputsOf(layer) }, (_, at) => {
    const [row, place, channel] = [
      Math.floor(at / outputsOf(layer)),
      Math.floor((at % outputsOf(layer)) / channels),
      at % channels,
    ];
    const read = (k) =>
      input[(row * stride + Math.floor(k / window) * dilation) * inputs + place * shift + (k % window)];
    const value = biases[channel] + sum(taps * window, (k) => read(k) * weights[k * channels + channel]);
    return layer.rectified ? Math.max(0, value) : value;
  });
}

test(
  'a stream computes the plain convolutions, however it is cut',
  scoped(() => {
    const input = noise(41 * 12);
    const expected = layers.reduce(plainLayer, input);
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 41 }), (rows) => {
        const stream = new Network(layers).open();
        const output = [];
        for (let at = 0; at < input.length; at += 12 * rows) output.push(...stream(input.slice(at, at + 12 * rows)));
        expect(largestDifference(output, expected)).toBeLessThan(0.01);
      }),
      { numRuns: 20 },
    );
  }),
);

test(
  'a layer of any shape computes the plain convolution, a few rows at a time',
  scoped(() => {
    const upTo = (max) => fc.integer({ min: 1, max });
    const plan = fc.record({ taps: upTo(4), dilation: upTo(3), places: upTo(4), shift: upTo(9), eights: upTo(5) });
    fc.assert(
      fc.property(plan, upTo(4), upTo(20), upTo(5), ({ places, eights, ...sizes }, stride, pairs, rows) => {
        const [window, channels] = [2 * pairs, 8 * eights];
        const layer = {
          ...sizes,
          inputs: window + (places - 1) * sizes.shift,
          stride: Math.min(stride, sizes.taps),
          window,
          channels,
          rectified: rows % 2 === 0,
          weights: noise(sizes.taps * window * channels, 1, 0.3),
          biases: noise(channels, 2),
        };
        const input = noise(15 * layer.inputs);
        const stream = new Network([layer]).open();
        const output = [];
        for (let at = 0; at < input.length; at += rows * layer.inputs)
          output.push(...stream(input.slice(at, at + rows * layer.inputs)));
        const expected = plainLayer(input, layer);
        expect(output).toHaveLength(expected.length);
        expect(largestDifference(output, expected)).toBeLessThan(0.01);
      }),
      { numRuns: 100 },
    );
  }),
);

test.each([512, 2048])(
  'the largest sums of %i products do not overflow',
  scoped((window) => {
    const ones = (length) => new Float32Array(length).fill(1);
    const shape = { ...shapes[1], inputs: window, window, taps: 1 };
    const network = new Network([{ ...shape, weights: ones(8 * window), biases: new Float32Array(8) }]);
    expect(network.open()(ones(window))[7] / window).toBeCloseTo(1, 2);
  }),
);

test('a network that was built among temporaries outlasts them', () => {
  const outputOf = scoped((network) =>
    network
      .open()(noise(41 * 12))
      .slice(),
  );
  const network = withTemporaries(() => new Network(layers));
  withTemporaries(() => temporary(10_000).fill(7));
  expect(outputOf(network)).toEqual(outputOf(new Network(layers)));
});

test('spanOf gives the input that the first and each further row take', () => {
  expect(spanOf(shapes)).toEqual({ first: 12 * 12, next: 2 * 12 });
});

test.each(shapes)(
  "a layer's gradient is that of its loss (window $window)",
  scoped((shape) => {
    const layer = new LearningLayer(shape, 1, new RandomDraws(0));
    const input = noise(60 * shape.inputs);
    const pull = noise(layer.forward(input).length, 5);
    const gradient = layer.backward(pull.slice(), 0, true);
    const loss = (step) => {
      const output = layer.forward(input.map((x, at) => x + step * gradient[at]));
      return sum(pull.length, (at) => pull[at] * output[at]);
    };
    expect((loss(0.01) - loss(-0.01)) / 0.02 / sum(gradient.length, (at) => gradient[at] ** 2)).toBeCloseTo(1, 1);
  }),
);

test(
  'a learner that starts from finished layers computes what they do',
  scoped(() => {
    const input = noise(400 * 12).map((x) => x + 2);
    const first = new Learner(layers, 1, new RandomDraws(0));
    const expected = first.forward(input);
    const again = new Learner(first.finished(), 1, new RandomDraws(1));
    expect(Math.max(...expected)).toBeGreaterThan(1);
    expect(largestDifference(again.forward(input), expected)).toBeLessThan(0.05);
  }),
);

test(
  'a learner fits a target, and its finished layers compute what it did',
  scoped(() => {
    const learner = new Learner(shapes, 1, new RandomDraws(0));
    const input = noise(400 * 12).map((x) => x + 2);
    const target = new Network(layers).open()(input);
    const errorsOf = (output) => output.map((value, at) => value - target[at]);
    const lossOf = (output) => sum(target.length, (at) => (output[at] - target[at]) ** 2);
    const before = lossOf(learner.forward(input));
    for (let step = 0; step < 600; step++)
      withTemporaries(() => learner.learn(errorsOf(learner.forward(input)), 0.02 * Math.max(0, 1 - step / 400)));
    const after = lossOf(learner.forward(input));
    expect(after).toBeLessThan(before / 30);
    expect(lossOf(new Network(learner.finished()).open()(input)) / after).toBeCloseTo(1, 1);
  }),
);
