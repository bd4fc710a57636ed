import type { Settings } from '../../models/settings.js';
import { agglomerate, byCloseness, Cluster, closestPair, type Match, match } from './cluster.js';

export interface Headcount {
  /** How many people the caller takes there to be. */
  expected: number;
  most: number;
}

/** One person: the sum of their clusters. */
export class Speaker extends Cluster {
  clusters: Cluster[] = [];

  /** The heaviest cluster. It never leaves, so that a speaker who proves to be two changes the fewest labels. */
  get main(): Cluster {
    return this.clusters.reduce((a, b) => (b.weight > a.weight ? b : a));
  }

  refresh(): void {
    this.clear();
    for (const cluster of this.clusters) this.absorb(cluster);
  }
}

/** A speaker proved to be an earlier one. */
export interface Merge {
  speaker: Speaker;
  into: Speaker;
}

/**
 * Groups clusters into speakers. A cluster that is not yet known to be someone new is labelled as the closest speaker,
 * but its speech is kept apart, so that the question stays open and nobody's centroid takes in another's speech.
 */
export class Speakers {
  /** In order of creation. */
  readonly all: Speaker[] = [];
  readonly #owners = new Map<Cluster, Speaker>();
  readonly #merges: Merge[] = [];

  /** `clusters` is the assignment's own list. */
  constructor(
    private readonly clusters: readonly Cluster[],
    private readonly headcount: Headcount,
    private readonly settings: Settings,
  ) {
    this.#move(clusters[0], this.#create());
  }

  /** The merges since the last call. */
  takeMerges(): Merge[] {
    return this.#merges.splice(0);
  }

  /** A new cluster starts with the closest speaker. */
  of(cluster: Cluster): Speaker {
    return this.#owners.get(cluster) ?? this.#move(cluster, this.#closest(cluster).speaker);
  }

  /** Two clusters have become one. So have their speakers, if that was all that one of them had. */
  unite(cluster: Cluster, into: Cluster): void {
    const owner = this.#owners.get(cluster);
    if (!owner) return;
    const other = this.of(into);
    this.#release(cluster);
    if (owner.clusters.length === 0) this.#merge(owner, other);
  }

  /** Judges one cluster again, or all of them and then the speakers too. */
  regroup(only?: Cluster): void {
    const { all, headcount, settings } = this;
    for (const cluster of only ? [only] : this.clusters) this.of(cluster);
    for (const speaker of only ? [this.of(only)] : all) speaker.refresh();
    const { length } = all;
    for (const cluster of only ? [only] : this.clusters) this.#judge(cluster);
    if (only && all.length === length) return;
    for (const { earlier, later } of agglomerate(all, (count) => this.#rule(count).same, headcount.most, settings))
      this.#merge(later, earlier);
  }

  /** At the end, too little speech makes no speaker. */
  dismissSlight(): void {
    const { all, settings } = this;
    for (const speaker of all.toReversed()) {
      if (speaker.weight >= settings.leastSpeakerWeight || all.length === 1) continue;
      const closest = this.#closest(
        speaker,
        all.filter((other) => other !== speaker),
      );
      if (all.length > this.headcount.expected || closest.similarity > settings.plainlyAnother)
        this.#merge(speaker, closest.speaker);
    }
  }

  /** Makes a speaker of the cluster that is least like its own, whatever the evidence. False if none can be spared. */
  divide(among: ReadonlySet<Cluster>): boolean {
    const [least] = [...among]
      .filter((cluster) => this.of(cluster).main !== cluster)
      .map((cluster) => ({ cluster, ...match(cluster, this.of(cluster).main, this.settings) }))
      .sort(byCloseness);
    if (least) this.#move(least.cluster, this.#create());
    return least !== undefined;
  }

  /** Compares a cluster with everyone, its own speaker included but without it. */
  #judge(cluster: Cluster): void {
    const { all } = this;
    const owner = this.of(cluster);
    if (owner.main === cluster) return;
    owner.add(cluster.sum, 0, cluster.weight, -1);
    const closest = this.#closest(cluster);
    owner.add(cluster.sum, 0, cluster.weight);
    const { same, margin, leastWeight } = this.#rule(all.length + 1);
    // With no room for another speaker, a newcomer must be less similar than the two who would then be merged.
    const rivalry = all.length >= this.headcount.most ? closestPair(all, this.settings).similarity : Infinity;
    // The more someone has said, the more odd stretches they have had the chance to say.
    const chances = Math.log(1 + closest.speaker.weight / cluster.weight);
    const limit = Math.min(same, rivalry) - margin * Math.sqrt(chances / cluster.weight);
    if (cluster.weight >= leastWeight && closest.similarity < limit) this.#move(cluster, this.#create());
    else if (closest.speaker !== owner) this.#move(cluster, closest.speaker);
  }

  /** What it takes for there to be `count` speakers. */
  #rule(count: number): { same: number; margin: number; leastWeight: number } {
    const { settings } = this;
    return count <= this.headcount.expected
      ? { same: settings.sameExpectedSpeaker, margin: settings.expectedNewcomerMargin, leastWeight: 0 }
      : { same: settings.sameSpeaker, margin: settings.newcomerMargin, leastWeight: settings.leastSpeakerWeight };
  }

  #closest(cluster: Cluster, among = this.all): Match & { speaker: Speaker } {
    return among
      .map((speaker) => ({ speaker, ...match(cluster, speaker, this.settings) }))
      .reduce((a, b) => (byCloseness(b, a) > 0 ? b : a));
  }

  #create(): Speaker {
    const speaker = new Speaker(this.clusters[0].sum.length);
    this.all.push(speaker);
    return speaker;
  }

  /** The earlier of the two stays. */
  #merge(a: Speaker, b: Speaker): void {
    const [into, speaker] = this.all.indexOf(a) < this.all.indexOf(b) ? [a, b] : [b, a];
    for (const cluster of speaker.clusters) this.#move(cluster, into);
    this.all.splice(this.all.indexOf(speaker), 1);
    this.#merges.push({ speaker, into });
  }

  #move(cluster: Cluster, to: Speaker): Speaker {
    this.#release(cluster);
    this.#owners.set(cluster, to);
    to.clusters.push(cluster);
    to.refresh();
    return to;
  }

  #release(cluster: Cluster): void {
    const owner = this.#owners.get(cluster);
    if (!owner) return;
    this.#owners.delete(cluster);
    owner.clusters = owner.clusters.filter((other) => other !== cluster);
    owner.refresh();
  }
}
