import { expect, test } from 'vitest';
import { rehearse } from '../../src/workers/rehearsal.js';

test('every call of a rehearsal comes to a result with speech in it', () => {
  const replies = [...rehearse()].flatMap((batch) => batch?.replies.map(([, reply]) => reply) ?? []);
  const endings = replies.filter(({ type }) => type === 'ended' || type === 'fault');
  expect(endings).toHaveLength(19);
  for (const { error, resultJson } of endings) {
    expect(error).toBeUndefined();
    expect(JSON.parse(resultJson).segments).not.toHaveLength(0);
  }
});
