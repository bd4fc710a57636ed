import { likeness, likestPair, Voice } from './voice.js';

/**
 * Two speakers more alike than `same` are one person. A newcomer, who has at least `leastSeconds` of clear speech, must be
 * less alike by `margin` times the error to expect of so little, so that an id is seldom announced and then merged.
 */
const UNEXPECTED = { same: 0.73, margin: 0.17, leastSeconds: 1.5 };
/** The same, while there are no more speakers than the caller expects. */
const EXPECTED = { same: 0.82, margin: 0.04, leastSeconds: 0 };
/** An expected speaker who is less alike than this stays one, however little they have said. */
const PLAINLY_ANOTHER = 0.4;

export interface Headcount {
  /** How many people the caller takes there to be. */
  expected: number;
  most: number;
}

/** One person: the sum of the voices that they speak with. */
export class Speaker extends Voice {
  voices: Voice[] = [];

  /** The voice with the most speech. It never leaves, so that a speaker who proves to be two changes the fewest labels. */
  get main(): Voice {
    return this.voices.reduce((a, b) => (b.seconds > a.seconds ? b : a));
  }

  refresh(): void {
    this.clear();
    for (const voice of this.voices) this.add(voice.sum, 0, voice.seconds);
  }
}

/**
 * Groups voices into speakers. A voice that is not yet known to be someone new is labelled as the likest speaker, but
 * its speech is kept apart, so that the question stays open and nobody's model takes in another's speech.
 */
export class Speakers {
  /** In order of creation. */
  readonly all: Speaker[] = [];
  readonly #owners = new Map<Voice, Speaker>();

  /** `voices` is the track's own list. */
  constructor(
    private readonly voices: readonly Voice[],
    private readonly headcount: Headcount,
    private readonly onMerge: (speaker: Speaker, into: Speaker) => void,
  ) {
    this.#move(voices[0], this.#create());
  }

  /** A new voice starts with the likest speaker. */
  of(voice: Voice): Speaker {
    return this.#owners.get(voice) ?? this.#move(voice, this.#likest(voice).speaker);
  }

  /** Two voices have become one. So have their speakers, if that was all that one of them had. */
  unite(voice: Voice, into: Voice): void {
    const owner = this.#owners.get(voice);
    if (!owner) return;
    const other = this.of(into);
    this.#release(voice);
    if (owner.voices.length === 0) this.#merge(owner, other);
  }

  /** Judges some voices again, or all of them and then the speakers too. */
  regroup(only?: Voice): void {
    const { all } = this;
    for (const voice of only ? [only] : this.voices) this.of(voice);
    for (const speaker of only ? [this.of(only)] : all) speaker.refresh();
    const { length } = all;
    for (const voice of only ? [only] : this.voices) this.#judge(voice);
    if (only && all.length === length) return;
    while (all.length > 1) {
      const pair = likestPair(all);
      if (pair.likeness < this.#rule(all.length).same && all.length <= this.headcount.most) break;
      this.#merge(pair.later, pair.earlier);
    }
  }

  /** At the end, too little speech makes no speaker, since it may be a cough or one odd word. */
  dismissSlight(): void {
    const { all } = this;
    for (const speaker of all.toReversed()) {
      if (speaker.seconds >= UNEXPECTED.leastSeconds || all.length === 1) continue;
      const likest = this.#likest(
        speaker,
        all.filter((other) => other !== speaker),
      );
      if (all.length > this.headcount.expected || likest.likeness > PLAINLY_ANOTHER)
        this.#merge(speaker, likest.speaker);
    }
  }

  /** Makes a speaker of the voice that is least like its own, whatever the evidence. False if none can be spared. */
  divide(among: ReadonlySet<Voice>): boolean {
    const [least] = [...among]
      .filter((voice) => this.of(voice).main !== voice)
      .map((voice) => ({ voice, likeness: likeness(voice, this.of(voice).main) }))
      .sort((a, b) => a.likeness - b.likeness);
    if (least) this.#move(least.voice, this.#create());
    return least !== undefined;
  }

  /** Compares a voice with everyone, its own speaker included but without it. */
  #judge(voice: Voice): void {
    const { all } = this;
    const owner = this.of(voice);
    if (owner.main === voice) return;
    owner.add(voice.sum, 0, voice.seconds, -1);
    const likest = this.#likest(voice);
    owner.add(voice.sum, 0, voice.seconds);
    // With no room for another speaker, a newcomer must be less alike than the two who would then be merged.
    const full = all.length >= this.headcount.most;
    const { same, margin, leastSeconds } = this.#rule(all.length + 1);
    // The more someone has said, the more odd stretches they have had the chance to say.
    const chances = Math.log(1 + likest.speaker.seconds / voice.seconds);
    const limit =
      Math.min(same, full ? likestPair(all).likeness : Infinity) - margin * Math.sqrt(chances / voice.seconds);
    if (voice.seconds >= leastSeconds && likest.likeness < limit) this.#move(voice, this.#create());
    else if (likest.speaker !== owner) this.#move(voice, likest.speaker);
  }

  #rule(count: number): typeof EXPECTED {
    return count <= this.headcount.expected ? EXPECTED : UNEXPECTED;
  }

  #likest(voice: Voice, among = this.all): { speaker: Speaker; likeness: number } {
    return among
      .map((speaker) => ({ speaker, likeness: likeness(voice, speaker) }))
      .reduce((a, b) => (b.likeness > a.likeness ? b : a));
  }

  #create(): Speaker {
    const speaker = new Speaker();
    this.all.push(speaker);
    return speaker;
  }

  /** The earlier of the two stays. */
  #merge(a: Speaker, b: Speaker): void {
    const [into, speaker] = this.all.indexOf(a) < this.all.indexOf(b) ? [a, b] : [b, a];
    for (const voice of speaker.voices) this.#move(voice, into);
    this.all.splice(this.all.indexOf(speaker), 1);
    this.onMerge(speaker, into);
  }

  #move(voice: Voice, to: Speaker): Speaker {
    this.#release(voice);
    this.#owners.set(voice, to);
    to.voices.push(voice);
    to.refresh();
    return to;
  }

  #release(voice: Voice): void {
    const owner = this.#owners.get(voice);
    if (!owner) return;
    this.#owners.delete(voice);
    owner.voices = owner.voices.filter((other) => other !== voice);
    owner.refresh();
  }
}
