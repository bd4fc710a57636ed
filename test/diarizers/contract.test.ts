import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { createDiarizer } from '../../src/diarizers/create.js';
import { catchUp } from '../../src/diarizers/diarizer.js';
import { resultSchema } from '../../src/protocol/result.js';
import {
  added,
  between,
  bleedOf,
  callOf,
  echoOf,
  interleaved,
  noise,
  RATE,
  resampled,
  scaled,
  silence,
} from '../support/calls.js';
import { derOf, rangesOf, replay } from '../support/diarize.js';
import { erraticNetworks, modelDir } from '../support/pretrained.js';
import { segments, spans } from '../support/segments.js';

/** Every method passes this suite. `revises` says that it may send a range again. */
const METHODS = [
  { options: { mode: 'open', preset: 'tuned' }, revises: true },
  { options: { mode: 'telephone', preset: 'tuned', latency: 0.25 }, revises: true },
  { options: { mode: 'telephone', preset: 'tuned', revise: false } },
  ...(modelDir ? [{ options: { mode: 'open', preset: 'accurate' }, revises: true }] : []),
  { options: { mode: 'open', preset: 'paper' } },
  { options: { mode: 'telephone', preset: 'paper', its_seconds: 16 } },
  { options: { mode: 'telephone', preset: 'paper', its_seconds: 'all', deltas: true } },
];

const SECONDS = 30;
const call = callOf(segments('ljspeech 0.6-6, john 7-12, ljspeech 13-16, john 17-23, ljspeech 24-29'), SECONDS);
const overlapping = callOf(segments('ljspeech 0.6-6, john 7-15, ljspeech 12-19, john 20-26, ljspeech 23-29'), SECONDS);
const stereo = interleaved(...overlapping.sides);

/** A difference between two results that users would call none. */
const SLIGHT = 0.05;

const networks = modelDir && (await erraticNetworks());
afterAll(() => networks?.close());

const open = (options, format = {}) => createDiarizer(options, { sample_rate: RATE, ...format }, { networks });

/** Diarizes pieces of audio to the end. A number among them is a gap of that many seconds. */
async function diarize(pieces, options, format = {}) {
  const diarizer = open(options, format);
  const events = pieces.flatMap((piece) => (typeof piece === 'number' ? diarizer.gap(piece) : diarizer.push(piece)));
  events.push(...diarizer.end(), ...(await catchUp(diarizer)));
  return { events, result: diarizer.result(), phase: diarizer.phase };
}

/** Pushes pieces of the given sizes, over and over, and calls `step` the given number of times after each. */
async function diarizeInPieces(samples, options, channels, pieces, afterEach = (_diarizer) => {}) {
  const diarizer = open(options, { channels });
  const events = [];
  for (let at = 0, index = 0; at < samples.length; index++) {
    const [size, steps] = pieces[index % pieces.length];
    events.push(...diarizer.push(samples.subarray(at, at + size)));
    for (let step = 0; step < steps && !diarizer.waiting; step++) events.push(...diarizer.step());
    if (steps % 2 === 1) await diarizer.waiting;
    afterEach(diarizer);
    at += size;
  }
  events.push(...diarizer.end(), ...(await catchUp(diarizer)));
  return { events, result: diarizer.result(), phase: diarizer.phase };
}

