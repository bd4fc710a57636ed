import { withTemporaries } from '../../kernels/runtime.js';
import { lesserHalf } from './halves.js';
import type { Stretch, Track } from './track.js';
import { likeness, likestPair, Voice } from './voice.js';

/** Two voices more alike than this are one. It is stricter than the test for one person, who may have several. */
const SAME = 0.9;
/** A new voice must be this much less alike, so that it is seldom merged again. */
const SPAWN_MARGIN = 0.03;
/** A seed this much more alike than `SAME` to a well-known voice is spared its trial, as most are. */
const PLAINLY_KNOWN_MARGIN = 0.1;
/** The clear speech that seeds a voice, and the least that one can start with. */
const SEED_SECONDS = 0.7;
/** Rounds of decoding and adapting in a trial. */
const ROUNDS = 4;

/** Decides what voices a track has: tries new ones, and merges those that prove to be the same. */
export class Census {
  /** Most trials fail, so the voice is kept for the next. */
  #spare = new Voice();

  constructor(
    private readonly track: Track,
    private readonly most: number,
    private readonly onMerge: (voice: Voice, into: Voice) => void,
  ) {}

  /** Tries the latest speech as a new voice, which may claim cells from `first` on. */
  tryLatest(first: number): void {
    const { cells, voices } = this.track;
    if (this.most === 1) return;
    const seed = { first: cells.length, end: cells.length };
    for (let seconds = 0; seed.first > first && seconds < SEED_SECONDS; ) seconds += cells[--seed.first].seconds;
    const latest = this.track.sumInto(this.#spare, seed.first, seed.end);
    const known = voices.some(
      (voice) => voice.seconds > 8 * latest.seconds && likeness(voice, latest) > SAME + PLAINLY_KNOWN_MARGIN,
    );
    if (!known) this.#try([seed], { first, end: cells.length });
  }

  /** Tries as a new voice the part of `seeds` that fits its present voice worst. It may claim cells in `field`. */
  tryWorst(seeds: Stretch, field: Stretch): void {
    const seed = this.most > 1 && this.#worstIn(seeds, SEED_SECONDS);
    if (seed) this.#try([seed], field);
  }

  /** Tries half of what a voice said in `field` as a new voice. */
  tryHalf(voice: Voice, field: Stretch): void {
    const seeds = this.most > 1 ? lesserHalf(this.track, voice, field) : [];
    if (seeds.length > 0) this.#try(seeds, field);
  }

  /** Makes a new voice of the worst fit in `field`, whatever the evidence. False if no voice can spare any speech. */
  force(field: Stretch): boolean {
    const { track } = this;
    // A seed with next to no clear speech might lie in a sound that makes no turn.
    const seed = this.#worstIn(field, SEED_SECONDS) ?? this.#worstIn(field, SEED_SECONDS / 5);
    if (!seed) return false;
    const voice = new Voice();
    track.voices.push(voice);
    track.assign(seed.first, Array(seed.end - seed.first).fill(voice));
    return true;
  }

  /** Merges the likest two voices for as long as they are the same, or there are too many. */
  merge(): boolean {
    const { voices } = this.track;
    const { length } = voices;
    while (voices.length > 1) {
      const pair = likestPair(voices);
      if (pair.likeness < SAME && voices.length <= this.most) break;
      this.track.merge(pair.later, pair.earlier);
      this.onMerge(pair.later, pair.earlier);
    }
    return voices.length < length;
  }

  /** About a second of one voice, and less than half of all it has said, at the widest angle from that voice. */
  #worstIn({ first, end }: Stretch, leastSeconds: number): Stretch | undefined {
    const { cells } = this.track;
    const voices = [...new Set(cells.slice(first, end).map(({ voice }) => voice))];
    if (voices.length === 0) return undefined;
    return withTemporaries(() => {
      const fits = this.track.fits(first, end, voices);
      let worst: (Stretch & { cosine: number }) | undefined;
      for (let from = first; from < end; from += 2) {
        const { voice } = cells[from];
        const column = voices.indexOf(voice);
        let to = from;
        let seconds = 0;
        let fit = 0;
        for (; to < end && cells[to].voice === voice && seconds < 1.5 * SEED_SECONDS; to++) {
          seconds += cells[to].seconds;
          fit += fits[(to - first) * voices.length + column];
        }
        if (seconds < leastSeconds || 2 * seconds > voice.seconds) continue;
        const cosine = fit / this.track.sumInto(this.#spare, from, to).length;
        if (!worst || cosine < worst.cosine) worst = { first: from, end: to, cosine };
      }
      return worst;
    });
  }

  /** Lets a voice grown from `seeds` compete with those heard in `field`, and keeps it if it is like no other. */
  #try(seeds: Stretch[], field: Stretch): void {
    const { track } = this;
    const before = track.cells.slice(field.first, field.end).map(({ voice }) => voice);
    const candidate = this.#spare.clear();
    const rivals = [...new Set(before), candidate];
    for (const { first, end } of seeds) track.assign(first, Array(end - first).fill(candidate));
    for (
      let round = 0;
      round < ROUNDS && candidate.seconds > SEED_SECONDS / 2 && track.decode(field.first, field.end, rivals);
      round++
    );
    if (
      candidate.seconds < SEED_SECONDS ||
      track.voices.some((voice) => likeness(voice, candidate) > SAME - SPAWN_MARGIN)
    ) {
      track.assign(field.first, before);
      return;
    }
    track.voices.push(candidate);
    this.#spare = new Voice();
    this.merge();
  }
}
