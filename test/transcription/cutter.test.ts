import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Cutter } from '../../src/transcription/cutter.js';
import { placeWords } from '../../src/transcription/piece.js';

/** Bursts of a tone over a faint hiss. Each burst is given as its seconds, the pause before it, and its level. */
function signalOf(bursts) {
  const spans = [];
  let end = 0;
  for (const { pause, seconds, level } of bursts) {
    spans.push({ start: end + pause, end: end + pause + seconds, level });
    end += pause + seconds;
  }
  let state = 1;
  const samples = new Float32Array(Math.round(16000 * (end + 3)));
  for (let at = 0; at < samples.length; at++) {
    state = (state * 16807) % 2147483647;
    samples[at] = 2e-4 * (state / 2147483647 - 0.5);
  }
  for (const { start, end, level } of spans) {
    for (let at = Math.round(16000 * start); at < 16000 * end; at++) samples[at] += level * Math.sin(at / 5);
  }
  return { samples, spans };
}

function cut(samples, maxSeconds) {
  const cutter = new Cutter(maxSeconds, undefined);
  return [...cutter.push(samples), ...cutter.end()];
}

const burst = fc.record({
  pause: fc.constantFrom(0.4, 0.6, 1.5, 2.5, 9),
  seconds: fc.constantFrom(0.1, 0.5, 1.3),
  level: fc.constantFrom(0.9, 0.1, 0.005),
});

test('every sound is sent once and whole, in pieces within the limit and with no long silence', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(burst, { minLength: 1, maxLength: 30, size: 'max' }), async (bursts) => {
      const { samples, spans } = signalOf(bursts);
      const pieces = cut(samples, 10);
      const stretches = pieces.flatMap((piece) => piece.stretches);
      for (const { start, end } of spans) {
        const holders = stretches.filter(({ from, length }) => from < end && from + length > start);
        expect(holders).toHaveLength(1);
        expect(holders[0].from).toBeLessThan(start);
        expect(holders[0].from + holders[0].length).toBeGreaterThan(end);
      }
      const allowed = bursts.reduce((sum, { pause, seconds }) => sum + seconds + (pause > 2 ? 1.1 : pause), 0.6);
      expect(stretches.reduce((sum, { length }) => sum + length, 0)).toBeLessThan(allowed);
      for (const piece of pieces) {
        expect(piece.wav.size).toBeLessThanOrEqual(44 + 10 * 32000);
        const sent = new Int16Array(await piece.wav.slice(44).arrayBuffer());
        const at = sent.findLastIndex((sample) => Math.abs(sample) > 100);
        const [{ start }] = placeWords([{ word: '', start: at / 16000, end: at / 16000 }], piece);
        expect(Math.min(...spans.map(({ end }) => Math.abs(end - start)))).toBeLessThan(0.003);
      }
    }),
    { seed: 1, numRuns: 15 },
  );
});

test('silence, hiss and a click are not sent', () => {
  expect(cut(new Float32Array(160_000), 10)).toEqual([]);
  expect(cut(signalOf([{ pause: 5, seconds: 0.01, level: 0.9 }]).samples, 10)).toEqual([]);
});

test('a word that is stretched over a cut stays on the side that holds most of it', () => {
  const stretches = [
    { from: 10, length: 2 },
    { from: 100, length: 2 },
  ];
  const words = [
    { word: 'a', start: 1, end: 2.4 },
    { word: 'b', start: 1.8, end: 3 },
    { word: 'c', start: 5, end: 30 },
  ];
  expect(placeWords(words, { stretches, channel: 1 })).toEqual([
    { word: 'a', start: 11, end: 12, channel: 1 },
    { word: 'b', start: 100, end: 101, channel: 1 },
    { word: 'c', start: 102, end: 102, channel: 1 },
  ]);
});
