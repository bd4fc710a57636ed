import { oneLine, type ResultLike } from '../labels.js';
import type { Span } from '../segment.js';
import { LONGEST_PAUSE_IN_TURN_SECONDS } from '../talk-time.js';
import { attributeWords } from './attribute.js';
import { endsSentence, indicesByChannel, spaced, type TimedWord } from './words.js';

/** One person's turn. */
export interface Utterance<Word extends TimedWord = TimedWord> extends Span {
  /** An id, or null if nobody was heard anywhere near. */
  speaker: string | null;
  text: string;
  words: Word[];
}

/** Words that start this far apart leave room for another channel's turn between them. */
const ROOM_SECONDS = 1.5;

/**
 * Puts a result's speakers on a recogniser's words, and groups the words into turns. The words are kept as they are, so
 * after an edit of the segments, `utterancesOf(utterances.flatMap(({ words }) => words), result)` joins them again.
 */
export function utterancesOf<Word extends TimedWord>(words: readonly Word[], result: ResultLike): Utterance<Word>[] {
  return groupTurns(words, attributeWords(words, result));
}

/** Groups words whose speakers are known. A sentence stays whole while someone on another channel speaks over it. */
export function groupTurns<Word extends TimedWord>(
  words: readonly Word[],
  speakers: readonly (string | undefined)[],
): Utterance<Word>[] {
  const channels = [...indicesByChannel(words).values()].map((indices) => {
    const own = indices.map((index) => words[index]);
    return { indices, own, texts: spaced(own), next: 0, turn: undefined as Utterance<Word> | undefined };
  });
  const startOf = ({ own, next }: (typeof channels)[number]) => own[next]?.start ?? Infinity;
  const turns: Utterance<Word>[] = [];
  for (let left = words.length; left > 0; left--) {
    const channel = channels.reduce((first, other) => (startOf(other) < startOf(first) ? other : first));
    const at = channel.next++;
    const [before, word] = [channel.own[at - 1], channel.own[at]];
    const speaker = speakers[channel.indices[at]] ?? null;
    let { turn } = channel;
    const isAnswered = () =>
      turn !== turns.at(-1) && (endsSentence(before.word) || word.start - before.start > ROOM_SECONDS);
    if (!turn || turn.speaker !== speaker || word.start - turn.end > LONGEST_PAUSE_IN_TURN_SECONDS || isAnswered()) {
      turn = channel.turn = { speaker, start: word.start, end: word.end, text: '', words: [] };
      turns.push(turn);
    }
    turn.end = Math.max(turn.end, word.end);
    turn.text += channel.texts[at];
    turn.words.push(word);
  }
  for (const turn of turns) turn.text = oneLine(turn.text);
  return turns;
}
