import { temporary } from '../../kernels/runtime.js';
import type { Assigned, Assignment, Stretch } from '../tuned/assignment.js';
import type { Speaker, Speakers } from '../tuned/speakers.js';
import { LOCAL_SPEAKERS, type Segmentation } from './segmentation.js';

/**
 * How surely the segmentation hears each speaker in each subsegment of a stretch. A local speaker stands for whoever owns
 * the speech that it covers in its window. Valid among the temporaries that it was made in.
 */
export class Votes {
  readonly #parts: Assigned[];
  /** From 0 to 1, in a row for each subsegment. */
  readonly #votes: Float32Array;

  constructor(
    segmentation: Segmentation,
    private readonly assignment: Assignment,
    field: Stretch,
    private readonly speakers: Speakers,
  ) {
    const parts = assignment.subsegments.slice(field.first, field.end);
    const width = speakers.all.length;
    const votes = temporary(parts.length * width);
    [this.#parts, this.#votes] = [parts, votes];
    if (parts.length === 0) return;
    const owners = parts.map(({ cluster }) => speakers.all.indexOf(speakers.of(cluster)));
    const [trusts, talking, shares] = [parts.length, parts.length, width].map(temporary);
    let first = 0;
    for (const window of segmentation.during({ start: parts[0].start, end: parts[parts.length - 1].end })) {
      while (parts[first].end <= window.start) first++;
      let end = first;
      for (; end < parts.length && parts[end].start < window.end; end++)
        trusts[end] += window.trustAt(parts[end].start);
      for (let local = 0; local < LOCAL_SPEAKERS; local++) {
        let total = 1e-2;
        shares.fill(0);
        for (let index = first; index < end; index++) {
          talking[index] = window.meanOver(parts[index], local);
          shares[owners[index]] += talking[index] * parts[index].weight;
          total += talking[index] * parts[index].weight;
        }
        for (let index = first; index < end; index++) {
          const vote = (talking[index] * window.trustAt(parts[index].start)) / total;
          for (let column = 0; column < width; column++) votes[index * width + column] += vote * shares[column];
        }
      }
    }
    for (let at = 0; at < votes.length; at++) votes[at] /= trusts[Math.floor(at / width)] || 1;
  }

  /** What the votes add to each speaker's score in decoding. */
  get scores(): Float32Array {
    const { length } = this.speakers.all;
    return this.#votes.map((vote, at) => {
      const { start, end } = this.#parts[Math.floor(at / length)];
      return this.assignment.settings.voteSay * (end - start) * vote;
    });
  }

  /** Whoever else has most votes in the subsegments from `from` up to `to`, if they have enough. */
  bestBesides(from: number, to: number, owner: Speaker): Speaker | undefined {
    const { all } = this.speakers;
    const means = all.map((speaker, column) => {
      let total = 0;
      for (let index = from; index < to; index++) total += this.#votes[index * all.length + column];
      return speaker === owner ? 0 : total / (to - from);
    });
    const most = Math.max(...means);
    return most > this.assignment.settings.leastVote ? all[means.indexOf(most)] : undefined;
  }
}
