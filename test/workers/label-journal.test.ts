import { expect, test } from 'vitest';
import { createDiarizer } from '../../src/diarizers/create.js';
import { resolveOptions } from '../../src/protocol/options.js';
import { LabelJournal, restoreResult } from '../../src/workers/label-journal.js';
import { between, interleaved, RATE, sample } from '../support/calls.js';

/** Plays the sample over and over, with a checkpoint every 5 seconds. */
function play(options, channels: number, seconds: number) {
  const diarizer = createDiarizer(resolveOptions(options), { sample_rate: RATE, channels });
  diarizer.warn({ code: 'odd', message: 'Something was odd.' });
  const journal = new LabelJournal();
  const checkpoints = [];
  const take = (events) => {
    while (diarizer.busy) events.push(...diarizer.step());
    for (const event of events) journal.note(event);
    checkpoints.push(...journal.take(diarizer).map((checkpoint) => JSON.stringify(checkpoint)));
  };
  const pieceAt = (at) => between(sample, at % 45, (at % 45) + 5);
  for (let at = 0; at < seconds; at += 5) {
    take(diarizer.push(interleaved(...[pieceAt(at), pieceAt(at + 20)].slice(0, channels))));
  }
  take(diarizer.end());
  return { checkpoints, result: diarizer.result() };
}

test.each([
  [{}, 1],
  [{ mode: 'telephone', channel_names: 'Ann,Bob' }, 2],
])('the checkpoints of %j add up to the result', (options, channels) => {
  const { checkpoints, result } = play(options, channels, 90);
  // Joined labels keep only their mean confidence, so what a later correction leaves of it depends on when they were joined.
  const withinATenth = -Math.log10(2 * 0.1);
  const segments = result.segments.map((segment) => ({
    ...segment,
    confidence: expect.closeTo(segment.confidence, withinATenth),
  }));
  const warnings = [...result.warnings, expect.objectContaining({ code: 'cut_short' })];
  expect(segments.length).toBeGreaterThan(5);
  expect(JSON.parse(restoreResult(checkpoints))).toEqual({ ...result, segments, warnings });
});

test('checkpoints do not grow with the call', () => {
  const { checkpoints } = play({}, 1, 900);
  const bytesOf = (some) => some.join('').length;
  expect(bytesOf(checkpoints.slice(-37, -1))).toBeLessThan(1.5 * bytesOf(checkpoints.slice(1, 37)));
});
