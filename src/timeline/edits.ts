import { WhospokeError } from '../errors.js';
import { utterancesOf } from './join/utterances.js';
import { channelsOf, type ResultLike } from './labels.js';
import { roundToMilliseconds, type Span } from './segment.js';
import { summarize } from './summary.js';
import { Timeline } from './timeline.js';

/** In `assign`, it stands for a speaker who is not in the result yet. */
export const NEW_SPEAKER = 'new';
/** Players disagree a little about a file's length, so a stretch may end this far past the result's. */
const END_SLACK_SECONDS = 0.5;
/** An edit takes longer for each speaker that there is. */
const MAX_ADDED_SPEAKERS = 100;

export type Edit =
  /** A `name` of null takes the name away. */
  | { op: 'name'; speaker: string; name: string | null }
  | { op: 'merge'; speaker: string; into: string }
  /** Gives a whole stretch to `speaker`, or only what `from` says in it. A `speaker` of null is nobody. */
  | { op: 'assign'; start: number; end: number; speaker: string | null; from?: string };

export type EditableResult = ResultLike & Required<Pick<ResultLike, 'duration' | 'speakers'>>;
type Speaker = EditableResult['speakers'][number];

/**
 * A result with the edits made in order, and its totals and utterances worked out again. The given result is left as it
 * is. An edit that cannot be made throws an error.
 */
export function applyEdits<Result extends EditableResult>(result: Result, edits: readonly Edit[]): Result {
  return applyFurtherEdits(result, [], edits);
}

/** As `applyEdits`, after `earlier` ones that are known to fit. An error counts only the further edits. */
export function applyFurtherEdits<Result extends EditableResult>(
  original: Result,
  earlier: readonly Edit[],
  edits: readonly Edit[],
): Result {
  const all = [...earlier, ...edits];
  const draft = new Draft(original);
  for (const [index, edit] of all.entries()) {
    try {
      draft.apply(edit);
    } catch (error) {
      if (!(error instanceof WhospokeError)) throw error;
      throw new WhospokeError(error.code, `Edit ${index - earlier.length + 1} cannot be made. ${error.message}`);
    }
  }
  const speakers = [...draft.speakers.values()];
  if (all.every(({ op }) => op === 'name')) return { ...original, speakers };
  const corrected = draft.corrected.segments().map(({ start, end }) => ({ start, end }));
  const result = {
    ...original,
    ...summarize(original.duration, speakers, draft.timeline),
    ...(corrected.length > 0 && { corrected }),
  };
  const words = original.utterances?.flatMap(({ words }) => words);
  return words ? { ...result, utterances: utterancesOf(words, result) } : result;
}

/** The speaker who has taken an id's place through the merges among `edits`, which may be that speaker still. */
export function heirOf(id: string, edits: readonly Edit[]): string {
  return edits.reduce((heir, edit) => (edit.op === 'merge' && edit.speaker === heir ? edit.into : heir), id);
}

/** The channel or channels of someone who has the speech of all these speakers. It is empty if they may be on any. */
function placeOf(speakers: Speaker[]): Pick<Speaker, 'channel' | 'channels'> {
  const lists = speakers.map(channelsOf);
  if (lists.length === 0 || lists.includes(undefined)) return {};
  const channels = [...new Set(lists.flatMap((list) => list ?? []))].sort((a, b) => a - b);
  return channels.length === 1 ? { channel: channels[0] } : { channels };
}

/** The labels while they are being edited. */
class Draft {
  readonly speakers: Map<string, Speaker>;
  readonly timeline = new Timeline();
  /** The stretches that were assigned, as one track. */
  readonly corrected = new Timeline();
  readonly #mergedInto = new Map<string, string>();
  readonly #duration: number;
  readonly #mostSpeakers: number;
  #lastNumber: number;