describe.each(METHODS)('$options', async ({ options, revises = false }) => {
  const mono = await diarize([call.mono], options);
  const named = { ...options, channel_names: 'customer,agent' };
  const split = await diarize([stereo], named, { channels: 2 });
  const distance = ({ result }) => derOf(mono.result.segments, result.segments);
  const error = ({ segments }) => derOf(call.turns, segments);

  /** Each channel's speech, whoever it was given to, against the truth. */
  function channelError({ result }) {
    const channels = new Map(result.speakers.map(({ id, channel }) => [id, ['ljspeech', 'john'][channel]]));
    return derOf(
      overlapping.turns,
      result.segments.map((one) => ({ ...one, speaker: channels.get(one.speaker) })),
    );
  }

  describe.each([
    { kind: 'mono', samples: call.mono, given: options, channels: 1, whole: mono },
    { kind: 'split stereo', samples: stereo, given: named, channels: 2, whole: split },
  ])('in $kind', ({ samples, given, channels, whole }) => {
    const { events, result } = whole;

    it('finishes with a well-formed result', () => {
      expect(whole.phase).toBe('finished');
      expect(resultSchema.parse(result)).toEqual(result);
      expect(result).toMatchObject({ duration: SECONDS, produced_by: { options } });
      expect(new Set(result.segments.map(({ speaker }) => speaker))).toEqual(
        new Set(result.speakers.map(({ id }) => id)),
      );
      expect(result.segments).toEqual(result.segments.toSorted((a, b) => a.start - b.start));
      for (const { start, end } of result.segments) {
        expect(0 <= start && start < end && end <= SECONDS).toBe(true);
        expect([start, end]).toEqual([start, end].map((time) => Number(time.toFixed(3))));
      }
    });

    it('gives the same events however the audio is cut, and whenever step is called', async () => {
      const piece = fc.tuple(
        fc.oneof(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 200, max: 5 * RATE })),
        fc.nat(5),
      );
      await fc.assert(
        fc.asyncProperty(fc.array(piece, { minLength: 4 }), async (pieces) => {
          expect(await diarizeInPieces(samples, given, channels, [...pieces, [1001, 0]])).toEqual(whole);
        }),
        { numRuns: 4 },
      );
    });

    it('leaves a client that follows the replace rule with the final result', () => {
      expect(spans(replay(events))).toEqual(spans(result.segments));
    });

    it('announces a speaker before its first segment', () => {
      const announced = [];
      for (const event of events) {
        if (event.type === 'speaker') announced.push(event.id);
        for (const { speaker } of event.segments ?? []) expect(announced).toContain(speaker);
      }
      expect(announced.length).toBeGreaterThanOrEqual(2);
    });

    it('sends ranges that leave no hole, reach the end, and respect what is settled', () => {
      let [sentTo, settledTo] = [0, 0];
      let merged = false;
      for (const event of events) {
        merged ||= Boolean(event.merged_into);
        if (event.type !== 'segments') continue;
        expect(event.from).toBeLessThanOrEqual(sentTo);
        if (!merged) expect(event.from).toBeGreaterThanOrEqual(revises ? settledTo : sentTo);
        expect(event.segments.filter(({ start, end }) => start < event.from || end > event.to)).toEqual([]);
        sentTo = Math.max(sentTo, event.to);
        expect(event.settled_to).toBeGreaterThanOrEqual(settledTo);
        expect(event.settled_to).toBeLessThanOrEqual(sentTo);
        settledTo = event.settled_to;
      }
      expect([sentTo, settledTo]).toEqual([SECONDS, SECONDS]);
    });

    it('is not changed by snapshots', async () => {
      const snapshot = (diarizer) => {
        const { duration, segments } = resultSchema.parse(diarizer.result());
        expect(duration).toBe(diarizer.duration);
        expect(segments.filter(({ end }) => end > duration)).toEqual([]);
      };
      expect(await diarizeInPieces(samples, given, channels, [[9001, 5]], snapshot)).toEqual(whole);
    });

    it.each([
      ['no audio', 0, silence(0)],
      ['50 ms', 0.05, between(call.mono, 2, 2.05)],
      ['digital silence', 20, silence(20)],
      ['faint noise', 20, noise(20)],
    ])('finds nobody in %s', async (_name, duration, signal) => {
      const { result, events, phase } = await diarize([interleaved(...Array(channels).fill(signal))], given, {
        channels,
      });
      expect(result).toMatchObject({ duration, speakers: [], segments: [], silence_seconds: duration });
      expect(rangesOf(events).at(-1)?.to ?? 0).toBe(duration);
      expect(phase).toBe('finished');
    });
  });

  it('labels a call', () => {
    expect(error(mono.result)).toBeLessThan(0.2);
  });

  it('moves time on through a gap, and labels nothing in it', async () => {
    const { result } = await diarize([between(call.mono, 0, 16.4), 40, between(call.mono, 16.4)], options);
    const shifted = mono.result.segments.map((one) =>
      one.start < 16.4 ? one : { ...one, start: one.start + 40, end: one.end + 40 },
    );
    expect(result.duration).toBe(SECONDS + 40);
    expect(derOf(shifted, result.segments)).toBeLessThan(SLIGHT);
  });

  it('passes hours of a gap in a few steps and messages', async () => {
    const diarizer = open(options);
    const events = [...diarizer.push(between(call.mono, 0, 16.4)), ...(await catchUp(diarizer))];
    const during = diarizer.gap(4 * 3600);
    let steps = 0;
    for (; diarizer.busy; steps++) {
      if (diarizer.waiting) await diarizer.waiting;
      else during.push(...diarizer.step());
    }
    // A training set of all the call takes in two hours of the gap.
    if (options.its_seconds !== 'all') {
      expect(during.length).toBeLessThan(20);
      expect(steps).toBeLessThan(200);
    }
    events.push(...during, ...diarizer.push(between(call.mono, 16.4)), ...diarizer.end(), ...(await catchUp(diarizer)));
    const later = (one) => (one.start < 16.4 ? one : { ...one, start: one.start + 4 * 3600, end: one.end + 4 * 3600 });
    expect(derOf(mono.result.segments.map(later), diarizer.result().segments)).toBeLessThan(2 * SLIGHT);
    expect(spans(replay(events))).toEqual(spans(diarizer.result().segments));
    expect(rangesOf(events).at(-1).to).toBe(SECONDS + 4 * 3600);
  });

  it.each([NaN, Infinity])('refuses a sample of %s, and loses nothing', async (value) => {
    const diarizer = open(options);
    diarizer.push(between(call.mono, 0, 2));
    expect(() => diarizer.push(Float32Array.of(0, value))).toThrow(/The sample at 2.000 s .* is not audio/);
    diarizer.push(between(call.mono, 2));
    diarizer.end();
    await catchUp(diarizer);
    expect(diarizer.result()).toEqual(mono.result);
  });

  it('refuses audio after the end', () => {
    const diarizer = open(options);
    diarizer.end();
    expect(() => diarizer.push(silence(1))).toThrow(/already ended/);
  });

  it('gives about the same 30 dB quieter', async () => {
    expect(distance(await diarize([scaled(call.mono, -30)], options))).toBeLessThan(SLIGHT);
  });

  it('gives about the same with a DC offset', async () => {
    expect(distance(await diarize([call.mono.map((x) => x + 0.2)], options))).toBeLessThan(SLIGHT);
  });

  it.each([8000, 11025, 44100, 48000])('labels a call at %i Hz', async (sample_rate) => {
    const { result } = await diarize([resampled(call.mono, sample_rate)], options, { sample_rate });
    expect(result.duration).toBeCloseTo(SECONDS, 2);
    expect(error(result)).toBeLessThan(0.2);
  });

  it.each([
    ['copies', () => [call.mono, call.mono]],
    ['in opposite phase', () => [call.mono, call.mono.map((x) => -x)]],
    ['silent on the left', () => [silence(SECONDS), call.mono]],
    ['silent on the right', () => [call.mono, silence(SECONDS)]],
  ])('gives about the mono result for channels that are %s', async (_name, sides) => {
    expect(distance(await diarize([interleaved(...sides())], options, { channels: 2 }))).toBeLessThan(SLIGHT);
  });

  it('gives each named channel its own speech, overlap included', () => {
    const origins = new Set(split.result.speakers.map(({ channel, name }) => `${channel} ${name}`));
    expect(origins).toEqual(new Set(['0 customer', '1 agent']));
    if (options.mode === 'telephone') expect(split.result.speakers).toHaveLength(2);
    expect(split.result.overlap_seconds).toBeGreaterThan(5);
    expect(channelError(split)).toBeLessThan(SLIGHT);
  });

  it.each([
    [0.04, -25],
    [0.28, -12],
  ])('is not fooled by echo %d s late at %d dB', async (delay, decibels) => {
    const sides = overlapping.sides.map((own, side) =>
      added(own, echoOf(overlapping.sides[1 - side], delay, decibels)),
    );
    expect(channelError(await diarize([interleaved(...sides)], named, { channels: 2 }))).toBeLessThan(2 * SLIGHT);
  });

  it('finds one person at each of two microphones that hear each other', async () => {
    const sides = call.sides.map((own, side) => added(own, bleedOf(call.sides[1 - side], -5)));
    const { result } = await diarize([interleaved(...sides)], named, { channels: 2 });
    const names = new Map(result.speakers.map(({ id, name }) => [id, name]));
    const segments = result.segments.map((one) => ({ ...one, speaker: names.get(one.speaker) }));
    expect(error({ segments })).toBeLessThan(2 * SLIGHT);
    if (options.preset !== 'paper') expect(result.speakers).toHaveLength(2);
    expect(result.warnings).toBeUndefined();
  });

  it.each([1, -0.9])('diarizes split channels as one signal if one is %d times the other', async (gain) => {
    const copy = call.mono.map((x) => gain * x);
    const { result, events } = await diarize([interleaved(call.mono, copy)], named, { channels: 2 });
    expect(error(result)).toBeLessThan(0.2);
    expect(result.speakers.filter(({ name, channel }) => name || channel !== undefined)).toEqual([]);
    expect(result.warnings).toMatchObject([{ code: 'same_sound_on_channels' }]);
    expect(spans(replay(events))).toEqual(spans(result.segments));
  });

  it('finds nobody on a silent channel', async () => {
    const { result } = await diarize([interleaved(silence(SECONDS), call.sides[1])], named, { channels: 2 });
    expect(new Set(result.speakers.map(({ name }) => name))).toEqual(new Set(['agent']));
  });

  it('takes a mono recording under split_channels as it does without', async () => {
    expect((await diarize([call.mono], { ...options, split_channels: true })).result.segments).toEqual(
      mono.result.segments,
    );
  });
});
