import { describe, expect, it } from 'vitest';
import { createDiarizer } from '../../src/diarizers/create.js';
import { HORIZON_SECONDS } from '../../src/diarizers/tuned/method.js';
import { diarizeFile } from '../../src/index.js';
import {
  added,
  between,
  callOf,
  joined,
  noise,
  RATE,
  resampled,
  sample,
  scaled,
  silence,
  tones,
} from '../support/calls.js';
import { derOf, diarize, drain, rangesOf, replay } from '../support/diarize.js';
import { samplePath, sampleTurns } from '../support/sample.js';
import { segments, spans } from '../support/segments.js';

const speechOf = (name) =>
  joined(
    ...sampleTurns
      .filter(({ speaker }) => speaker === name)
      .map(({ start, end }) => between(sample, start - 0.1, end + 0.1)),
  );
const [ljspeech, john, cori] = ['ljspeech', 'john', 'cori'].map(speechOf);
const countOf = (pieces, options = {}) => diarize(pieces, options).result.speakers.length;
const tune = joined(
  ...Array.from({ length: 48 }, (_, beat) =>
    tones(0.3, ...[1, 2, 3, 4].map((n) => n * 220 * 2 ** ([0, 4, 7, 12, 9, 5][beat % 6] / 12))),
  ),
);

describe('the sample', () => {
  it('is labelled live, with each gender', () => {
    const { result } = diarize([sample], { gender: true });
    expect(result.speakers.map(({ id, gender }) => `${id} ${gender}`)).toEqual([
      's001 female',
      's002 male',
      's003 female',
    ]);
    expect(derOf(sampleTurns, result.segments)).toBeLessThan(0.03);
    expect(result.segments.every(({ confidence }) => confidence > 0.5)).toBe(true);
  });

  it('is labelled as a batch, which takes no live options', async () => {
    const result = await diarizeFile(samplePath);
    expect(derOf(sampleTurns, result.segments)).toBeLessThan(0.03);
    expect(result.produced_by.options).not.toHaveProperty('latency');
    await expect(diarizeFile(samplePath, { latency: 2 })).rejects.toThrow(
      'Option latency applies only to live streams.',
    );
  });

  it('is labelled as telephone audio in a 48 kHz stream', () => {
    const narrow = resampled(sample, 8000);
    const { result } = diarize([resampled(narrow, 48000, 8000)], {}, { sample_rate: 48000 });
    expect(derOf(sampleTurns, result.segments)).toBeLessThan(0.05);
  });
});

it.each([
  ['a beep', scaled(tones(0.5, 1000), 19)],
  ['one huge sample', joined(silence(0.25), Float32Array.of(30), silence(0.25).subarray(1))],
])('quiet speech is heard after %s', (_, sound) => {
  const { result } = diarize([sound, scaled(sample, -50)], {});
  const later = sampleTurns.map((turn) => ({ ...turn, start: turn.start + 0.5, end: turn.end + 0.5 }));
  expect(derOf(later, result.segments)).toBeLessThan(0.1);
});

it.each([
  [-40, 0.0005],
  [-40, 0.00001],
  [-20, 0.005],
])('a party who speaks first at %i dB, over a hiss of %d, keeps their turn', (decibels, hiss) => {
  const speech = joined(silence(1), scaled(between(cori, 0, 6), decibels), silence(1), john);
  const { result } = diarize([added(speech, noise(speech.length / RATE, 1, hiss))], {});
  expect(result.segments[0].start).toBeLessThan(2);
  expect(result.speakers).toHaveLength(2);
});

it('a quiet party on a noisy line keeps their turns between those of a loud one', () => {
  const [loud, quiet] = [between(john, 0, 5), scaled(between(cori, 0, 5), -33)];
  const speech = joined(loud, silence(1), quiet, silence(1), between(john, 5, 10));
  const { result } = diarize([added(speech, noise(speech.length / RATE, 1, 0.003))], { mode: 'telephone' });
  expect(derOf(segments('john 0-5, cori 6-11, john 12-17'), result.segments)).toBeLessThan(0.15);
});

