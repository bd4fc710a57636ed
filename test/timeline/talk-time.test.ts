import fc from 'fast-check';
import { expect, it } from 'vitest';
import { coverage, talkTimes } from '../../src/timeline/talk-time.js';
import { anySegments, segments, speakersAt, tidy } from '../support/segments.js';

it.each([
  ['runs through a short pause', 'a 0-1, a 2-4', [3, 1, 4]],
  ['runs through a pause of exactly two seconds', 'a 0-2.4, a 4.4-5', [3, 1, 5]],
  ['ends at a long pause', 'a 0-1, a 3.5-6', [3.5, 2, 2.5]],
  ['ends when someone speaks in a pause', 'a 0-1, b 1-1.5, a 1.5-4', [3.5, 2, 2.5]],
  ['ends when an interruption runs into a pause', 'a 0-2, b 1-2.5, a 3-4', [3, 2, 2]],
  ['runs on under an interjection', 'a 0-3, b 1-2, a 3.5-5', [4.5, 1, 5]],
  ['runs on when someone joins in just as the pause ends', 'a 0-3, b 4-4.5, a 4-6', [5, 1, 6]],
])('a turn %s', (_, text, [seconds, turns, longest_turn]) => {
  expect(talkTimes(segments(text)).get('a')).toMatchObject({ seconds, turns, longest_turn });
});

it.each([
  ['takes the turn from someone who is talking', 'b 0-3, a 2-5', 1],
  ['does so twice', 'b 0-3, a 2-5, b 6-9, a 8-10', 2],
  ['cuts off two people at once', 'b 0-3, c 1-3.5, a 2-5', 1],
  ['only interjects', 'b 0-3, a 1-2', 0],
  ['starts as the other stops', 'b 0-3, a 3-5', 0],
  ['starts together with the other', 'b 0-1, a 0-5', 0],
  ['is interrupted', 'a 0-3, b 2-5', 0],
])('counts the interruptions of someone who %s', (_, text, interruptions) => {
  expect(talkTimes(segments(text)).get('a').interruptions).toBe(interruptions);
});

it('agrees with a count of who speaks in each second', () => {
  fc.assert(
    fc.property(anySegments().map(tidy), (list) => {
      const seconds = Array.from({ length: 40 }, (_, time) => speakersAt(list, time));
      expect(coverage(list)).toEqual({
        speechSeconds: seconds.filter((speakers) => speakers.length > 0).length,
        overlapSeconds: seconds.filter((speakers) => speakers.length > 1).length,
      });
      for (const speaker of 'abc') {
        const spoken = [...seconds.keys()].filter((time) => seconds[time].includes(speaker));
        const openings = spoken.filter((time, index) => {
          const pause = seconds.slice(spoken[index - 1] + 1, time);
          return index === 0 || pause.length > 2 || pause.flat().length > 0;
        });
        const found = talkTimes(list).get(speaker) ?? { seconds: 0, turns: 0 };
        expect(found).toMatchObject({ seconds: spoken.length, turns: openings.length });
      }
    }),
    { numRuns: 500 },
  );
});
