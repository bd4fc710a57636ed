import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { agglomerate } from '../../src/diarizers/tuned/agglomeration.js';
import { Assignment } from '../../src/diarizers/tuned/assignment.js';
import { Cluster, match } from '../../src/diarizers/tuned/cluster.js';
import { Clustering } from '../../src/diarizers/tuned/clustering.js';
import { divide } from '../../src/diarizers/tuned/division.js';
import { resegment } from '../../src/diarizers/tuned/resegmentation.js';
import { Whitening } from '../../src/diarizers/tuned/whitening.js';
import { dot, matrixOf } from '../../src/kernels/matrix.js';
import { seededRandom } from '../../src/kernels/random.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { segments } from '../support/segments.js';
import { people, settings, speechOf } from '../support/speech.js';

/** Clusters turns one at a time, and names the speakers by their order. */
function cluster(text, { expected = 1, most = 100, overlapping = [], mode = 'open' } = {}) {
  const clustering = new Clustering(4, { least: 1, expected, most }, settings);
  const merges = segments(text).flatMap((turn) => {
    clustering.add(speechOf([turn], overlapping));
    clustering.review(0);
    return clustering.regroup();
  });
  const closing = clustering.conclude(0);
  while (!closing.next().done);
  const found = resegment(clustering, 0, { overlap: true, mode });
  const order = [...new Set(found.map(({ speaker }) => speaker))];
  const turns = found.map(({ start, end, speaker }) => `${order.indexOf(speaker)} ${start}-${end}`);
  return { turns: turns.join(', '), merges };
}

function clusterOf(name, weight) {
  const one = new Cluster(4);
  one.add(Float32Array.from(people[name]), 0, 1, weight);
  return one;
}

it('raises a cosine by as much as so little speech lowers it', () => {
  const [ann, anna] = [clusterOf('ann', 8), clusterOf('anna', 8)];
  expect(match(ann, anna, { ...settings, halfKnownWhenPicked: 2 })).toBeCloseTo(0.8 * (1 + 2 / 8));
});

it('gives each person their turns, and knows them again', () => {
  expect(cluster('ann 0-4, bob 5-9, ann 10-12, cy 13-17').turns).toBe('0 0-4, 1 5-9, 0 10-12, 2 13-17');
});

it('takes two who are very similar for one person', () => {
  expect(cluster('ann 0-8, bob 9-13, anna 14-22').turns).toBe('0 0-8, 1 9-13, 0 14-22');
});

it('makes little of a difference in a direction in which one person varies', () => {
  // Whitening by a variance of 9 turns anna from (0.8, 0.6) to (0.8, 0.2).
  const whitening = new Whitening(Float32Array.of(1, 0, 0, 0, 0, 9, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1), 4);
  const rule = vi.fn(() => 0);
  agglomerate([clusterOf('ann', 8), clusterOf('anna', 8)], [rule], { ...settings, halfKnownWhenPicked: 0 }, whitening);
  expect(rule.mock.calls[0][0].similarity).toBeCloseTo(0.8 / Math.hypot(0.8, 0.2));
});

it('whitens by the inverse of a covariance', () => {
  // The inverse of [[2, 1], [1, 2]] is [[2, -1], [-1, 2]] / 3.
  const whitening = new Whitening(Float32Array.of(2, 1, 1, 2), 2);
  const values = withTemporaries(() => whitening.apply(matrixOf(Float32Array.of(1, 0, 0, 1), 2)).values.slice());
  const [a, b] = [values.subarray(0, 2), values.subarray(2)];
  expect([dot(a, a), dot(a, b), dot(b, b)].map((product) => Math.round(3000 * product))).toEqual([2000, -1000, 2000]);
});

it('joins the closest first, and judges the rest against their sum', () => {
  const clusters = ['bob', 'ann', 'amy', 'anna'].map((name) => clusterOf(name, 10));
  const groupsOver = (threshold) =>
    agglomerate(clusters, [({ similarity }) => similarity - threshold], { ...settings, halfKnownWhenPicked: 0 }).map(
      (group) => group.map((one) => clusters.indexOf(one)),
    );
  // amy and anna have a cosine of 0.96, and ann has 0.71 with their sum.
  expect(groupsOver(0.75)).toEqual([[0], [1], [2, 3]]);
  expect(groupsOver(0.7)).toEqual([[0], [1, 2, 3]]);
});

