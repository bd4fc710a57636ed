import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { Segmentation, Window } from '../../src/diarizers/accurate/segmentation.js';
import { createDiarizer } from '../../src/diarizers/create.js';
import { catchUp } from '../../src/diarizers/diarizer.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { between, joined, RATE, sample, silence } from '../support/calls.js';
import { derOf, replay } from '../support/diarize.js';
import { sampleTurns } from '../support/sample.js';
import { segments, spans } from '../support/segments.js';

/** The segmentation network's output for a window in which `classAt` gives the class of each moment. */
function outputOf(classAt) {
  return Float32Array.from({ length: 589 * 7 }, (_, at) =>
    Math.log(classAt((495 + 270 * Math.floor(at / 7)) / RATE) === at % 7 ? 1 : 1e-9),
  );
}

/** Networks that know what happens in `audio`. The speaker model has an axis for each person in `turns`. */
function knowing(audio, turns, delay = () => 0) {
  const people = [...new Set(turns.map(({ speaker }) => speaker))];
  const timeOf = (samples) => {
    const first = samples.findIndex((value) => value !== 0);
    const head = samples.subarray(first, first + 200);
    return (audio.findIndex((_, at) => head.every((value, offset) => audio[at + offset] === value)) - first) / RATE;
  };
  const talkingAt = (time) =>
    turns.filter(({ start, end }) => start <= time && time < end).map(({ speaker }) => people.indexOf(speaker));
  const asked = { windows: [], seconds: 0 };
  return {
    asked,
    ids: { segmentation: 'made-up', speaker: 'made-up' },
    async segment(windows) {
      const starts = Array.from({ length: windows.length / (10 * RATE) }, (_, index) =>
        timeOf(windows.subarray(index * 10 * RATE)),
      );
      asked.windows.push(starts);
      await setTimeout(delay());
      const outputs = starts.map((start) =>
        outputOf((time) => {
          const talking = talkingAt(start + time);
          return talking.length < 2 ? (talking[0] ?? -1) + 1 : 3 + talking[0] + talking[1];
        }),
      );
      return joined(...outputs);
    },
    async embed(samples) {
      asked.seconds += samples.length / RATE;
      const time = timeOf(samples);
      const [who] = [0.1, 0.3, -0.2].flatMap((offset) => talkingAt(time + offset));
      await setTimeout(delay());
      return Float32Array.from({ length: 4 }, (_, axis) => Number(axis === who));
    },
  };
}

async function diarize(audio, networks, batch, options = {}) {
  const diarizer = createDiarizer({ preset: 'accurate', ...options }, {}, { networks, batch });
  const events = [...diarizer.push(audio), ...diarizer.end(), ...(await catchUp(diarizer))];
  return { events, result: diarizer.result(), diarizer };
}

const john = joined(
  ...sampleTurns.filter(({ speaker }) => speaker === 'john').map(({ start, end }) => between(sample, start, end)),
);

it('trusts each window most in its middle', () => {
  const segmentation = new Segmentation();
  segmentation.add(
    new Window(
      0,
      10,
      outputOf(() => 1),
    ),
  );
  segmentation.add(
    new Window(
      5,
      15,
      outputOf(() => 0),
    ),
  );
  const odds = withTemporaries(() => segmentation.oddsFrom(0).slice());
  const speechAt = (time) => 1 / (1 + Math.exp(-odds[2 * Math.floor(time / 0.04)]));
  // At 5 s the first window has a trust of 1, and the second of 0.08.
  expect([2, 5.01, 7.5, 12].map((time) => speechAt(time).toFixed(2))).toEqual(['1.00', '0.93', '0.50', '0.00']);
});

