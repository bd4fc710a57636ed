import { badTranscript, MAX_JSON_DEPTH } from './limits.js';

/**
 * JSON as recognisers write it. Python writes NaN and Infinity for a number that it could not compute, whisper.cpp
 * leaves control characters in its strings unescaped, and Vosk prints one object after another, which are read as a list.
 */
export function parseJson(text: string): unknown {
  const pieces: string[] = [];
  let [copied, depth, documents, inString] = [0, 0, 0, false];
  const mend = (index: number, length: number, replacement: string) => {
    pieces.push(text.slice(copied, index), replacement);
    copied = index + length;
  };
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) {
      if (character === '\\') index++;
      else if (character < ' ') mend(index, 1, JSON.stringify(character).slice(1, -1));
    } else if (character === '{' || character === '[') {
      if (depth === 0 && documents++ > 0) mend(index, 0, ',');
      if (++depth > MAX_JSON_DEPTH) throw badTranscript(`its JSON is nested more than ${MAX_JSON_DEPTH} deep`);
    } else if (character === '}' || character === ']') depth--;
    else if (character === 'N' || character === 'I' || character === '-') {
      const found = ['NaN', 'Infinity', '-Infinity'].find((token) => text.startsWith(token, index));
      if (found) mend(index, found.length, 'null');
      if (found) index = copied - 1;
    }
  }
  const strict = pieces.join('') + text.slice(copied);
  try {
    return JSON.parse(documents > 1 ? `[${strict}]` : strict);
  } catch (error) {
    throw badTranscript(`it is not valid JSON (${(error as Error).message})`);
  }
}
