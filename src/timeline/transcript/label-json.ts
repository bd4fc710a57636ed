import { groupTurns } from '../join/utterances.js';
import { indicesByChannel } from '../join/words.js';
import { type Line, linesOfTurns, tidyLines } from '../lines.js';
import { firstIndex } from '../search.js';
import type { Passage } from './passages.js';
import type { Item, JsonTranscript } from './read-json.js';

/** The speakers of the passages' words, in their order. */
type Speakers = readonly (string | undefined)[];

/** Calls `label` with each word and segment of a transcript and its speaker. */
export function labelItems(
  { words: listed, repeats }: JsonTranscript,
  passages: Passage[],
  speakers: Speakers,
  label: (item: Item, speaker: string | undefined) => void,
): void {
  for (const [{ segment, words }, own] of withSpeakers(passages, speakers)) {
    for (const [index, word] of words.entries()) label(word, own[index]);
    if (segment) label(segment, mainSpeaker(words, own));
  }
  // WhisperX lists every word a second time, and the two must agree.
  const isListedTwice = passages.some(({ segment }) => segment?.words.length);
  const again = isListedTwice ? listed : repeats.flatMap((item) => [item, ...item.words]);
  if (again.length === 0) return;
  const all = passages.flatMap(({ words }) => words);
  const speakerOf = isListedTwice && all.length === again.length ? undefined : lookUp(all, speakers);
  for (const [index, item] of again.entries()) label(item, speakerOf ? speakerOf(item) : speakers[index]);
}

/** The transcript's segments, cut wherever their words change speaker. Without segments, its turns cut into lines. */
export function linesOf(passages: Passage[], speakers: Speakers): Line[] {
  return [...withSpeakers(passages, speakers)].flatMap(([{ segment, words, isEdited }, own]) => {
    if (!segment) return linesOfTurns(groupTurns(words, own));
    const { start, end } = segment;
    if (isEdited) return tidyLines([{ start, end, text: segment.word, speaker: mainSpeaker(words, own) }]);
    const lines: Line[] = [];
    for (const [index, word] of words.entries()) {
      const line = lines.at(-1);
      if (line && line.speaker === own[index]) {
        line.text += word.word;
        line.end = Math.max(line.end, word.end);
      } else lines.push({ start: word.start, end: word.end, text: word.word, speaker: own[index] });
    }
    return tidyLines(lines.length === 1 ? [{ ...lines[0], start, end }] : lines);
  });
}

function* withSpeakers(passages: Passage[], speakers: Speakers): Generator<[Passage, Speakers]> {
  let from = 0;
  for (const passage of passages) {
    yield [passage, speakers.slice(from, from + passage.words.length)];
    from += passage.words.length;
  }
}

/** Whose words last longest. */
function mainSpeaker(words: readonly Item[], speakers: Speakers): string | undefined {
  const seconds = new Map<string | undefined, number>();
  for (const [index, { start, end }] of words.entries()) {
    seconds.set(speakers[index], (seconds.get(speakers[index]) ?? 0) + end - start);
  }
  return [...seconds].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** An item that spans more words than this goes by the first of them, so that long items cannot make labelling slow. */
const MAX_WORDS_WEIGHED = 200;

/** Finds the speaker of an item that repeats words: that of the words that start in it, or else of the word before. */
function lookUp(words: Item[], speakers: Speakers): (item: Item) => string | undefined {
  const channels = indicesByChannel(words);
  channels.set(undefined, [...words.keys()]);
  for (const indices of channels.values()) indices.sort((a, b) => words[a].start - words[b].start);
  return ({ start, end, channel }) => {
    const indices = channels.get(channel) ?? [];
    const countBefore = (time: number) => firstIndex(indices, (index) => words[index].start >= time);
    const first = countBefore(start);
    const until = Math.min(countBefore(end), first + MAX_WORDS_WEIGHED);
    const isOwnStart = words[indices[first]]?.start === start;
    const at = isOwnStart ? first : Math.max(0, first - 1);
    const inside = until > first ? indices.slice(first, until) : indices.slice(at, at + 1);
    return mainSpeaker(
      inside.map((index) => words[index]),
      inside.map((index) => speakers[index]),
    );
  };
}
