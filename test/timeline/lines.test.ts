import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { groupTurns, utterancesOf } from '../../src/timeline/join/utterances.js';
import { linesOfTurns } from '../../src/timeline/lines.js';
import { samplePath, sampleTurns } from '../support/sample.js';
import { anyWords, words } from '../support/words.js';

const linesOf = (said) => linesOfTurns([{ speaker: 'a', words: said }]);
const textsOf = (lines) => lines.map(({ text }) => text);
const evenly = (list, seconds) => list.map((word, i) => ({ word, start: i * seconds, end: (i + 1) * seconds }));

it("cuts the sample's long turns at their sentences and clauses", () => {
  const said = JSON.parse(readFileSync(samplePath.replace(/wav$/, 'words.json'), 'utf8'));
  const texts = textsOf(linesOfTurns(utterancesOf(said, { segments: sampleTurns })));
  expect(texts.slice(0, 4)).toEqual([
    'Good morning. Shall we start with the garden?',
    'The seeds arrived yesterday, and I would like to plant them this weekend.',
    'Saturday works for me. I can bring the wheel pero,',
    'but somebody will have to collect the compost.',
  ]);
  expect(texts.filter((text) => text.split(' ').length < 4)).toEqual([]);
});

it('shares words without punctuation evenly, however many there are', () => {
  for (let count = 13; count < 60; count++) {
    const lengths = textsOf(linesOf(evenly(Array(count).fill('so'), 0.5))).map((text) => text.split(' ').length);
    expect(Math.max(...lengths) - Math.min(...lengths)).toBeLessThanOrEqual(1);
  }
});

it('leaves a word alone only where a pause sets it apart', () => {
  expect(textsOf(linesOf(words('That 0-1 is 1-2 all. 2-3.5 Okay. 3.5-4')))).toEqual(['That is all. Okay.']);
  expect(textsOf(linesOf(words('That 0-1 is 1-2 all. 2-3.5 Okay. 5-5.5')))).toEqual(['That is all.', 'Okay.']);
});

it('never cuts inside a word', () => {
  expect(textsOf(linesOf(evenly([' a', ' well', '-known', ' one'], 2.5)))).toEqual(['a', 'well-known', 'one']);
});

it('keeps every word in order, in lines of at most 6 seconds', () => {
  const bare = (items) => textsOf(items).join('').replaceAll(' ', '');
  fc.assert(
    fc.property(anyWords(), (said) => {
      for (const turn of groupTurns(said, [])) {
        const lines = linesOfTurns([turn]);
        expect(bare(lines)).toBe(bare([turn]));
        for (const { start, end } of lines) expect(end - start).toBeLessThanOrEqual(6);
      }
    }),
  );
});

it('gives a line at most 100 words, even if they take no time', () => {
  expect(linesOf(evenly(Array(20_000).fill('so'), 0))).toHaveLength(200);
});
