import { firstIndex } from './search.js';
import { byStart, type Segment } from './segment.js';

/** Shorter than any segment, and longer than a rounding error. */
const INSTANT_SECONDS = 1e-6;

/** Who spoke when, kept by the protocol's one rule. An update costs what it touches, however long the past is. */
export class Timeline {
  /** Each speaker's segments, sorted, none touching the next. */
  readonly #tracks = new Map<string, Segment[]>();

  /** Replaces whatever lies between `from` and `to`, clipping at both ends and joining segments that touch. */
  replace(from: number, to: number, segments: readonly Segment[]): void {
    if (to <= from) return;
    for (const { speaker } of segments) if (!this.#tracks.has(speaker)) this.#tracks.set(speaker, []);
    for (const [speaker, track] of this.#tracks) {
      const [first, last] = touching(track, from, to);
      const added = segments.filter((segment) => segment.speaker === speaker);
      if (first === last && added.length === 0) continue;
      const old = track.slice(first, last);
      const pieces = [...clip(old, 0, from), ...clip(added, from, to).sort(byStart), ...clip(old, to, Infinity)];
      const later = track.splice(first).slice(old.length);
      for (const piece of pieces.concat(later)) append(track, piece);
      if (track.length === 0) this.#tracks.delete(speaker);
    }
  }

  /** Gives all of a speaker's segments to another, and returns the segments that were moved. */
  rename(speaker: string, into: string): Segment[] {
    const moved = (this.#tracks.get(speaker) ?? []).map((segment) => ({ ...segment, speaker: into }));
    const track: Segment[] = [];
    for (const segment of [...(this.#tracks.get(into) ?? []), ...moved].sort(byStart)) append(track, { ...segment });
    this.#tracks.delete(speaker);
    if (track.length > 0) this.#tracks.set(into, track);
    return moved;
  }

  /** The segments between two times, clipped to them and sorted by start. */
  segments(from = 0, to = Infinity): Segment[] {
    return [...this.#tracks.values()]
      .flatMap((track) => clip(track.slice(...touching(track, from, to)), from, to))
      .sort(byStart);
  }

  /**
   * Who speaks most between two times, for labelling a recogniser's word. A word that falls in a pause goes to the
   * nearest speaker within `reachSeconds`.
   */
  speakerAt(start: number, end = start, reachSeconds = 1): string | undefined {
    const claims = new Map<string, number>();
    // An instant gets a length, so that at a change it belongs to the speaker who starts there.
    const until = Math.max(end, start + INSTANT_SECONDS);
    for (const segment of this.segments(
      start - reachSeconds - INSTANT_SECONDS,
      until + reachSeconds + INSTANT_SECONDS,
    )) {
      // Negative when they do not meet: minus the distance between them.
      const shared = Math.min(until, segment.end) - Math.max(start, segment.start);
      const held = claims.get(segment.speaker) ?? -Infinity;
      claims.set(segment.speaker, held > 0 && shared > 0 ? held + shared : Math.max(held, shared));
    }
    return [...claims].sort((a, b) => b[1] - a[1])[0]?.[0];
  }
}

/** The index range of a track's segments that overlap or touch `from`..`to`. */
function touching(track: readonly Segment[], from: number, to: number): [number, number] {
  const first = firstIndex(track, ({ end }) => end >= from);
  let last = first;
  while (last < track.length && track[last].start <= to) last++;
  return [first, last];
}

function clip(segments: readonly Segment[], from: number, to: number): Segment[] {
  return segments
    .map((segment) => ({ ...segment, start: Math.max(segment.start, from), end: Math.min(segment.end, to) }))
    .filter((segment) => segment.end > segment.start);
}

function append(track: Segment[], next: Segment): void {
  const last = track.at(-1);
  if (!last || last.end < next.start) {
    track.push(next);
    return;
  }
  if (last.confidence !== undefined && next.confidence !== undefined) {
    const share = (next.end - next.start) / (last.end - last.start + next.end - next.start);
    last.confidence += share * (next.confidence - last.confidence);
  }
  last.end = Math.max(last.end, next.end);
}
