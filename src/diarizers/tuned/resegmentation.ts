import { bestPath } from '../../acoustic/best-path.js';
import { logistic } from '../../kernels/matrix.js';
import { temporary, withTemporaries } from '../../kernels/runtime.js';
import type { Settings } from '../../models/settings.js';
import type { TunedOptions } from '../../protocol/options.js';
import type { Segmentation } from '../accurate/segmentation.js';
import { Votes } from '../accurate/votes.js';
import type { Assignment } from './assignment.js';
import { weightOf } from './cluster.js';
import type { Speaker, Speakers } from './speakers.js';
import type { Subsegment } from './voice-activity.js';

/** Enough speech before a time to label what follows it as a longer stretch would. */
export const CONTEXT_SECONDS = 3;

export interface Turn {
  start: number;
  end: number;
  speaker: Speaker;
  confidence: number;
}

/** Subsegments from one index up to another. */
type Range = [first: number, end: number];

/** Decodes the speech from a little before `time` on into speakers' turns, with a second one where two people talk at once. */
export function resegment(
  { assignment, speakers }: { assignment: Assignment; speakers: Speakers },
  time: number,
  { overlap, mode }: Pick<TunedOptions, 'overlap' | 'mode'>,
  segmentation?: Segmentation,
): Turn[] {
  const { settings } = assignment;
  const field = assignment.since(time - CONTEXT_SECONDS);
  const parts = assignment.subsegments.slice(field.first);
  const { all } = speakers;
  const spanOf = ([from, to]: Range): number => parts[to - 1].end - parts[from].start;

  return withTemporaries(() => {
    const fits = assignment.fits(field, all);
    const votes = segmentation && all.length > 1 ? new Votes(segmentation, assignment, field, speakers) : undefined;
    const owners = all.length > 1 ? assignment.likeliest(field, all, votes?.scores) : parts.map(() => all[0]);
    const sameOwner = (index: number): boolean => owners[index] === owners[index - 1];
    const fitOf = ([from, to]: Range, speaker: number): number => {
      let fit = 0;
      for (let index = from; index < to; index++) fit += fits[index * all.length + speaker];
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
      const confidence = logistic(
        (settings.confidenceSlope * lead) / Math.sqrt(weightOf(parts.slice(...range)) + 1e-3),
      );
      return { start: parts[range[0]].start, end: parts[range[1] - 1].end, speaker, confidence };
    };
    const secondSpeaker = ([from, to]: Range): Speaker => {
      const voted = votes?.bestBesides(from, to, owners[from]);
      if (voted) return voted;
      let before = from - 1;
      while (before >= 0 && sameOwner(before + 1)) before--;
      let after = to;
      while (after < parts.length && sameOwner(after)) after++;
      const since = before < 0 ? Infinity : parts[from].start - parts[before].end;
      const until = after === parts.length ? Infinity : parts[after].start - parts[to - 1].end;
      if (Math.min(since, until) > settings.neighbourSeconds) return bestBesides([from, to], owners[from]).speaker;
      return owners[since <= until ? before : after];
    };

    const bridged = mode === 'telephone' ? settings.bridgedCallSeconds : settings.bridgedSeconds;
    const sounds = runs([0, parts.length], (index) => parts[index].start - parts[index - 1].end < bridged).filter(
      (sound) =>
        weightOf(parts.slice(...sound)) >=
        Math.min(settings.leastSoundWeight, settings.leastClearShare * spanOf(sound)),
    );
    const turns = sounds.flatMap((sound) => runs(sound, sameOwner)).map((range) => turn(range, owners[range[0]]));
    const unheard = segmentation && speakers.next;
    if (!overlap || (all.length < 2 && !unheard)) return turns;
    const overlaps = sounds
      .flatMap((sound) => overlapsIn(parts, sound, settings))
      .flatMap((run) => runs(run, sameOwner));
    if (all.length > 1) return [...turns, ...overlaps.map((range) => turn(range, secondSpeaker(range)))];
    // Only the segmentation network is trusted to find someone who has never been heard alone.
    if (!unheard || overlaps.reduce((sum, range) => sum + spanOf(range), 0) < settings.unheardSeconds) return turns;
    return [...turns, ...overlaps.map((range) => ({ ...turn(range, all[0]), speaker: unheard, confidence: 0 }))];
  });
}

/** The ranges in which two people talk at once, on the likeliest path through one speaker and two. */
function overlapsIn(parts: Subsegment[], [first, end]: Range, settings: Settings): Range[] {
  const scores = temporary(2 * (end - first));
  for (let index = first; index < end; index++)
    scores[2 * (index - first) + 1] =
      (parts[index].overlap - settings.overlapOnset) * (parts[index].end - parts[index].start);
  const path = bestPath(scores, 2, temporary(end - first).fill(settings.overlapChangeCost), 0);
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
