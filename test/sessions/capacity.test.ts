import { expect, test } from 'vitest';
import { parseStreamQuery } from '../../src/protocol/messages.js';
import { Capacity, SAMPLE_SECONDS } from '../../src/sessions/capacity.js';

function startCapacity() {
  const capacity = new Capacity({ maxLoad: 0.9, burstSessions: 100 });
  const senders = [];
  return {
    capacity,
    senders,
    /** Offers sessions, and says how many got in. */
    offer(count, query = {}) {
      const before = senders.length;
      while (senders.length < before + count && !capacity.isFull) {
        senders.push({ audioMessages: 0 });
        capacity.add(senders.at(-1), parseStreamQuery(query), 'ada');
      }
      return senders.length - before;
    },
    /** Every session sends at this rate, and the threads are this busy. */
    run(seconds, { rate = 10, main = 0, workers = 0, inference = 0 }) {
      for (let time = 0; time < seconds; time += SAMPLE_SECONDS) {
        for (const sender of senders) sender.audioMessages += rate * SAMPLE_SECONDS;
        capacity.sample({ main, workers, inference });
      }
    },
  };
}

test('a burst is admitted by its assumed cost, and more as the real cost shows', () => {
  const { offer, run } = startCapacity();
  expect(offer(500)).toBe(100);
  run(30, { workers: 0.455 });
  expect(offer(500)).toBe(50);
});

test('an accurate session counts as ten, and then for what the inference processes show', () => {
  const { offer, run } = startCapacity();
  expect(offer(500, { preset: 'accurate' })).toBe(10);
  run(30, { workers: 0.1, inference: 0.95 });
  expect(offer(500)).toBe(0);
  run(30, { workers: 0.1, inference: 0.46 });
  expect(offer(500, { preset: 'accurate' })).toBe(5);
});

test('a session that proves to be Opus counts for its decoder too, once', () => {
  const { offer, run, senders } = startCapacity();
  offer(12);
  for (const sender of senders) sender.isOpus = true;
  run(2, { rate: 0 });
  expect(offer(500)).toBe(74);
});

test('two channels apart count twice', () => {
  expect(startCapacity().offer(500, { channels: 2, split_channels: true })).toBe(50);
});

test('a few costly sessions fill the server', () => {
  const { capacity, offer, run } = startCapacity();
  offer(12);
  run(10, { workers: 0.95 });
  expect(capacity.isFull).toBe(true);
});

test('a ramp onto threads that are still compiling gets the room of a burst, until they have warmed up', () => {
  const { capacity, offer, run } = startCapacity();
  for (let second = 0; second < 3; second++) {
    expect(offer(30)).toBe(30);
    run(1, { workers: 1 });
  }
  expect(capacity.load).toBeCloseTo(0.81);
  run(3, { workers: 1 });
  expect(capacity.isFull).toBe(true);
});

test('an owner whose sessions have all gone no longer takes a share', () => {
  const { capacity, offer } = startCapacity();
  const plan = parseStreamQuery({ encoding: 'mulaw' });
  const add = (owner, count) =>
    Array.from({ length: count }, () => {
      const sender = { audioMessages: 0 };
      capacity.add(sender, plan, owner);
      return sender;
    });
  add('bob', 30);
  offer(500);
  const cys = add('cy', 3);
  expect(capacity.owesRoomTo('bob')).toBe(false);
  for (const sender of cys) capacity.remove(sender);
  expect(capacity.owesRoomTo('bob')).toBe(true);
});

test('busy threads do not turn anyone away while hardly any session is open', () => {
  const { capacity, offer, run } = startCapacity();
  offer(5);
  run(10, { workers: 1 });
  expect(capacity.isFull).toBe(false);
});

test('a session is not counted twice while its load comes to show', () => {
  const { capacity, offer, run } = startCapacity();
  offer(50);
  run(1, { workers: 0.45 });
  expect(capacity.load).toBeCloseTo(0.45);
});

test("the main thread's load counts, but not that of a flood or an upload", () => {
  const loadWith = (count, rate) => {
    const { capacity, offer, run } = startCapacity();
    offer(count);
    run(30, { rate, main: 1 });
    return capacity.load;
  };
  expect(loadWith(100, 100)).toBeCloseTo(1);
  expect(loadWith(1, 100_000)).toBeLessThan(0.01);
  expect(loadWith(5, 10)).toBeLessThan(0.01);
});

test('sessions that are cut off keep their room for a while, unless they had only just come', () => {
  const { capacity, senders, offer, run } = startCapacity();
  offer(50);
  run(30, { workers: 0.45 });
  offer(20);
  for (const sender of senders) capacity.onDisconnected(sender);
  expect(capacity.load).toBeCloseTo(0.45);
  run(9, { rate: 0 });
  expect(capacity.load).toBeGreaterThan(0.4);
  run(20, { rate: 0 });
  expect(capacity.load).toBeCloseTo(0);
});
