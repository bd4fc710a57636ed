import { expect, test } from 'vitest';
import { readAnswer } from '../../src/transcription/answer.js';

const read = (document) => readAnswer(JSON.stringify(document));
const timed = (...words) => words.map((word, index) => ({ word, start: index, end: index + 1 }));

test("OpenAI's bare words get the punctuation of its text", () => {
  const segments = [{ start: 0, end: 2, text: ' Hello, there.' }];
  const answer = read({ language: 'english', text: 'Hello, there.', segments, words: timed('Hello', 'there') });
  expect(answer).toEqual({ words: timed(' Hello,', ' there.'), isEstimated: false, language: 'english' });
});

test("whisper.cpp's tokens become words", () => {
  const segments = [{ start: 0, end: 4, text: ' Harper, hi', words: timed(' Har', 'per', ',', ' hi') }];
  expect(read({ segments }).words).toEqual([
    { word: ' Harper,', start: 0, end: 2 },
    { word: ' hi', start: 3, end: 4 },
  ]);
});

test("a segment's time is shared among its words", () => {
  const answer = read({ text: 'ab cdefg', segments: [{ start: 1, end: 10, text: ' ab cdefg' }], words: null });
  expect(answer.isEstimated).toBe(true);
  expect(answer.words).toEqual([
    { word: ' ab', start: 1, end: 4 },
    { word: ' cdefg', start: 4, end: 10 },
  ]);
});

test.each([{ text: '' }, { text: ' ', segments: [] }, { segments: [] }])('%j is silence', (document) => {
  expect(read(document).words).toEqual([]);
});

test.each([
  ['{"text":"Hello"}', 'no_timestamps'],
  ['{"text":"Hello","segments":[],"words":[]}', 'no_timestamps'],
  ['{"text":"Hello","segments":[{"text":"Hello"}]}', 'no_timestamps'],
  ['{"segments":[{"text":"Hello"}]}', 'no_timestamps'],
  ['{"text":"Hello","segments":[{"text":"Hello","start":0,"end":0}]}', 'no_timestamps'],
  ['Hello', 'no_timestamps'],
  ['<html>', 'recogniser_failed'],
  ['{"error":"failed to read audio data"}', 'recogniser_failed'],
  ['', 'recogniser_failed'],
])('%s is refused as %s', (body, code) => {
  expect(() => readAnswer(body)).toThrow(expect.objectContaining({ code }));
});
