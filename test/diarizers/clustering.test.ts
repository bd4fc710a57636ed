import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Assignment } from '../../src/diarizers/tuned/assignment.js';
import { Cluster, match } from '../../src/diarizers/tuned/cluster.js';
import { Clustering } from '../../src/diarizers/tuned/clustering.js';
import { resegment } from '../../src/diarizers/tuned/resegmentation.js';
import { lesserHalf } from '../../src/diarizers/tuned/seeds.js';
import { seededRandom } from '../../src/kernels/random.js';
import { segments } from '../support/segments.js';
import { people, settings, speechOf } from '../support/speech.js';

/** Clusters turns one at a time, and names the speakers by their order. */
function cluster(text, { expected = 1, most = 100, overlapping = [] } = {}) {
  const clustering = new Clustering(4, { expected, most }, settings);
  const merges = segments(text).flatMap((turn) => [
    ...clustering.add(speechOf([turn], overlapping)),
    ...clustering.review(0),
  ]);
  const closing = clustering.conclude(0);
  while (!closing.next().done);
  const found = resegment(clustering, 0, true);
  const order = [...new Set(found.map(({ speaker }) => speaker))];
  const turns = found.map(({ start, end, speaker }) => `${order.indexOf(speaker)} ${start}-${end}`);
  return { turns: turns.join(', '), merges };
}

it('raises a cosine by as much as so little speech lowers it', () => {
  const [ann, anna] = [people.ann, people.anna].map((embedding) => {
    const one = new Cluster(4);
    one.add(Float32Array.from(embedding), 0, 8);
    return one;
  });
  expect(match(ann, anna, { ...settings, halfKnownWhenPicked: 2 }).similarity).toBeCloseTo(0.8 * (1 + 2 / 8));
});

it('gives each person their turns, and knows them again', () => {
  expect(cluster('ann 0-4, bob 5-9, ann 10-12, cy 13-17').turns).toBe('0 0-4, 1 5-9, 0 10-12, 2 13-17');
});

it('takes two who are very similar for one person', () => {
  expect(cluster('ann 0-8, bob 9-13, anna 14-22').turns).toBe('0 0-8, 1 9-13, 0 14-22');
});

it('makes no speaker of one second, unless it expects another', () => {
  expect(cluster('ann 0-8, bob 9-10').turns).toBe('0 0-8, 0 9-10');
  expect(cluster('ann 0-8, bob 9-10', { expected: 2 }).turns).toBe('0 0-8, 1 9-10');
});

it('returns the merge that makes room for a newcomer', () => {
  const { turns, merges } = cluster('ann 0-20, amy 21-41, bob 42-62', { expected: 2, most: 2 });
  expect(turns).toBe('0 0-20, 0 21-41, 1 42-62');
  expect(merges).toHaveLength(1);
});

it('bridges a short pause, and gives an overlap to the nearest other speaker', () => {
  const { turns } = cluster('cy 0-4, ann 6-9, ann 9.5-12, bob 12-16', { overlapping: segments('both 11-12') });
  expect(turns).toBe('0 0-4, 1 6-12, 2 12-16, 2 11-12');
});

it('finds the one who speaks less of two alike people who were taken for one', () => {
  const width = 64;
  fc.assert(
    fc.property(fc.nat(), fc.subarray([...Array(16).keys()], { minLength: 4, maxLength: 7 }), (seed, theirs) => {
      const random = seededRandom(seed);
      const embeddings = Float32Array.from({ length: 16 * width }, () => 0.15 * (random() - 0.5));
      const subsegments = Array.from({ length: 16 }, (_, index) => {
        embeddings[index * width] += 0.9;
        embeddings[index * width + (theirs.includes(index) ? 1 : 2)] += 0.45;
        return { start: 2 * index, end: 2 * index + 1, weight: 1, overlap: -5, loudest: 0, faint: false };
      });
      const assignment = new Assignment(width, settings);
      assignment.extend({ subsegments, embeddings, firstProvisional: 16 });
      const half = lesserHalf(assignment, assignment.clusters[0], { first: 0, end: 16 });
      expect(half.map(({ first }) => first)).toEqual(theirs);
    }),
    { seed: 1 },
  );
});
