import { withTemporaries, zeros } from '../../kernels/runtime.js';
import { type Cell, logistic } from './cells.js';
import { bestPath } from './decoder.js';
import type { Speaker, Speakers } from './speakers.js';
import type { Track } from './track.js';

/** One person's shorter pauses are part of their segment. */
const BRIDGED_SECONDS = 0.6;
/** A sound with less clear speech than this is no segment, unless it is clear for this share of its length. */
const MIN_CLEAR_SECONDS = 0.6;
const MIN_CLEAR_SHARE = 0.35;
/** Log odds from which two speakers are reported, and what it costs to start or stop, in log odds times seconds. */
const OVERLAP_ON = -0.5;
const OVERLAP_CHANGE_COST = 0.5;
/** The second voice of an overlap is whoever else speaks nearest to it within this time, or else the next best fit. */
const NEIGHBOUR_SECONDS = 1.5;
/** Log odds of a label for each unit by which its speaker leads the next, over a second. */
const CONFIDENCE_SLOPE = 5;

export interface Turn {
  start: number;
  end: number;
  speaker: Speaker;
  confidence: number;
}

/** Cells from one index up to another. */
type Range = [first: number, end: number];

/** Joins the cells from `first` on into turns, with a second one where two people talk at once. */
export function turnsOf(track: Track, speakers: Speakers, first: number, overlap: boolean): Turn[] {
  const cells = track.cells.slice(first);
  const owners = cells.map(({ voice }) => speakers.of(voice));
  const { all } = speakers;
  const spanOf = ([from, to]: Range): number => cells[to - 1].end - cells[from].start;
  const sameOwner = (index: number): boolean => owners[index] === owners[index - 1];
  const clearSeconds = ([from, to]: Range): number =>
    cells.slice(from, to).reduce((sum, { seconds }) => sum + seconds, 0);

  return withTemporaries(() => {
    const cellFits = track.fits(first, track.cells.length, all);
    const fitOf = ([from, to]: Range, speaker: number): number => {
      let fit = 0;
      for (let index = from; index < to; index++) fit += cellFits[index * all.length + speaker];
      return fit;
    };
    const bestBesides = (range: Range, speaker: Speaker): { speaker: Speaker; fit: number } => {
      const best = { speaker, fit: -Infinity };
      for (let other = 0; other < all.length; other++) {
        const fit = fitOf(range, other);
        if (all[other] === speaker || fit <= best.fit) continue;
        best.speaker = all[other];
        best.fit = fit;
      }
      return best;
    };
    const turn = (range: Range, speaker: Speaker): Turn => {
      const lead = fitOf(range, all.indexOf(speaker)) - Math.max(0, bestBesides(range, speaker).fit);
      const confidence = logistic((CONFIDENCE_SLOPE * lead) / Math.sqrt(clearSeconds(range) + 1e-3));
      return { start: cells[range[0]].start, end: cells[range[1] - 1].end, speaker, confidence };
    };
    const secondSpeaker = ([from, to]: Range): Speaker => {
      let before = from - 1;
      while (before >= 0 && sameOwner(before + 1)) before--;
      let after = to;
      while (after < cells.length && sameOwner(after)) after++;
      const since = before < 0 ? Infinity : cells[from].start - cells[before].end;
      const until = after === cells.length ? Infinity : cells[after].start - cells[to - 1].end;
      if (Math.min(since, until) > NEIGHBOUR_SECONDS) return bestBesides([from, to], owners[from]).speaker;
      return owners[since <= until ? before : after];
    };

    const turns: Turn[] = [];
    for (const sound of runs(
      [0, cells.length],
      (index) => cells[index].start - cells[index - 1].end < BRIDGED_SECONDS,
    )) {
      if (clearSeconds(sound) < Math.min(MIN_CLEAR_SECONDS, MIN_CLEAR_SHARE * spanOf(sound))) continue;
      for (const range of runs(sound, sameOwner)) turns.push(turn(range, owners[range[0]]));
      if (!overlap || all.length < 2) continue;
      for (const run of overlapsIn(cells, sound)) {
        for (const range of runs(run, sameOwner)) turns.push(turn(range, secondSpeaker(range)));
      }
    }
    return turns;
  });
}

/** The ranges in which two people talk at once, on the likeliest path through one voice and two. */
function overlapsIn(cells: Cell[], [first, end]: Range): Range[] {
  const scores = zeros(2 * (end - first));
  for (let index = first; index < end; index++)
    scores[2 * (index - first) + 1] = (cells[index].overlap - OVERLAP_ON) * (cells[index].end - cells[index].start);
  const path = bestPath(scores, 2, zeros(end - first).fill(OVERLAP_CHANGE_COST), 0);
  return runs([first, end], (index) => path[index - first] === path[index - first - 1]).filter(
    ([from]) => path[from - first] === 1,
  );
}

/** Cuts a range wherever an index does not continue from the one before. */
function runs([first, end]: Range, continues: (index: number) => boolean): Range[] {
  const ranges: Range[] = [];
  for (let index = first; index < end; index++) {
    if (index > first && continues(index)) ranges[ranges.length - 1][1]++;
    else ranges.push([index, index + 1]);
  }
  return ranges;
}
