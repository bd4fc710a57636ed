import { setImmediate as settle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FairLimit } from '../../src/workers/fair-limit.js';

test('spare places go to owners with nothing running, and a free one to whoever has waited', async () => {
  const limit = new FairLimit(2);
  const [started, finish] = [[], []];
  for (const owner of 'aaabbcde') {
    void limit.run(owner, () => new Promise((resolve) => finish.push(resolve) && started.push(owner)));
  }
  await settle();
  expect(started.join('')).toBe('aabcd');
  finish[0]();
  await settle();
  expect(started.join('')).toBe('aabcde');
  for (let at = 1; at < 8; at++) await settle(finish[at]());
  expect(started.toSorted().join('')).toBe('aaabbcde');
});
