import { labelsOf, type ResultLike } from '../labels.js';
import { voiceMark } from '../subtitles.js';

/** What may be a name at the start of a cue. */
const MARK = /^[^:\n]{1,200}: /;
/** A diarizer's id, alone or after a name that several speakers share. */
const ID_MARK = /^(s\d{3,}|.* \(s\d{3,}\)): $/;
/** In a labelled file at least this share of the cues has a name. The others had nobody near. */
const LABELLED_SHARE = 0.8;

/**
 * The texts of a file's cues without the "Ada: " that an earlier labelling put before them. SRT cannot tell a name from
 * words, so a name is one that the result knows, an id, or one of a few that open nearly every cue.
 */
export function withoutOldNames(texts: string[], result: ResultLike): string[] {
  const labels = [...labelsOf(result)].flat();
  const known = new Set(labels.map((label) => voiceMark(label, 'srt')));
  // A known name may hold a colon itself.
  const withColons = [...known].filter((mark) => mark.indexOf(':') < mark.length - 2);
  const markOf = (text: string) => withColons.find((mark) => text.startsWith(mark)) ?? MARK.exec(`${text} `)?.[0];
  const marks = texts.map(markOf).filter((mark) => mark !== undefined);
  const names = new Set(marks);
  const areNames =
    marks.length >= Math.max(2, LABELLED_SHARE * texts.length) &&
    names.size <= Math.max(labels.length / 2, marks.length / 2);
  return texts.map((text) => {
    const mark = markOf(text);
    return mark && (areNames || known.has(mark) || ID_MARK.test(mark)) ? text.slice(mark.length) : text;
  });
}
