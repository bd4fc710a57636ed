import { expect, test } from 'vitest';
import { adapt } from '../../src/acoustic/adaptation.js';
import { Frames } from '../../src/acoustic/frames.js';
import { bestMixtures, Gmm, statisticsOf } from '../../src/acoustic/gmm.js';
import { largestDifference, noise, sum } from '../support/signals.js';
import { scoped } from '../support/temporaries.js';

test(
  'the log-likelihood is that of a mixture of diagonal Gaussians',
  scoped(() => {
    const [weights, means, variances] = [Float32Array.of(0.5, 0.3, 0.2), noise(15, 1, 3), noise(15, 2).map(Math.exp)];
    const x = noise(7 * 5, 3, 3);
    const density = (t, m) =>
      Math.exp(
        sum(
          5,
          (d) =>
            -0.5 *
            ((x[5 * t + d] - means[5 * m + d]) ** 2 / variances[5 * m + d] +
              Math.log(2 * Math.PI * variances[5 * m + d])),
        ),
      );
    const gmm = new Gmm({ weights, means, variances });
    const frames = new Frames(x, 5);
    const alignment = gmm.align(frames);
    expect(alignment.logLikelihood).toBeCloseTo(
      sum(7, (t) => Math.log(sum(3, (m) => weights[m] * density(t, m)))),
      3,
    );
    expect(gmm.scoreOn(bestMixtures(alignment, frames, 4), frames)).toBeCloseTo(alignment.logLikelihood, 3);
    const bestAlone = sum(7, (t) => Math.log(Math.max(...[0, 1, 2].map((m) => weights[m] * density(t, m)))));
    expect(gmm.scoreOn(bestMixtures(alignment, frames, 1), frames)).toBeCloseTo(bestAlone, 3);
  }),
);

test(
  "MAP adaptation follows the paper's equations 1 to 3",
  scoped(() => {
    const prior = new Gmm({
      weights: Float32Array.of(0.5, 0.5),
      means: Float32Array.of(0, 100),
      variances: Float32Array.of(1, 1),
    });
    const frames = new Frames(Float32Array.of(1, 3), 1);
    const adapted = adapt(prior, statisticsOf(prior.align(frames), frames), 2, Float32Array.of(0.01));
    // The first mixture takes both frames, so α = 2 / (2 + 2). The mean is ½·2, the variance ½·5 + ½·1 − 1².
    expect(largestDifference(adapted.means, [1, 100])).toBeLessThan(1e-4);
    expect(largestDifference(adapted.variances, [2, 1])).toBeLessThan(1e-3);
    // The weights are ½·1 + ½·½ and ½, scaled to sum to 1.
    expect(largestDifference(adapted.weights, [0.6, 0.4])).toBeLessThan(1e-6);
  }),
);
