import { channelsOf, type ResultLike } from '../labels.js';
import { firstIndex } from '../search.js';
import type { Segment } from '../segment.js';
import { Timeline } from '../timeline.js';
import {
  continuesWord,
  endsClause,
  endsSentence,
  indicesByChannel,
  isClosingMark,
  isPhrase,
  spaced,
  type TimedWord,
} from './words.js';

/** Costs are in nats: a word that is 2.7 times as likely to be one speaker's as another's costs 1 less. */
export const joinSettings = {
  /** The cost of a change of speaker in the middle of a clause, after a comma, and after a sentence. */
  changeInClause: 6,
  changeAfterClause: 3,
  changeAfterSentence: 0.2,
  /** The same where the recogniser writes no punctuation. */
  changeUnpunctuated: 1.5,
  /** A pause of this many seconds halves the cost of a change. */
  halvingPause: 0.5,
  /** The seconds by which a word's times are commonly off. */
  slack: 0.1,
  /** The support for someone who is heard right beside a word, where speaking throughout it gives 1. */
  nearSupport: 0.1,
  /** This many seconds between a word and their speech halve that support. */
  halvingDistance: 3,
  /** How sure it is that a stretched word was said at its likelier end, and not just anywhere in its time. */
  anchoring: 0.4,
};
export type JoinSettings = typeof joinSettings;

/** A word belongs to nobody only if nobody is heard within this many seconds of it. */
export const REACH_SECONDS = 15;
/** Segments are looked up for this many seconds of words at a time. */
const BATCH_SECONDS = 10;
/** A phrase weighs as one word for each run of this many characters. */
const WORD_CHARACTERS = 6;
/** This many words in a row with no end of a sentence show that the recogniser is not writing punctuation. */
const LONGEST_SENTENCE_WORDS = 60;
/** The cost of a change inside a word, which is paid only if the speaker is out of reach. */
const CHANGE_IN_WORD = 1000;

/** The speakers of the words so far, as a list of runs from the last to the first. */
interface Run {
  speaker: string | undefined;
  from: number;
  before?: Run;
}

/**
 * The speaker of each word. Viterbi decoding finds the sequence that best fits who is heard around each word, while it
 * changes speaker as cheaply as it can: at pauses and at the ends of sentences. Each channel's words must be in the
 * order in which they were spoken.
 */
export function attributeWords(
  words: readonly TimedWord[],
  result: ResultLike,
  settings = joinSettings,
): (string | undefined)[] {
  const speakers = new Array<string | undefined>(words.length);
  const chosenFor = chooser(result);
  for (const [channel, indices] of indicesByChannel(words)) {
    const own = indices.map((index) => words[index]);
    let until = own.length;
    const timeline = timelineOf(result, channel);
    const chosen = own.map((word) => chosenFor(word, timeline));
    for (let run = decode(own, chosen, timeline, settings); run; run = run.before) {
      while (until > run.from) speakers[indices[--until]] = run.speaker;
    }
  }
  return speakers;
}

/**
 * The speech that may have been heard on a channel. A segment does not say which of its speaker's channels it is from, so
 * someone who is on several counts only while nobody who is on this one alone speaks.
 */
function timelineOf({ segments, speakers = [] }: ResultLike, channel: number | undefined): Timeline {
  if (channel === undefined) return holding(segments);
  const places = new Map(speakers.map((speaker) => [speaker.id, channelsOf(speaker)]));
  const countOf = ({ speaker }: Segment) => places.get(speaker)?.length ?? 0;
  const heard = segments.filter(({ speaker }) => places.get(speaker)?.includes(channel) ?? true);
  const doubtful = holding(heard.filter((segment) => countOf(segment) > 1));
  const kept = [heard.filter((segment) => countOf(segment) <= 1)];
  let freeFrom = 0;
  for (const { start, end } of heard.filter((segment) => countOf(segment) === 1)) {
    if (start > freeFrom) kept.push(doubtful.segments(freeFrom, start));
    freeFrom = Math.max(freeFrom, end);
  }
  return holding(kept.flat().concat(doubtful.segments(freeFrom)));
}

function holding(segments: readonly Segment[]): Timeline {
  const timeline = new Timeline();
  timeline.replace(0, Infinity, segments);
  return timeline;
}

/**
 * Gives a function that lists the speakers whom a person has chosen for a word's time, or none if that time was not
 * corrected. Those on the word's own channel come before all others.
 */
function chooser(result: ResultLike): (word: TimedWord, ofChannel: Timeline) => string[] {
  const { corrected = [] } = result;
  if (corrected.length === 0) return () => [];
  const everyone = timelineOf(result, undefined);
  return ({ start, end }, ofChannel) => {
    const middle = (start + end) / 2;
    const stretch = corrected.at(firstIndex(corrected, (span) => span.end > middle));
    if (!stretch || stretch.start > middle) return [];
    const [own, all] = [ofChannel, everyone].map((timeline) => timeline.segments(middle, middle + 0.001));
    return (own.length > 0 ? own : all).map(({ speaker }) => speaker);
  };
}