describe.each([true, false])('with batch=%s', (batch) => {
  it('the events do not depend on when the answers come', async () => {
    let calls = 0;
    const [prompt, late] = await Promise.all(
      [() => 0, () => (calls++ * 7) % 20].map((delay) => diarize(sample, knowing(sample, sampleTurns, delay), batch)),
    );
    expect(late.events).toEqual(prompt.events);
    expect(spans(replay(prompt.events))).toEqual(spans(prompt.result.segments));
    expect(derOf(sampleTurns, prompt.result.segments)).toBeLessThan(0.03);
  });

  it('the pretrained networks tell apart two people whom ours take for one', async () => {
    const turns = segments(`ann 0-7, bob 7-${john.length / RATE}`);
    const { result } = await diarize(john, knowing(john, turns), batch);
    expect(result.speakers).toHaveLength(2);
    const speakerAt = (time) => result.segments.find(({ start, end }) => start <= time && time < end).speaker;
    const [ann, bob] = speakerAt(2) === 's001' ? ['s001', 's002'] : ['s002', 's001'];
    expect([2, 5, 8, 9].map(speakerAt)).toEqual([ann, ann, bob, bob]);
  });

  it('someone who is heard only under another is a speaker, if there is room', async () => {
    const networks = knowing(john, segments(`john 0-${john.length / RATE}, bob 5-8`));
    const { result } = await diarize(john, networks, batch);
    expect(
      derOf(
        segments('bob 5-8'),
        result.segments.filter(({ speaker }) => speaker === 's002'),
      ),
    ).toBeLessThan(0.1);
    expect((await diarize(john, networks, batch, { max_speakers: 1 })).result.speakers).toHaveLength(1);
  });

  it('the large networks hear no silence, and only part of the speech', async () => {
    const audio = joined(sample, silence(100));
    const networks = knowing(audio, sampleTurns);
    await diarize(audio, networks, batch);
    expect(networks.asked.windows.flat().length).toBeLessThanOrEqual(sample.length / RATE / 5 + 2);
    expect(networks.asked.seconds).toBeLessThan((0.65 * sample.length) / RATE);
  });

  it('a failure of the networks is thrown, not passed over', async () => {
    const networks = { ...knowing(john, []), segment: () => Promise.reject(new Error('out of order')) };
    await expect(diarize(john, networks, batch)).rejects.toThrow('out of order');
  });
});

it.each([
  {
    batch: true,
    seconds: 20,
    quiet: 0,
    starts: [
      [0, 0],
      [5, 10],
    ],
  },
  { batch: true, seconds: 15, quiet: 0, starts: [[0, 0], [5]] },
  {
    batch: true,
    seconds: 17,
    quiet: 0,
    starts: [
      [0, 0],
      [5, 7],
    ],
  },
  { batch: true, seconds: 12, quiet: 0, starts: [[0, 0], [2]] },
  { batch: true, seconds: 3, quiet: 60, starts: [[0, 0]] },
  { batch: true, seconds: 7, quiet: 60, starts: [[0, 0], [5]] },
  { batch: true, threads: 1, seconds: 22, quiet: 0, starts: [[0, 0, 5, 10], [12]] },
  { batch: false, threads: 1, seconds: 17, quiet: 0, starts: [[0], [0], [5], [7]] },
])(
  'only a batch sends windows together, and none is left behind: %j',
  async ({ batch, threads = 2, seconds, quiet, starts }) => {
    const audio = joined(between(sample, 0, seconds), silence(quiet));
    const networks = knowing(audio, sampleTurns);
    await diarize(audio, { ...networks, threads }, batch);
    expect(networks.asked.windows).toEqual(starts);
  },
);

it('a speaker who is made up at the end takes the id of one whose labels were all withdrawn', async () => {
  const audio = between(john, 0, 9);
  // The first window hears a second person under the first, and the last one takes that back.
  const windows = [outputOf((time) => (time > 2 && time < 4 ? 4 : 1)), outputOf(() => 1)];
  const networks = { ids: { segmentation: 'made-up', speaker: null }, segment: async () => windows.shift() };
  const { events, result } = await diarize(audio, networks, false, { speakers: 2 });
  expect(events.filter(({ type }) => type === 'speaker').map(({ id }) => id)).toEqual(['s001', 's002']);
  expect(result.speakers.map(({ id }) => id)).toEqual(['s001', 's002']);
  expect(spans(replay(events))).toEqual(spans(result.segments));
});

it("a voiceprint is the large speaker model's embedding", async () => {
  const { diarizer } = await diarize(sample, knowing(sample, sampleTurns), true);
  expect([...diarizer.enrol('s002', 'John').voiceprint.direction].map(Math.round)).toEqual([0, 1, 0, 0]);
});