it('gaps that are empty or follow one another are one gap', () => {
  const pieces = [john, ...Array(2000).fill(0), ...Array(1000).fill(0.01), cori];
  expect(diarize(pieces, {}).result).toEqual(diarize([john, 10, cori], {}).result);
});

it('a batch merges speakers across the hours that it does not hold together', () => {
  const diarizer = createDiarizer({ max_speakers: 2 }, {}, { batch: true });
  diarizer.push(joined(ljspeech, cori));
  diarizer.gap(3.1 * 3600);
  diarizer.push(john);
  diarizer.end();
  drain(diarizer);
  expect(diarizer.result().speakers.map(({ id }) => id)).toEqual(['s001', 's003']);
});

describe('live labels', () => {
  it.each([0.25, 0.5, 1, 5])('trail the audio by at most a latency of %d s', (latency) => {
    const diarizer = createDiarizer({ latency }, { sample_rate: 8000 });
    const audio = resampled(between(sample, 0, 8), 8000);
    let [labelledTo, worst] = [0, 0];
    for (let at = 0; at < audio.length; at += 8) {
      for (const { to } of rangesOf(diarizer.push(audio.subarray(at, at + 8)))) labelledTo = Math.max(labelledTo, to);
      worst = Math.max(worst, diarizer.duration - labelledTo);
    }
    expect(worst).toBeLessThanOrEqual(latency);
    expect(worst).toBeGreaterThan(latency - 0.1);
  });

  it('are settled a horizon behind, and a speaker is known again after an hour', () => {
    const diarizer = createDiarizer();
    const events = [...diarizer.push(joined(john, cori)), ...diarizer.gap(3600), ...drain(diarizer)];
    expect(diarizer.duration - rangesOf(events).at(-1).settled_to).toBeCloseTo(HORIZON_SECONDS, -1);
    events.push(...diarizer.push(john), ...diarizer.end(), ...drain(diarizer));
    expect(diarizer.result().segments.at(-1).speaker).toBe('s001');
    expect(diarizer.result().speakers).toHaveLength(2);
    expect(spans(replay(events))).toEqual(spans(diarizer.result().segments));
  });

  it('are merged, however old, when there is no room for a newcomer', () => {
    const { events, result } = diarize([ljspeech, cori, 200, john], { max_speakers: 2 });
    expect(events).toContainEqual({ type: 'speaker', id: 's002', merged_into: 's001' });
    expect(result.speakers.map(({ id }) => id)).toEqual(['s001', 's003']);
    expect(spans(replay(events))).toEqual(spans(result.segments));
  });
});

describe('the number of speakers', () => {
  it.each(['open', 'telephone'])('is one for a monologue in %s mode', (mode) => {
    expect([ljspeech, john, cori].map((speech) => countOf([speech], { mode }))).toEqual([1, 1, 1]);
  });

  it('is two on a call in which one party says only a word', () => {
    expect(countOf([john, silence(0.5), between(ljspeech, 0, 1.2), silence(0.5)], { mode: 'telephone' })).toBe(2);
  });

  it('stays one at another loudness, and over music', () => {
    expect(countOf([john, scaled(john, -20), added(between(john, 0, 14), scaled(tune, -16))])).toBe(1);
  });

  it('is none for a tune, ringing or a burst of noise', () => {
    const ringing = joined(tones(2, 440, 480), silence(4), tones(2, 440, 480));
    expect(countOf([tune, ringing, noise(2), noise(0.4, 1, 0.8), noise(2)])).toBe(0);
  });

  it.each([1, 2, 3, 4, 6, 15])('is exactly speakers=%i', async (speakers) => {
    expect(countOf([sample], { speakers })).toBe(speakers);
    expect((await diarizeFile(samplePath, { speakers })).speakers).toHaveLength(speakers);
  });

  it('is at least min_speakers, which may not pass the other limits', () => {
    expect([2, 5].map((min_speakers) => countOf([sample], { min_speakers }))).toEqual([3, 5]);
    expect(() => createDiarizer({ min_speakers: 3, max_speakers: 2 })).toThrow(
      'Option min_speakers is 3, which is more than max_speakers.',
    );
  });

  it('costs little when it counts people who cannot be heard', () => {
    expect(derOf(sampleTurns, diarize([sample], { speakers: 6 }).result.segments)).toBeLessThan(0.05);
  });

  it.each([true, false])('is at most max_speakers, with revise=%s', (revise) => {
    expect([1, 2, 5].map((max_speakers) => countOf([ljspeech, cori, john], { max_speakers, revise }))).toEqual([
      1, 2, 3,
    ]);
  });

  it('is one for a named channel, unless more are allowed', () => {
    const counts = [undefined, 5].map((max_speakers) => countOf([sample], { channel_names: 'room', max_speakers }));
    expect(counts).toEqual([1, 3]);
  });

  it('may be more than two on a call, unless it is limited', () => {
    expect([undefined, 2].map((max_speakers) => countOf([sample], { mode: 'telephone', max_speakers }))).toEqual([
      3, 2,
    ]);
  });
});