function decode(
  words: readonly TimedWord[],
  chosen: string[][],
  timeline: Timeline,
  settings: JoinSettings,
): Run | undefined {
  const changes = changeCosts(words, chosen, settings);
  let paths = new Map<string | undefined, { cost: number; run?: Run }>();
  let best: { cost: number; run?: Run } = { cost: 0 };
  let near = { from: 0, to: -1, segments: [] as Segment[] };
  for (const [index, word] of words.entries()) {
    if (word.start < near.from || word.end > near.to || word.start > near.from + BATCH_SECONDS) {
      const [from, to] = [word.start, word.end + BATCH_SECONDS];
      near = { from, to, segments: timeline.segments(from - REACH_SECONDS, to + REACH_SECONDS) };
    }
    const [before, changed] = [best.run, best.cost + changes[index]];
    const earlier = paths;
    paths = new Map();
    best = { cost: Infinity };
    const costs = wordCosts(word, words[index - 1], near.segments, settings);
    const allowed = chosen[index].map((speaker) => [speaker, costs.get(speaker) ?? 0] as const);
    for (const [speaker, cost] of allowed.length > 0 ? allowed : costs) {
      const kept = earlier.get(speaker);
      const path = kept && kept.cost <= changed ? kept : { cost: changed, run: { speaker, from: index, before } };
      path.cost += cost;
      paths.set(speaker, path);
      if (path.cost < best.cost) best = path;
    }
  }
  return best.run;
}

/** About the longest that it takes to say a word. A word that lasts longer was stretched over a pause. */
function spokenSeconds({ word, start, end }: TimedWord): number {
  return isPhrase(word) ? end - start : Math.min(end - start, 0.2 + 0.06 * word.length);
}

/** What it costs to give a word to each of the speakers within its reach. */
function wordCosts(
  word: TimedWord,
  previous: TimedWord | undefined,
  segments: readonly Segment[],
  { slack, nearSupport, halvingDistance, anchoring }: JoinSettings,
): Map<string | undefined, number> {
  const [start, end] = [word.start - slack, word.end + slack];
  const length = spokenSeconds(word) + 2 * slack;
  // Whisper stretches a sentence's last word over the pause after it, and its first over the pause before it.
  const opensSentence = (!previous || endsSentence(previous.word)) && !endsClause(word.word);
  const anchor = opensSentence ? end - length : start;
  const heard = new Map<string, { distance: number; anywhere: number; atAnchor: number }>();
  for (const segment of segments) {
    const shared = sharedSeconds(segment, start, end);
    if (shared < -REACH_SECONDS) continue;
    const { speaker, confidence = 1 } = segment;
    const own = heard.get(speaker) ?? { distance: Infinity, anywhere: 0, atAnchor: 0 };
    heard.set(speaker, own);
    own.distance = Math.min(own.distance, Math.max(0, -shared));
    if (shared <= 0) continue;
    own.anywhere = Math.max(own.anywhere, Math.min(confidence, own.anywhere + (confidence * shared) / length));
    own.atAnchor += (confidence * Math.max(0, sharedSeconds(segment, anchor, anchor + length))) / length;
  }
  const weight = isPhrase(word.word) ? word.word.length / WORD_CHARACTERS : Number(!isClosingMark(word.word));
  const costs = new Map<string | undefined, number>();
  for (const [speaker, { distance, anywhere, atAnchor }] of heard) {
    const support = nearSupport / (1 + distance / halvingDistance) + anchoring * atAnchor + (1 - anchoring) * anywhere;
    costs.set(speaker, -weight * Math.log(support));
  }
  return costs.size > 0 ? costs : costs.set(undefined, 0);
}

/** Negative when they do not meet: minus the distance between them. */
function sharedSeconds(segment: Segment, start: number, end: number): number {
  return Math.min(end, segment.end) - Math.max(start, segment.start);
}

/** What it costs to change speaker before each word. The edge of a correction is as good a place as a full stop. */
function changeCosts(words: readonly TimedWord[], chosen: string[][], settings: JoinSettings): Float64Array {
  const costs = new Float64Array(words.length);
  const texts = spaced(words);
  for (let first = 0, last = 0; first < words.length; first = ++last) {
    while (last < words.length - 1 && !endsSentence(texts[last])) last++;
    const isPunctuated = last - first < LONGEST_SENTENCE_WORDS && (first > 0 || endsSentence(texts[last]));
    for (let index = Math.max(1, first); index <= last; index++) {
      const [before, text] = [texts[index - 1], texts[index]];
      let cost = isPunctuated ? settings.changeInClause : settings.changeUnpunctuated;
      const isEdge = String(chosen[index]) !== String(chosen[index - 1]);
      if (index === first || isEdge || isPhrase(before) || isPhrase(text)) cost = settings.changeAfterSentence;
      else if (endsClause(before)) cost = settings.changeAfterClause;
      const pause = words[index].start - words[index - 1].start - spokenSeconds(words[index - 1]);
      costs[index] = continuesWord(before, text)
        ? CHANGE_IN_WORD
        : cost / (1 + Math.max(0, pause) / settings.halvingPause);
    }
  }
  return costs;
}
