import type { Settings } from '../../models/settings.js';
import { agglomerate, type Pair, type Rule } from './agglomeration.js';
import type { Assignment } from './assignment.js';
import { Cluster, weightOf } from './cluster.js';
import type { Whitening } from './whitening.js';

export interface Headcount {
  /** So many people certainly speak. */
  least: number;
  /** How many the caller takes there to be. */
  expected: number;
  most: number;
}

/** One person: the sum of their clusters. */
export class Speaker extends Cluster {}

/** A speaker proved to be an earlier one. */
export interface Merge {
  speaker: Speaker;
  into: Speaker;
}

/** A lighter subsegment is too unclear to show who spoke first. */
const CLEAR_WEIGHT = 0.15;

/**
 * Groups clusters into speakers. Every grouping starts afresh from the clusters, so that no mistake is final, and each
 * group then becomes the speaker that it continues.
 */
export class Speakers {
  /** In order of creation. */
  readonly all: Speaker[] = [];
  readonly #owners = new WeakMap<Cluster, Speaker>();
  readonly #merges: Merge[] = [];
  readonly #settings: Settings;
  #next: Speaker;

  /** Unless labels may be revised, the larger part of a divided speaker always stays that speaker. */
  constructor(
    private readonly assignment: Assignment,
    private readonly headcount: Headcount,
    private readonly revise = true,
  ) {
    this.#settings = assignment.settings;
    this.#next = new Speaker(assignment.width);
    this.#owners.set(assignment.clusters[0], this.#create());
  }

  /** Whoever will be the next speaker, if there is room for one. They may be heard under another before they speak alone. */
  get next(): Speaker | undefined {
    return this.all.length < this.headcount.most ? this.#next : undefined;
  }

  /** The merges since the last call. */
  takeMerges(): Merge[] {
    return this.#merges.splice(0);
  }

  of(cluster: Cluster): Speaker {
    const speaker = this.#owners.get(cluster);
    if (!speaker) throw new Error('A cluster has no speaker');
    return speaker;
  }

  /** A new cluster is of the speaker whose speech it took, until the next grouping. */
  inherit(cluster: Cluster, parent: Cluster): void {
    this.#owners.set(cluster, this.of(parent));
  }

  /** Two clusters have become one. So have their speakers, if that was all that the first one had. */
  unite(cluster: Cluster, into: Cluster): void {
    const [owner, other] = [this.of(cluster), this.of(into)];
    if (!this.assignment.clusters.some((each) => this.of(each) === owner)) this.#merge(owner, other);
  }

  /** `steadiness` favours the present speakers by so much similarity, which keeps live labels from flickering. */
  regroup(whitening: Whitening, steadiness: number): void {
    const { expected, most } = this.headcount;
    const settings = this.#settings;
    const lead: Rule = ({ similarity, lighter, heavier, leaders }, count) => {
      // The more someone has said, the more odd stretches they have had the chance to say.
      const chances = Math.log(1 + heavier / lighter);
      const evidence = lighter * Math.min(1, settings.longTalkWeight / heavier);
      const doubt = Math.sqrt(chances * (1 / evidence + 1 / settings.surestWeight));
      const steady = this.of(leaders[0]) === this.of(leaders[1]) ? 1 : -1;
      const known = similarity + steady * steadiness;
      if (count <= expected) return known + settings.expectedNewcomerMargin * doubt - settings.sameExpectedSpeaker;
      return known + settings.newcomerMargin * doubt - settings.sameSpeaker + (expected > 1 ? settings.extraParty : 0);
    };
    const leastUnexpected = expected > 1 ? settings.leastExtraPartyWeight : settings.leastSpeakerWeight;
    const isSlight = ({ lighter, similarity }: Pair, count: number): boolean =>
      count > expected
        ? lighter < leastUnexpected
        : lighter < settings.leastSpeakerWeight && similarity > settings.plainlyAnother;
    // These rules pass a pair however unlike it is, and only choose the best.
    const slight: Rule = (pair, count) => (isSlight(pair, count) ? 10 + pair.similarity : 0);
    const surplus: Rule = (pair, count) => (count > most ? 10 + lead(pair, count) : 0);
    this.#follow(agglomerate(this.assignment.clusters, [lead, slight, surplus], settings, whitening));
  }

  #follow(groups: Cluster[][]): void {
    const heirs = new Map(this.all.map((speaker) => [speaker, this.#heirOf(speaker, groups)]));
    for (const group of groups) {
      const [first, ...others] = this.all.filter((speaker) => heirs.get(speaker) === group);
      const speaker = first ?? this.#create();
      for (const other of others) this.#merge(other, speaker);
      speaker.clear();
      for (const cluster of group) this.#owners.set(cluster, speaker.absorb(cluster));
    }
  }

  /**
   * The group that has most of a speaker's settled speech, whose labels cannot change. Without any, it is the one that has
   * most speech, or while the speaker has said little the one that spoke first, so that ids come in the order of speaking.
   */
  #heirOf(speaker: Speaker, groups: Cluster[][]): Cluster[] {
    const isOwn = (cluster: Cluster): boolean => this.of(cluster) === speaker;
    const rivals = groups.filter((group) => group.some(isOwn));
    if (rivals.length === 1) return rivals[0];
    const held = this.assignment.subsegments.filter(({ cluster }) => isOwn(cluster));
    const claims = rivals.map((group) => {
      const weight = weightOf(group.filter(isOwn));
      return { group, weight, settled: weight - weightOf(held.filter(({ cluster }) => group.includes(cluster))) };
    });
    const [largest, oldest] = (['weight', 'settled'] as const).map((by) =>
      claims.reduce((a, b) => (b[by] > a[by] ? b : a)),
    );
    if (!this.revise) return largest.group;
    if (oldest.settled > this.#settings.leastSpeakerWeight) return oldest.group;
    const first =
      largest.weight > this.#settings.claimWeight ? undefined : held.find(({ weight }) => weight > CLEAR_WEIGHT);
    return rivals.find((group) => first && group.includes(first.cluster)) ?? largest.group;
  }

  #create(): Speaker {
    const speaker = this.#next;
    this.#next = new Speaker(this.assignment.width);
    this.all.push(speaker);
    return speaker;
  }

  /** The earlier of the two stays. */
  #merge(a: Speaker, b: Speaker): void {
    const [into, speaker] = this.all.indexOf(a) < this.all.indexOf(b) ? [a, b] : [b, a];
    for (const cluster of this.assignment.clusters) if (this.of(cluster) === speaker) this.#owners.set(cluster, into);
    this.all.splice(this.all.indexOf(speaker), 1);
    this.#merges.push({ speaker, into });
  }
}
