import type { Utterance } from './join/utterances.js';
import { continuesWord, endsClause, endsSentence, following, spaced, type TimedWord } from './join/words.js';
import { oneLine } from './labels.js';
import type { Span } from './segment.js';
import { clockTime, escapeCueText, formatSubtitles, type SubtitleFormat, voiceMark } from './subtitles.js';

/** Plain text of one speaker, short enough for a subtitle. */
export interface Line extends Span {
  text: string;
  speaker: string | null | undefined;
}

/** A turn goes on in a new line after a pause, and where its line would be up for too long. */
const PAUSE_SECONDS = 1;
const LONGEST_LINE_SECONDS = 6;
/** It bounds the work on words that take no time. */
const MAX_LINE_WORDS = 100;
/** A line costs the square of the seconds by which it misses this length. */
const BEST_LINE_SECONDS = 4;
/** What it costs besides to end a line within a sentence. */
const CUT_COSTS = { afterClause: 6, inClause: 12 };

/** A word with its punctuation and the space before it. */
type WholeWord = Omit<Line, 'speaker'>;

/** Turns cut into lines, sorted by start. */
export function linesOfTurns(turns: readonly Utterance[]): Line[] {
  const lines = turns.flatMap(({ speaker, words }) =>
    betweenPauses(words)
      .flatMap(balanced)
      .map((own) => ({
        start: own[0].start,
        end: Math.max(...own.map(({ end }) => end)),
        text: own.map(({ text }) => text).join(''),
        speaker,
      })),
  );
  return tidyLines(lines).sort((a, b) => a.start - b.start);
}

function betweenPauses(words: readonly TimedWord[]): WholeWord[][] {
  const runs: WholeWord[][] = [];
  let spokenTo = -Infinity;
  for (const [index, text] of spaced(words).entries()) {
    const { start, end } = words[index];
    const last = runs.at(-1)?.at(-1);
    if (last && continuesWord(words[index - 1].word, text)) {
      last.text += text;
      last.end = Math.max(last.end, end);
    } else if (start - spokenTo > PAUSE_SECONDS) runs.push([{ start, end, text }]);
    else runs[runs.length - 1].push({ start, end, text });
    spokenTo = Math.max(spokenTo, end);
  }
  return runs;
}

/** Cuts words into the lines that cost least together, so that the last one is not left with whatever did not fit. */
function balanced(words: WholeWord[]): WholeWord[][] {
  // For the first n words, the least cost and the word with which the last line then begins.
  const costs = new Float64Array(words.length + 1).fill(Infinity, 1);
  const firsts = new Uint32Array(words.length + 1);
  for (let until = 1; until <= words.length; until++) {
    const { text } = words[until - 1];
    let end = -Infinity;
    for (let first = until - 1; first >= Math.max(0, until - MAX_LINE_WORDS); first--) {
      end = Math.max(end, words[first].end);
      const seconds = end - words[first].start;
      if (seconds > LONGEST_LINE_SECONDS && first < until - 1) break;
      const cost = costs[first] + (seconds - BEST_LINE_SECONDS) ** 2;
      if (cost > costs[until]) continue;
      costs[until] = cost;
      firsts[until] = first;
    }
    if (!endsSentence(text)) costs[until] += endsClause(text) ? CUT_COSTS.afterClause : CUT_COSTS.inClause;
  }
  const lines: WholeWord[][] = [];
  for (let until = words.length; until > 0; until = firsts[until]) lines.push(words.slice(firsts[until], until));
  return lines.reverse();
}

export function tidyLines(lines: Line[]): Line[] {
  return lines.map((line) => ({ ...line, text: oneLine(line.text) })).filter(({ text }) => text);
}

/** A cue for each line. `labels` holds what each speaker is shown as. */
export function formatCues(lines: readonly Line[], labels: Map<string, string>, format: SubtitleFormat): string {
  const cues = lines.map(({ start, end, text, speaker }) => {
    const label = speaker && labels.get(speaker);
    const words = escapeCueText(text.replace(/\s+/g, (space) => (/[\r\n]/.test(space) ? '\n' : space)).trim(), format);
    return { start, end, text: (label ? voiceMark(label, format) : '') + words };
  });
  return formatSubtitles(cues, format);
}

/** A paragraph for each run of one speaker's lines. */
export function formatParagraphs(lines: readonly Line[], labels: Map<string, string>): string {
  const pieces = lines.map(({ start, text, speaker }, index) => {
    const [before, words] = [lines[index - 1], oneLine(text)];
    if (before && before.speaker === speaker) return words && following(before.text, words);
    const label = (speaker && labels.get(speaker)) ?? 'Unknown';
    return `\n\n[${clockTime(start).slice(0, -4)}] ${label}${words && ': '}${words}`;
  });
  return lines.length > 0 ? `${pieces.join('').trim()}\n` : '';
}
