import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCorpus } from '../../src/training/tuned/corpus.js';
import { trainingCorpus } from '../support/training-corpus.js';

test.each([
  [99, 0],
  [100, 5],
])(
  'of %i speakers, %i are held out of training',
  async (count, heldOut) => {
    const path = join(trainingCorpus(), 'john.wav');
    const recordings = Array.from({ length: count }, (_, n) => ({ path, label: 'male', speaker: `p${n}` }));
    const corpus = await loadCorpus(recordings, () => {});
    expect(corpus.heldOut).toHaveLength(heldOut);
    expect(corpus.speakers).toHaveLength(count - heldOut);
    expect(new Set([...corpus.speakers, ...corpus.heldOut]).size).toBe(count);
  },
  60_000,
);
