import { setTimeout as sleep, setImmediate as yieldToTimers } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Brake, Pacer } from '../../src/workers/pacer.js';

test('tasks share the cores that live sessions leave', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const pacer = new Pacer(2.75);
  const shares = [];
  const stops = [0, 1, 2, 3].map((task) => pacer.pace((share) => (shares[task] = share)));
  for (const [live, share] of [
    [1, 0.25],
    [2, 0.02],
    [0, Infinity],
  ]) {
    pacer.liveCores = () => live;
    vi.advanceTimersToNextTimer();
    expect(shares).toEqual(Array(4).fill(share));
  }
  for (const stop of stops) stop();
  expect(vi.getTimerCount()).toBe(0);
});

test('a brake keeps a busy thread to its share', async () => {
  const brake = new Brake();
  const [before, startedAt] = [process.cpuUsage(), performance.now()];
  brake.set(0.05);
  while (performance.now() - startedAt < 1000) await yieldToTimers();
  brake.set(Infinity);
  const { user, system } = process.cpuUsage(before);
  expect((user + system) / 1000 / (performance.now() - startedAt)).toBeLessThan(0.3);
});

test("a brake counts what a thread's inference processes spend", async () => {
  let helped = 0;
  const brake = new Brake(() => helped);
  const startedAt = performance.now();
  brake.set(0.5);
  // Each wait stands for requests that take 100 ms of processor time elsewhere.
  while (performance.now() - startedAt < 1000) {
    await sleep(5);
    helped += 100;
  }
  brake.set(Infinity);
  expect(helped / (performance.now() - startedAt)).toBeLessThan(1.5);
});
