import type { Utterance } from './join/utterances.js';
import { continuesWord, endsSentence, following, spaced } from './join/words.js';
import { oneLine } from './labels.js';
import type { Span } from './segment.js';
import { clockTime, escapeCueText, formatSubtitles, type SubtitleFormat, voiceMark } from './subtitles.js';

/** Plain text of one speaker, short enough for a subtitle. */
export interface Line extends Span {
  text: string;
  speaker: string | null | undefined;
}

/** A turn goes on in a new line after a pause, or when its line has been up for long. */
const PAUSE_SECONDS = 1;
const LONGEST_LINE_SECONDS = 6;
/** From this length on, a line also ends with its sentence. */
const FULL_LINE_SECONDS = 3;

/** Turns cut into lines, sorted by start. */
export function linesOfTurns(turns: readonly Utterance[]): Line[] {
  const lines: Line[] = [];
  for (const { speaker, words } of turns) {
    let line: Line | undefined;
    for (const [index, text] of spaced(words).entries()) {
      const { start, end } = words[index];
      const isFull = (line: Line) =>
        start - line.end > PAUSE_SECONDS ||
        end - line.start > LONGEST_LINE_SECONDS ||
        (line.end - line.start >= FULL_LINE_SECONDS && endsSentence(words[index - 1].word));
      if (!line || (isFull(line) && !continuesWord(words[index - 1].word, text))) {
        line = { start, end, text: '', speaker };
        lines.push(line);
      }
      line.text += text;
      line.end = Math.max(line.end, end);
    }
  }
  return tidyLines(lines).sort((a, b) => a.start - b.start);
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
