import { WhospokeError } from '../../errors.js';
import { roundToMilliseconds, type Segment } from '../../timeline/segment.js';
import { Timeline } from '../../timeline/timeline.js';
import type { Guess, Label, MethodEvent, Traits } from '../method.js';
import type { Turn } from './resegmentation.js';
import type { Merge, Speaker } from './speakers.js';
import type { Reading } from './traits.js';

/** Remembers what has been said of a stream, and says only what is new or has changed. */
export class Reporter {
  sentTo = 0;
  settledTo = 0;
  readonly #events: MethodEvent[] = [];
  /** The announced speakers' numbers, and the traits announced with them. */
  readonly #announced = new Map<Speaker, { number: number; traits: Traits }>();
  /** The numbers that have labels before `settledTo`. */
  readonly #settled = new Set<string>();
  #numbers = 0;
  /** Numbers whose speaker proved to be another, and which a newcomer may take. The lowest is first. */
  readonly #vacant: { number: number; into: Speaker; since: number }[] = [];
  /** What was sent from `settledTo` on, with numbers for speakers. */
  readonly #sent = new Timeline();
  /** The names that were given to speakers who proved to be another, and who has each of them now. */
  readonly #heirs = new Map<string, Speaker>();

  constructor(
    private readonly revise: boolean,
    private readonly mostSpeakers: number,
    private readonly read: (speaker: Speaker) => Reading,
  ) {}