it.each([
  [200, 2],
  [3000, 1],
])('beside %i s of one person, takes 30 s of a similar voice for speaker %i', (weight, count) => {
  const { assignment, speakers } = new Clustering(4, { least: 1, expected: 1, most: 100 }, settings);
  const [ann, amy] = [assignment.clusters[0].absorb(clusterOf('ann', weight)), clusterOf('amy', 30)];
  assignment.clusters.push(amy);
  speakers.inherit(amy, ann);
  speakers.regroup(Whitening.of(assignment, { first: 0, end: 0 }), 0);
  expect(speakers.all).toHaveLength(count);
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

it.each([
  ['the first to speak, early on', 'ann 0-2, bob 2-6', 0],
  ['whoever has said more, later', 'ann 0-2, bob 2-20', 1],
])('leaves a speaker who proves to be two to %s', (_, text, keeper) => {
  const clustering = new Clustering(4, { least: 1, expected: 1, most: 100 }, settings);
  const [original] = clustering.speakers.all;
  clustering.add(speechOf(segments(text)));
  clustering.review(0);
  clustering.regroup();
  const turns = resegment(clustering, 0, { overlap: false, mode: 'open' });
  expect(turns.map(({ speaker }) => speaker === original)).toEqual([keeper === 0, keeper === 1]);
});

it('does not part, on speech that was never probed, two voices that the large speaker model has joined', () => {
  const clustering = new Clustering(4, { least: 1, expected: 1, most: 100 }, settings);
  const { assignment, speakers } = clustering;
  for (const turn of segments('ann 0-20, bob 21-31, ann 50-70, bob 71-86')) {
    clustering.add(speechOf([turn]));
    clustering.review(0);
  }
  const early = assignment.subsegments.filter(({ end }) => end < 45);
  assignment.mark(early, { embedding: Float32Array.of(1, 0) });
  assignment.settle(45);
  expect(assignment.clusters).toHaveLength(2);
  Array.from(clustering.conclude(45));
  expect(speakers.all).toHaveLength(1);
});

it('bridges a short pause, and gives an overlap to the nearest other speaker', () => {
  const { turns } = cluster('cy 0-4, ann 6-9, ann 9.5-12, bob 12-16', { overlapping: segments('both 11-12') });
  expect(turns).toBe('0 0-4, 1 6-12, 2 12-16, 2 11-12');
});

it.each([
  ['open', '0 0-9'],
  ['telephone', '0 0-4, 0 4.75-9'],
])('in mode %s, labels a pause of 0.75 s as %s', (mode, turns) => {
  expect(cluster('ann 0-4, ann 4.75-9', { mode }).turns).toBe(turns);
});

/** Seconds of speech as two clusters, with some noise. `voices` gives each second's embedding as its sizes by axis. */
function twoClusters(seed, voices, inSecond) {
  const width = 64;
  const random = seededRandom(seed);
  const embeddings = Float32Array.from(
    { length: voices.length * width },
    (_, at) => 0.15 * (random() - 0.5) + (voices[Math.floor(at / width)][at % width] ?? 0),
  );
  const subsegments = voices.map((_, index) => ({ start: 2 * index, end: 2 * index + 1, weight: 1, overlap: -5 }));
  const assignment = new Assignment(width, settings);
  assignment.extend({ subsegments, embeddings, firstProvisional: voices.length });
  const pair = [assignment.clusters[0], new Cluster(width)];
  for (const index of inSecond) assignment.assign(index, [pair[1]]);
  divide(assignment, pair, { first: 0, end: voices.length });
  return assignment.subsegments.flatMap(({ cluster }, index) => (cluster === pair[1] ? index : []));
}

const SECONDS = [...Array(16).keys()];
const fewSeconds = fc.subarray(SECONDS, { minLength: 4, maxLength: 7 });

it('finds the one who speaks less of two alike people who were taken for one', () => {
  fc.assert(
    fc.property(fc.nat(), fewSeconds, (seed, theirs) => {
      const voices = SECONDS.map((index) => (theirs.includes(index) ? [0.9, 0.45] : [0.9, 0, 0.45]));
      expect(twoClusters(seed, voices, [])).toEqual(theirs);
    }),
    { seed: 1 },
  );
});

it('draws the line again between two people whose clusters are mixed, and leaves each with their own', () => {
  fc.assert(
    fc.property(fc.nat(), fewSeconds, (seed, theirs) => {
      const voices = SECONDS.map((index) => (theirs.includes(index) ? [0.6, 0.8] : [0.6, 0, 0.8]));
      const strays = SECONDS.filter((index) => !theirs.includes(index)).slice(0, 3);
      expect(twoClusters(seed, voices, [...theirs, ...strays])).toEqual(theirs);
    }),
    { seed: 1 },
  );
});

it('does not give up someone who says little for the two halves of someone who says much', () => {
  const voices = Array.from({ length: 200 }, (_, index) => (index < 2 ? [0, 0, 1] : [0.95, index % 2 ? 0.3 : -0.3]));
  expect(twoClusters(1, voices, [0, 1])).toEqual([0, 1]);
});
