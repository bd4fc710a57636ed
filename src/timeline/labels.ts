import type { Utterance } from './join/utterances.js';
import { rttmName } from './rttm.js';
import type { Segment, Span } from './segment.js';

/** What exports and transcripts need of a result. */
export interface ResultLike {
  duration?: number;
  speakers?: readonly { id: string; name?: string; channel?: number; channels?: readonly number[] }[];
  /** Sorted by start. */
  segments: readonly Segment[];
  utterances?: readonly Utterance[];
  /** The stretches whose speakers a person has chosen, sorted and apart. */
  corrected?: readonly Span[];
}

type ListedSpeaker = NonNullable<ResultLike['speakers']>[number];

/** The channels that a speaker is on, or undefined if it may be any. */
export function channelsOf({ channel, channels }: ListedSpeaker): readonly number[] | undefined {
  return channel === undefined ? channels : [channel];
}

/** The names that are known, by speaker id, each on one line. */
export function namesOf({ speakers = [] }: ResultLike): Map<string, string> {
  const names = speakers.map(({ id, name = '' }) => [id, oneLine(name)] as const);
  return new Map(names.filter(([, name]) => name));
}

/**
 * What each speaker is shown as: their name, or else their id. Speakers who share a name, as those on a named channel
 * do, stay apart as "agent (s002)" and "agent (s003)".
 */
export function labelsOf(result: ResultLike): Map<string, string> {
  const names = namesOf(result);
  const ids = [...new Set(result.segments.map(({ speaker }) => speaker))];
  // RTTM is the format that tells the fewest names apart.
  const keyOf = (id: string) => rttmName(names.get(id) ?? id).toLowerCase();
  const uses = new Map<string, number>();
  for (const id of ids) uses.set(keyOf(id), (uses.get(keyOf(id)) ?? 0) + 1);
  return new Map(
    ids.map((id) => {
      const name = names.get(id);
      return [id, name && uses.get(keyOf(id)) !== 1 ? `${name} (${oneLine(id)})` : (name ?? oneLine(id))];
    }),
  );
}

export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}
