import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { embeddedQueues } from '../../src/queue/queue.js';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const log = { error: vi.fn() };
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

test('hands out each id once, in order, when it is due and there is room', async () => {
  const starts = [];
  const queue = embeddedQueues(log)('q', 2, async (id) => {
    starts.push([id, Date.now()]);
    await pause(100);
  });
  await queue.add([{ id: 'later', dueAt: 1000 }]);
  for (const id of ['a', 'b', 'a', 'c']) await queue.add([{ id }]);
  await vi.runAllTimersAsync();
  expect(starts).toEqual([
    ['a', 0],
    ['b', 0],
    ['c', 100],
    ['later', 1000],
  ]);
});

test('hands an id out again when asked, and after a failure', async () => {
  const starts = [];
  const queue = embeddedQueues(log)('q', 1, async () => {
    if (starts.push(Date.now()) === 2) throw new Error('disk full');
    return starts.length === 1 ? 70 : undefined;
  });
  await queue.add([{ id: 'a' }]);
  await vi.runAllTimersAsync();
  expect(starts).toEqual([0, 70, 5070]);
  expect(log.error).toHaveBeenCalledOnce();
});

test('closing aborts what runs, waits for it, and starts nothing more', async () => {
  const ended = [];
  const queue = embeddedQueues(log)('q', 1, async (id, closing) => {
    await new Promise((resolve) => closing.addEventListener('abort', resolve));
    ended.push(id);
    return 0;
  });
  for (const id of ['a', 'b']) await queue.add([{ id }]);
  await vi.runAllTimersAsync();
  await queue.close();
  expect([ended, vi.getTimerCount()]).toEqual([['a'], 0]);
});