  constructor({ speakers, segments, duration, corrected = [] }: EditableResult) {
    this.speakers = new Map(speakers.map((speaker) => [speaker.id, speaker]));
    this.#duration = duration;
    this.#mostSpeakers = speakers.length + MAX_ADDED_SPEAKERS;
    this.#lastNumber = Math.max(0, ...speakers.map(({ id }) => Number(/^s(\d+)$/.exec(id)?.[1] ?? 0)));
    this.timeline.replace(0, Infinity, segments);
    for (const span of corrected) this.#markCorrected(span);
  }

  apply(edit: Edit): void {
    if (edit.op === 'name') this.#name(this.#find(edit.speaker), edit.name);
    else if (edit.op === 'merge') this.#merge(this.#find(edit.speaker), this.#find(edit.into));
    else if (edit.op === 'assign') this.#assign(this.#stretch(edit), edit.speaker, edit.from);
    else throw new WhospokeError('invalid_edit', 'Its op must be name, merge or assign.');
  }

  #name({ name: _, id, ...rest }: Speaker, name: string | null): void {
    this.speakers.set(id, { id, ...(name && { name }), ...rest });
  }

  #merge(speaker: Speaker, into: Speaker): void {
    if (speaker === into) throw new WhospokeError('invalid_edit', `It merges ${into.id} into ${into.id}.`);
    const { channel: _one, channels: _several, ...unplaced } = into;
    this.#name({ ...unplaced, ...placeOf([speaker, into]) }, into.name ?? speaker.name ?? null);
    this.timeline.rename(speaker.id, into.id);
    this.speakers.delete(speaker.id);
    this.#mergedInto.set(speaker.id, into.id);
  }

  #assign({ start, end }: Span, to: string | null, from?: string): void {
    const giver = from === undefined ? undefined : this.#find(from).id;
    const held = this.timeline.segments(start, end);
    const taken = held.filter(({ speaker }) => !giver || speaker === giver);
    if (giver && taken.length === 0)
      throw new WhospokeError('invalid_edit', `${giver} says nothing between ${start} and ${end} seconds.`);
    const left = held.filter(({ speaker }) => giver && speaker !== giver);
    const spans = giver ? taken : [{ start, end }];
    const givers = taken.map(({ speaker }) => this.#find(speaker));
    const speaker = to === NEW_SPEAKER ? this.#create(givers) : to === null ? undefined : this.#find(to).id;
    const given = speaker ? spans.map((span) => ({ ...span, speaker, confidence: 1 })) : [];
    this.timeline.replace(start, end, [...left, ...given]);
    for (const span of given) this.#markCorrected(span);
  }

  /** The new speaker is on the channels of those whose speech they take. */
  #create(givers: Speaker[]): string {
    if (this.speakers.size >= this.#mostSpeakers)
      throw new WhospokeError(
        'limit_reached',
        `Edits may add at most ${MAX_ADDED_SPEAKERS} speakers. Merge some first.`,
      );
    const id = `s${String(++this.#lastNumber).padStart(3, '0')}`;
    this.speakers.set(id, { id, ...placeOf(givers) });
    return id;
  }

  #markCorrected({ start, end }: Span): void {
    this.corrected.replace(start, end, [{ start, end, speaker: '' }]);
  }

  #stretch(span: Span): Span {
    const [start, end] = [span.start, Math.min(span.end, this.#duration)].map(roundToMilliseconds);
    if (start >= 0 && start < end && span.end <= this.#duration + END_SLACK_SECONDS) return { start, end };
    const rule = `A stretch must end after it starts, and lie within the recording's ${this.#duration} seconds`;
    throw new WhospokeError('invalid_edit', `${rule}, but this one runs from ${span.start} to ${span.end}.`);
  }

  #find(id: string): Speaker {
    const speaker = this.speakers.get(id);
    if (speaker) return speaker;
    const into = this.#mergedInto.get(id);
    const message = into
      ? `Speaker ${id} has been merged into ${into}.`
      : `There is no speaker ${JSON.stringify(id)}. To make one, assign a stretch to "${NEW_SPEAKER}".`;
    throw new WhospokeError('unknown_speaker', message);
  }
}
