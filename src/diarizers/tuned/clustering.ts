import type { Settings } from '../../models/settings.js';
import { agglomerate, type Rule } from './agglomeration.js';
import { Assignment, type Stretch } from './assignment.js';
import { Cluster, isProbed, match, nearestPairs, type Probe, SPENT_WEIGHT, weightOf } from './cluster.js';
import { divide } from './division.js';
import { latestSpeech, worstFit } from './seeds.js';
import { type Headcount, type Merge, Speakers } from './speakers.js';
import type { Speech } from './voice-activity.js';
import { Whitening } from './whitening.js';

/** Each trial of a review takes its seed from the next of so many parts, so that one odd sound cannot take every trial. */
const SEED_PARTS = 4;
/** Rounds of decoding and adapting in a trial, and at the end. */
const TRIAL_ROUNDS = 4;
const CLOSING_ROUNDS = 6;
/** A review renews the whitening once this share of the speech is new to it. */
const STALE_SHARE = 0.2;

/**
 * Online clustering: says whose each subsegment is. It spawns clusters from speech that fits none, merges those that
 * prove the same, and groups them into speakers. It needs no audio.
 */
export class Clustering {
  readonly assignment: Assignment;
  readonly speakers: Speakers;
  readonly #mostClusters: number;
  /** Most trials fail, so the cluster is kept for the next. */
  #spare: Cluster;
  #whitening: Whitening | undefined;
  /** The end of the speech that it was made from. */
  #whitenedTo = 0;
  /** Since the speakers were last grouped. */
  #hasChanged = true;
  #hasHeard = false;
  #trials = 0;
  /** The weight of all speech when a cluster was last tried as two. */
  #halvedAt = 0;

  constructor(
    width: number,
    headcount: Headcount,
    private readonly settings: Settings,
    private readonly revise = true,
  ) {
    this.assignment = new Assignment(width, settings);
    this.speakers = new Speakers(this.assignment, headcount, revise);
    this.#mostClusters = headcount.most === 1 ? 1 : 8 + Math.ceil(1.2 * headcount.most);
    this.#spare = new Cluster(width);
  }

  /** Takes the newest speech, and assigns it with the help of the last few seconds. */
  add(speech: Speech): void {
    const { assignment, settings } = this;
    assignment.extend(speech);
    const last = speech.subsegments.at(-1);
    if (!last) return;
    this.#hasHeard = true;
    const recent = assignment.since(last.end - settings.recentSeconds);
    assignment.decode(recent);
    this.#trySpawn(() => latestSpeech(assignment, recent, this.#spare), recent);
  }

