import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Roster } from '../../src/diarizers/roster.js';
import { replay } from '../support/diarize.js';
import { segments } from '../support/segments.js';

function twoChannels() {
  const roster = new Roster();
  for (const channel of [0, 1]) roster.addLane({ channel }, 0);
  for (const lane of [0, 1]) for (const speaker of [0, 1]) roster.record(lane, { type: 'speaker', speaker });
  const label = (lane, from, to, settledTo, speaker = 0) =>
    roster.record(lane, { type: 'labels', from, to, settledTo, labels: [{ start: from, end: to, speaker }] });
  return { roster, label };
}

it('sends a range once every channel has labelled it', () => {
  const { label } = twoChannels();
  expect(label(0, 0, 5, 5)).toEqual([]);
  expect(label(1, 0, 2, 1)).toMatchObject([
    { from: 0, to: 2, settled_to: 1, segments: segments('s001 0-2, s003 0-2') },
  ]);
  expect(label(1, 2, 9, 9)).toMatchObject([{ from: 2, to: 5, settled_to: 5 }]);
});

it("repeats the other channel's segments in a correction", () => {
  const { label } = twoChannels();
  label(0, 0, 5, 0);
  label(1, 0, 5, 0);
  expect(label(1, 1, 2, 0, 1)).toMatchObject([{ from: 1, to: 2, segments: segments('s001 1-2, s004 1-2') }]);
});

it('keeps a client right whatever the channels revise, and in whatever order', () => {
  const move = fc.record({
    lane: fc.nat(1),
    back: fc.nat(4),
    length: fc.integer({ min: 1, max: 6 }),
    speaker: fc.nat(1),
  });
  fc.assert(
    fc.property(fc.array(move, { maxLength: 30 }), (moves) => {
      const { roster, label } = twoChannels();
      const reached = [0, 0];
      const events = moves.flatMap(({ lane, back, length, speaker }) => {
        const from = Math.max(0, reached[lane] - back);
        reached[lane] = Math.max(reached[lane], from + length);
        return label(lane, from, from + length, Math.max(0, reached[lane] - 4), speaker);
      });
      for (let index = 1; index < events.length; index++) {
        expect(events[index].from).toBeGreaterThanOrEqual(events[index - 1].settled_to);
      }
      expect(replay(events)).toEqual(roster.summary(Math.min(...reached), [[], []]).segments);
    }),
  );
});

it('reports the phase of the slowest channel, once', () => {
  const { roster } = twoChannels();
  const enter = (lane, phase) => roster.record(lane, { type: 'phase', phase }).map((event) => event.phase);
  expect([enter(0, 'collecting'), enter(1, 'collecting')]).toEqual([['collecting'], []]);
  expect([enter(0, 'training'), enter(0, 'following'), enter(1, 'training')]).toEqual([[], [], ['training']]);
});

it("keeps a method's own ids apart between channels", () => {
  const roster = new Roster();
  for (const channel of [0, 1]) roster.addLane({ channel }, 0);
  const speakers = [0, 1].flatMap((lane) => roster.record(lane, { type: 'speaker', speaker: 0, id: 'male' }));
  expect(speakers.map(({ id }) => id)).toEqual(['male_0', 'male_1']);
});