  get announcedSpeakers(): Speaker[] {
    return [...this.#announced.keys()];
  }

  /** Those who have labels before `settledTo`. */
  get settledSpeakers(): Speaker[] {
    return [...this.#announced].flatMap(([speaker, { number }]) => (this.#settled.has(String(number)) ? speaker : []));
  }

  /** The events since the last call. */
  takeEvents(): MethodEvent[] {
    return this.#events.splice(0);
  }

  /** Sends the time from `sentTo` up to `to`, which may be final. */
  extend(turns: Turn[], to: number, isFinal = !this.revise): void {
    const from = this.sentTo;
    if (to <= from) return;
    this.sentTo = to;
    if (isFinal) this.settledTo = to;
    this.#send(from, to, turns);
  }

  /** Corrects what was sent since `settledTo`, in one range from the first difference to the last. */
  correct(turns: Turn[]): void {
    this.describe();
    if (!this.revise) return;
    const fresh = new Timeline();
    fresh.replace(
      this.settledTo,
      this.sentTo,
      turns.map((turn) => segmentOf(turn, this.#announced.get(turn.speaker)?.number ?? -1)),
    );
    const [now, was] = [fresh, this.#sent].map((timeline) => timeline.segments(this.settledTo, this.sentTo));
    const changed = [...missingFrom(now, was), ...missingFrom(was, now)];
    if (changed.length === 0) return;
    this.#send(Math.min(...changed.map(({ start }) => start)), Math.max(...changed.map(({ end }) => end)), turns);
  }

  /** Announces again each speaker whose traits have changed. */
  describe(): void {
    for (const [name, heir] of this.#heirs) {
      // If someone else is known by that name, the merge was a mistake.
      if (this.announcedSpeakers.some((other) => other !== heir && this.read(other).name === name))
        this.#heirs.delete(name);
    }
    for (const [speaker, announced] of this.#announced) {
      const traits = this.#traitsOf(speaker);
      if (traits.gender === announced.traits.gender && traits.name === announced.traits.name) continue;
      announced.traits = traits;
      this.#events.push({ type: 'speaker', speaker: announced.number, traits });
    }
  }

  #traitsOf(speaker: Speaker): Traits {
    const { isNameGiven: _, ...traits } = this.read(speaker);
    const name = traits.name ?? [...this.#heirs].find(([, heir]) => heir === speaker)?.[0];
    return { ...(name && { name }), ...traits };
  }

  /** Nothing before `time` will be corrected. The next range says so. */
  settle(time: number): void {
    this.settledTo = Math.max(this.settledTo, time);
    for (const { speaker } of this.#sent.segments(0, this.settledTo)) this.#settled.add(speaker);
    this.#sent.replace(0, this.settledTo, []);
    this.giveUpVacant(this.settledTo);
  }

  /** Announces the merges that were held back before `time`, since nobody has come to take their numbers. */
  giveUpVacant(time: number): void {
    for (const vacant of this.revise ? this.#vacant.filter(({ since }) => since < time) : []) {
      this.#vacant.splice(this.#vacant.indexOf(vacant), 1);
      const kept = this.#announced.get(vacant.into);
      if (kept) this.#announceMerge(vacant.number, kept.number);
    }
  }

  merge(merges: Merge[]): void {
    for (const merge of merges) {
      this.#passNames(merge);
      this.#merge(merge);
    }
    if (merges.length > 0) this.describe();
  }

  #passNames({ speaker, into }: Merge): void {
    const { name, isNameGiven } = this.read(speaker);
    if (name && isNameGiven) this.#heirs.set(name, speaker);
    for (const [inherited, heir] of this.#heirs) if (heir === speaker) this.#heirs.set(inherited, into);
  }

  /**
   * While all of a number's labels can still be corrected, its merge is held back and it waits for the next newcomer,
   * who is most often the same person again. Ids therefore do not climb as the clustering changes its mind.
   */
  #merge({ speaker, into }: Merge): void {
    for (const vacant of this.#vacant) if (vacant.into === speaker) vacant.into = into;
    const both = [speaker, into].flatMap((each) => this.#announced.get(each) ?? []);
    const [kept, gone] = both.sort((a, b) => a.number - b.number);
    this.#announced.delete(speaker);
    if (kept) this.#announced.set(into, kept);
    if (!gone) return;
    if (this.#settled.has(String(gone.number))) {
      this.#announceMerge(gone.number, kept.number);
    } else {
      this.#vacant.push({ number: gone.number, into, since: this.sentTo });
      this.#vacant.sort((a, b) => a.number - b.number);
    }
  }

  #announceMerge(gone: number, kept: number): void {
    this.#sent.rename(String(gone), String(kept));
    if (this.#settled.has(String(gone))) this.#settled.add(String(kept));
    this.#events.push({ type: 'merge', speaker: gone, into: kept });
  }

  /** Whoever has the number, or has proved to be the one who had it. */
  ownerOf(number: number): Speaker | undefined {
    for (const [speaker, announced] of this.#announced) if (announced.number === number) return speaker;
    return this.#vacant.find((each) => each.number === number)?.into;
  }

  speakerNumbered(number: number): Speaker {
    const speaker = this.ownerOf(number);
    if (speaker) return speaker;
    throw new WhospokeError('unknown_speaker', 'That speaker has been merged into another.');
  }

  /** The labels after `sentTo`, of the speakers who have been announced. */
  unsent(turns: Turn[]): Label[] {
    return this.#labelsOf(
      turns.filter(({ speaker }) => this.#announced.has(speaker)),
      this.sentTo,
      Infinity,
    );
  }

  /** The labels after `sentTo`. Newcomers have the vacant numbers that they would get, though these stay vacant. */
  guess(turns: Turn[]): Guess['labels'] {
    const unsent = turns.filter(({ end }) => roundToMilliseconds(end) > this.sentTo);
    const newcomers = [...new Set(unsent.map(({ speaker }) => speaker))].filter((each) => !this.#announced.has(each));
    return unsent.flatMap<Guess['labels'][number]>((turn) => {
      const place = newcomers.indexOf(turn.speaker);
      if (place < 0) return this.unsent([turn]);
      return { ...turn, speaker: this.#vacant[place - this.#freshNumbers]?.number ?? turn.speaker };
    });
  }

  /**
   * How many newcomers get a new number before one gets a vacant number. Where labels are final, a number is passed on
   * only to keep the result within the most speakers.
   */
  get #freshNumbers(): number {
    return this.revise ? 0 : Math.max(0, this.mostSpeakers - this.#numbers);
  }

  #send(from: number, to: number, turns: Turn[]): void {
    const labels = this.#labelsOf(turns, from, to);
    if (this.revise)
      this.#sent.replace(
        from,
        to,
        labels.map((label) => segmentOf(label, label.speaker)),
      );
    this.#events.push({ type: 'labels', from, to, settledTo: this.settledTo, labels });
  }

  #labelsOf(turns: Turn[], from: number, to: number): Label[] {
    const labels: Label[] = [];
    for (const turn of turns) {
      const start = roundToMilliseconds(Math.max(from, turn.start));
      const end = roundToMilliseconds(Math.min(to, turn.end));
      if (end > start) labels.push({ start, end, speaker: this.#numberOf(turn.speaker), confidence: turn.confidence });
    }
    return labels;
  }

  #numberOf(speaker: Speaker): number {
    const known = this.#announced.get(speaker);
    if (known) return known.number;
    const number = (this.#freshNumbers > 0 ? undefined : this.#vacant.shift()?.number) ?? this.#numbers++;
    const traits = this.#traitsOf(speaker);
    this.#announced.set(speaker, { number, traits });
    this.#events.push({ type: 'speaker', speaker: number, traits });
    if (traits.name && this.#heirs.has(traits.name)) this.describe();
    return number;
  }
}

function segmentOf({ start, end }: Pick<Turn, 'start' | 'end'>, number: number): Segment {
  return { start: roundToMilliseconds(start), end: roundToMilliseconds(end), speaker: String(number) };
}

/** The stretches of `segments` in which `others` do not have the same speaker. */
function missingFrom(segments: Segment[], others: Segment[]): Segment[] {
  return segments.flatMap(({ start, end, speaker }) => {
    for (const other of others) {
      if (other.speaker !== speaker) continue;
      if (other.start <= start && other.end > start) start = other.end;
      if (other.end >= end && other.start < end) end = other.start;
    }
    return end > start ? [{ start, end, speaker }] : [];
  });
}