  /** Takes the answer to a probe of the speech since `time`. Speech that is unlike the rest of its cluster starts another. */
  learn(probe: Probe, embedding: Float32Array, time: number): void {
    const { assignment, settings } = this;
    const parts = assignment.answer(probe, embedding, time);
    if (parts.length === 0 || assignment.clusters.length >= this.#mostClusters) return;
    const before = parts.map(({ first }) => assignment.subsegments[first].cluster);
    const candidate = this.#spare.clear();
    for (const { first } of parts) assignment.assign(first, [candidate]);
    const rivals = assignment.clusters.filter(
      (cluster) => cluster === before[0] || cluster.probedWeight > SPENT_WEIGHT,
    );
    if (rivals.some((cluster) => match(cluster, candidate, settings) > settings.sameProbe)) {
      for (const [index, { first }] of parts.entries()) assignment.assign(first, [before[index]]);
      return;
    }
    this.#keepSpare(before[0]);
  }

  /** Goes over the speech since `time` with what is known now. */
  review(time: number): void {
    const { assignment, settings } = this;
    const field = assignment.since(time);
    const length = field.end - field.first;
    assignment.decode(field);
    this.#mergeClusters();
    // A short field is cheap to try, and early mistakes are the ones that last.
    for (let trials = Math.min(SEED_PARTS, settings.reviewSubsegments / length); trials > 0; trials--) {
      const part = this.#trials++ % SEED_PARTS;
      const [first, end] = [part, part + 1].map((edge) => field.first + Math.floor((length * edge) / SEED_PARTS));
      this.#trySpawn(() => worstFit(assignment, { first, end }, this.#spare), field);
    }
    this.#halveIfDue(field);
    this.#hasChanged = true;
    if (field.end - assignment.since(this.#whitenedTo).first >= STALE_SHARE * length) this.#whitening = undefined;
  }

  /** Brings the speakers up to date with the clusters, if any is new or young, or after a review. */
  regroup(): Merge[] {
    const { assignment, speakers, settings } = this;
    const isYoung = (assignment.subsegments.at(-1)?.cluster.weight ?? 0) < settings.youngWeight;
    if (this.#hasChanged || (this.#hasHeard && isYoung)) {
      if (!this.#whitening) this.#whitenedTo = assignment.subsegments.at(-1)?.end ?? 0;
      this.#whitening ??= Whitening.of(assignment, { first: 0, end: assignment.subsegments.length });
      speakers.regroup(this.#whitening, settings.steadiness);
    }
    this.#hasChanged = this.#hasHeard = false;
    return speakers.takeMerges();
  }

  /** Goes over the speech since `time` for the last time, pausing between steps. */
  *conclude(time: number): Generator<undefined, Merge[]> {
    const { assignment, speakers } = this;
    const field = assignment.since(time);
    yield* this.#converge(field);
    const whitening = Whitening.of(assignment, field);
    speakers.regroup(whitening, 0);
    if (this.revise && this.#mostClusters > 1) {
      yield* this.#redivide(field);
      speakers.regroup(whitening, 0);
    }
    return speakers.takeMerges();
  }

  /**
   * Clusters grow a second at a time, and keep the mistakes of their first seconds. Once all is heard, this draws the line
   * again between each speaker and the one most like them, and leaves each as two clusters that may prove to be two people.
   */
  *#redivide(field: Stretch): Generator<undefined, void> {
    const { assignment, speakers, settings } = this;
    const wholes = speakers.all.map((speaker) => {
      const [earliest, ...others] = assignment.clusters.filter((cluster) => speakers.of(cluster) === speaker);
      for (const other of others) assignment.merge(other, earliest);
      return earliest;
    });
    for (const pair of nearestPairs(wholes, settings)) {
      divide(assignment, pair, field);
      yield;
    }
    // Nothing is probed after this, and a half with few probes or none must not undo what the large speaker model has joined.
    for (const whole of wholes.filter((each) => !isProbed(each))) {
      this.#halve(whole, field);
      yield;
    }
  }

  /** Tries the cluster that has most of `field` as two: often at first, and then after every so much speech. */
  #halveIfDue(field: Stretch): void {
    const { assignment, settings } = this;
    const weight = weightOf(assignment.clusters);
    if (this.#mostClusters === 1 || weight - this.#halvedAt <= Math.min(this.#halvedAt, settings.halvingWeight)) return;
    this.#halvedAt = weight;
    const held = assignment.subsegments.slice(field.first, field.end);
    const shares = assignment.clusters.map((each) => weightOf(held.filter(({ cluster }) => cluster === each)));
    this.#halve(assignment.clusters[shares.indexOf(Math.max(...shares))], field);
    this.#mergeClusters();
  }

  #halve(cluster: Cluster, field: Stretch): void {
    const half = this.#spare.clear();
    divide(this.assignment, [cluster, half], field);
    if (this.assignment.subsegments.some((one) => one.cluster === half)) this.#keepSpare(cluster);
  }

  *#converge(field: Stretch): Generator<undefined, void> {
    for (let round = 0; round < CLOSING_ROUNDS && (this.assignment.decode(field) || this.#mergeClusters()); round++)
      yield;
    this.#mergeClusters();
  }

  /** Lets a cluster grown from seeds compete with those heard in `field`, and keeps it if it is like no other. */
  #trySpawn(pickSeeds: () => Stretch[], field: Stretch): void {
    const { assignment, settings } = this;
    const seeds = this.#mostClusters > 1 ? pickSeeds() : [];
    if (seeds.length === 0) return;
    const before = assignment.subsegments.slice(field.first, field.end).map(({ cluster }) => cluster);
    const candidate = this.#spare.clear();
    const rivals = [...new Set(before), candidate];
    for (const { first, end } of seeds) assignment.assign(first, Array(end - first).fill(candidate));
    for (let round = 0; round < TRIAL_ROUNDS && candidate.weight > settings.seedWeight / 2; round++)
      if (!assignment.decode(field, rivals)) break;
    const isLike = (cluster: Cluster): boolean =>
      match(cluster, candidate, settings) > settings.sameCluster - settings.spawnMargin;
    if (candidate.weight < settings.seedWeight || assignment.clusters.some(isLike)) {
      assignment.assign(field.first, before);
      return;
    }
    this.#keepSpare(before[seeds[0].first - field.first]);
    this.#mergeClusters();
  }

  #keepSpare(parent: Cluster): void {
    this.speakers.inherit(this.#spare, parent);
    this.assignment.clusters.push(this.#spare);
    this.#spare = new Cluster(this.assignment.width);
    this.#hasChanged = true;
  }

  /** Returns whether any were the same. */
  #mergeClusters(): boolean {
    const { assignment, settings } = this;
    const { clusters } = assignment;
    const { length } = clusters;
    const isSame: Rule = ({ similarity }, count) =>
      similarity + (count > this.#mostClusters ? 10 : -settings.sameCluster);
    for (const [earliest, ...others] of agglomerate(clusters, [isSame], settings)) {
      for (const other of others) {
        assignment.merge(other, earliest);
        this.speakers.unite(other, earliest);
      }
    }
    return clusters.length < length;
  }
}