describe('overlapped speech', () => {
  const call = callOf(segments('ljspeech 0.6-6, john 7-15, ljspeech 12-19, john 20-26'), 27);

  it('is two segments', () => {
    const { result } = diarize([call.mono], {});
    expect(result.overlap_seconds).toBeGreaterThan(1.5);
    expect(derOf(call.turns, result.segments)).toBeLessThan(0.08);
  });

  it('is one with overlap=false', () => {
    expect(diarize([call.mono], { overlap: false }).result.overlap_seconds).toBe(0);
  });
});

describe('known speakers', () => {
  function enrolled(speech, name) {
    const diarizer = createDiarizer();
    diarizer.push(speech);
    const { voiceprint, events } = diarizer.enrol('s001', name);
    expect(events).toEqual([{ type: 'speaker', id: 's001', name }]);
    return { name, voiceprint };
  }

  it.each([RATE, 8000])('are named at %i Hz from other wideband speech, and strangers are not', (sample_rate) => {
    const known = [enrolled(between(john, 0, 9), 'first'), enrolled(between(ljspeech, 0, 8), 'second')];
    const diarizer = createDiarizer({}, { sample_rate }, { known });
    diarizer.push(resampled(joined(between(ljspeech, 8), cori, between(john, 9)), sample_rate));
    diarizer.end();
    drain(diarizer);
    expect(diarizer.result().speakers.map(({ name }) => name)).toEqual(['second', undefined, 'first']);
  });

  it.each(['tuned', 'tuned-earlier'])('are named by %s, even if only the direction and seconds were kept', (model) => {
    const enrolling = createDiarizer({ model });
    enrolling.push(between(john, 0, 9));
    const { direction, seconds } = enrolling.enrol('s001', 'John').voiceprint;
    const diarizer = createDiarizer({}, {}, { known: [{ name: 'John', voiceprint: { direction, seconds } }] });
    diarizer.push(between(john, 9));
    diarizer.end();
    drain(diarizer);
    expect(diarizer.result()).toMatchObject({ speakers: [{ name: 'John' }], produced_by: { model } });
  });

  it('keep a name that was given when they prove to be another speaker', () => {
    const diarizer = createDiarizer({ max_speakers: 2 });
    diarizer.push(joined(ljspeech, between(cori, 0, 6)));
    diarizer.enrol('s002', 'Ada');
    diarizer.push(john);
    diarizer.end();
    drain(diarizer);
    const { speakers, segments } = diarizer.result();
    expect(segments.findLast(({ start }) => start < ljspeech.length / RATE + 3).speaker).toBe('s001');
    expect(speakers.map(({ name }) => name)).toEqual(['Ada', undefined]);
  });

  it('need enough speech, and an id that exists', () => {
    const diarizer = createDiarizer();
    diarizer.push(between(john, 0, 2));
    expect(() => diarizer.enrol('s001', 'first')).toThrow(/Enrolling takes 3 s of clear speech/);
    expect(() => diarizer.enrol('s009', 'first')).toThrow('There is no speaker "s009".');
  });
});

it('a model of the other preset is refused by name', () => {
  expect(() => createDiarizer({ preset: 'paper', model: 'tuned' })).toThrow('Model tuned is for preset=tuned.');
  expect(createDiarizer({ model: 'open-wideband' }).result().produced_by.options.preset).toBe('paper');
});
