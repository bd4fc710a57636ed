import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createDiarizer } from '../../src/diarizers/create.js';
import { Timeline } from '../../src/timeline/timeline.js';
import { between, callOf, interleaved, joined, RATE, sample } from '../support/calls.js';
import { derOf, diarize, drain, give, rangesOf, replay } from '../support/diarize.js';
import { segments, spans } from '../support/segments.js';

const SECONDS = 24;
const call = callOf(segments('ljspeech 0.6-6, john 7-12, ljspeech 13-16, john 17-23'), SECONDS);
const stereo = interleaved(...call.sides);

/** `revises` says that what a flush sends may be sent again, and so leaves no trace. */
const METHODS = [
  { options: { mode: 'open' }, revises: true },
  { options: { mode: 'telephone', latency: 0.25 }, revises: true },
  { options: { mode: 'open', latency: 5 }, revises: true },
  { options: { mode: 'telephone', channel_names: 'a,b' }, channels: 2, revises: true },
  { options: { mode: 'telephone', preset: 'paper', its_seconds: 'all' }, revises: true },
  { options: { mode: 'telephone', revise: false } },
  { options: { mode: 'telephone', revise: false, channel_names: 'a,b' }, channels: 2 },
  { options: { mode: 'open', preset: 'paper' } },
  { options: { mode: 'telephone', preset: 'paper', its_seconds: 10 }, finalFrom: 11 },
];

function speakersAt(labels, time) {
  const timeline = new Timeline();
  timeline.replace(0, Infinity, labels);
  return timeline.segments(time, time + 0.001).map(({ speaker }) => speaker);
}

describe.each(METHODS)('$options', ({ options, channels = 1, revises = false, finalFrom = 0 }) => {
  const audio = (from, to) => between(channels === 1 ? call.mono : stereo, from * channels, to * channels);
  const open = () => createDiarizer(options, { sample_rate: RATE, channels });
  const unflushed = diarize([audio(0, SECONDS)], options, { channels });

  function flushedAt(time) {
    const diarizer = open();
    const events = [...diarizer.push(audio(0, time)), ...diarizer.flush(), ...drain(diarizer)];
    return { labels: replay(events), to: rangesOf(events).at(-1).to, result: diarizer.result() };
  }

  it.each([4.3, 15.03, 20.47])('labels speech that is cut off at %d s to its end', (time) => {
    const { labels, to, result } = flushedAt(time);
    expect(to).toBe(time);
    expect(speakersAt(labels, time - 0.01)).toEqual(speakersAt(labels, time - 1));
    expect(speakersAt(labels, time - 0.01)).toHaveLength(1);
    expect(spans(result.segments)).toEqual(spans(labels));
  });

  it('labels a word that has only just begun, and not the pause before it', () => {
    expect(speakersAt(flushedAt(17.25).labels, 17.2)).toHaveLength(1);
    expect(speakersAt(flushedAt(16.95).labels, 16.9)).toEqual([]);
  });

  it('goes on after flushes anywhere, and leaves a client with the final result', () => {
    const time = fc.integer({ min: 100 * finalFrom, max: 100 * SECONDS }).map((hundredths) => hundredths / 100);
    fc.assert(
      fc.property(fc.array(time, { minLength: 3, maxLength: 6 }), (times) => {
        const cuts = [0, ...times.sort((a, b) => a - b), SECONDS];
        const pieces = cuts.slice(1).flatMap((to, index) => [audio(cuts[index], to), 'flush']);
        const { events, result } = diarize(pieces, options, { channels });
        const stepped = open();
        const steppedEvents = pieces.flatMap((piece) => [...give(stepped, piece), ...drain(stepped)]);
        expect([...steppedEvents, ...stepped.end(), ...drain(stepped)]).toEqual(events);
        expect(spans(replay(events))).toEqual(spans(result.segments));
        let [sentTo, settledTo] = [0, 0];
        for (const { from, to, settled_to } of rangesOf(events)) {
          expect(from).toBeLessThanOrEqual(sentTo);
          if (!revises) expect(from).toBe(sentTo);
          expect(settled_to).toBeGreaterThanOrEqual(settledTo);
          [sentTo, settledTo] = [Math.max(sentTo, to), settled_to];
        }
        expect([sentTo, settledTo]).toEqual([SECONDS, SECONDS]);
        if (revises) expect(result).toEqual(unflushed.result);
        else expect(derOf(call.turns, result.segments)).toBeLessThan(0.25);
      }),
      { numRuns: 4 },
    );
  });

  it('flushes nothing, twice over, and in a long gap', () => {
    const diarizer = open();
    expect(rangesOf([...diarizer.flush(), ...drain(diarizer)])).toEqual([]);
    const pieces = [audio(0, 15.03), 'flush', 'flush', 0.05, 'flush', 300, 'flush'];
    const events = [...pieces.flatMap((piece) => give(diarizer, piece)), ...drain(diarizer)];
    expect(rangesOf(events).at(-1).to).toBe(315.08);
    events.push(...diarizer.gap(200), ...diarizer.push(audio(17, 20)), ...diarizer.end(), ...drain(diarizer));
    expect(spans(replay(events))).toEqual(spans(diarizer.result().segments));
    expect(replay(events).filter(({ start, end }) => end > 16 && start < 514)).toEqual([]);
    expect(() => diarizer.flush()).toThrow(/already ended/);
  });
});

it('gives the first word of a stream the id that its speaker then keeps', () => {
  const diarizer = createDiarizer();
  const events = [...diarizer.push(between(call.mono, 0, 0.95)), ...diarizer.flush(), ...drain(diarizer)];
  expect(events).toContainEqual({ type: 'speaker', id: 's001' });
  expect(replay(events)).toMatchObject([{ speaker: 's001', end: 0.95 }]);
});

it('gives a newcomer the id that is free, and none beyond max_speakers', () => {
  const turns = segments('a 0.5-7.5, c 14.8-20.6, b 8-14.4');
  const audio = joined(...turns.map(({ start, end }) => between(sample, start, end)));
  const pieces = Array.from({ length: 40 }, (_, i) => [between(audio, i / 2, (i + 1) / 2), 'flush']).flat();
  const { events } = diarize(pieces, { max_speakers: 2, latency: 5 });
  expect([...new Set(events.flatMap(({ id }) => id ?? []))]).toEqual(['s001', 's002']);
});
