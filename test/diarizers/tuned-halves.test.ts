import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lesserHalf } from '../../src/diarizers/tuned/halves.js';
import { Track } from '../../src/diarizers/tuned/track.js';
import { seededRandom } from '../../src/kernels/random.js';
import { VOICE_WIDTH } from '../../src/models/model.js';

it('finds the one who speaks less of two alike people who were taken for one voice', () => {
  fc.assert(
    fc.property(fc.nat(), fc.subarray([...Array(16).keys()], { minLength: 4, maxLength: 7 }), (seed, theirs) => {
      const random = seededRandom(seed);
      const vectors = Float32Array.from({ length: 16 * VOICE_WIDTH }, () => 0.15 * (random() - 0.5));
      const cells = Array.from({ length: 16 }, (_, index) => {
        vectors[index * VOICE_WIDTH] += 0.9;
        vectors[index * VOICE_WIDTH + (theirs.includes(index) ? 1 : 2)] += 0.45;
        return { start: 2 * index, end: 2 * index + 1, seconds: 1, overlap: -5, loudest: 0, faint: false };
      });
      const track = new Track();
      track.extend({ cells, vectors, firstProvisional: 16 });
      expect(lesserHalf(track, track.voices[0], { first: 0, end: 16 }).map(({ first }) => first)).toEqual(theirs);
    }),
    { seed: 1 },
  );
});
