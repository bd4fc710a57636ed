import { expect, test } from 'vitest';
import { editsThatFit } from '../../web/live-edits.js';

test("edits made during a session follow the session's own merges, and skip those who are gone", () => {
  const announced = [
    { id: 'a' },
    { id: 'b', merged_into: 'a' },
    { id: 'c', merged_into: 'b' },
    { id: 'd' },
    { id: 'e' },
  ];
  const edits = [
    { op: 'name', speaker: 'c', name: 'Ada' },
    { op: 'merge', speaker: 'a', into: 'b' },
    { op: 'name', speaker: 'e', name: 'Gone' },
    { op: 'merge', speaker: 'b', into: 'd' },
    { op: 'name', speaker: 'c', name: 'Bo' },
  ];
  expect(editsThatFit(edits, announced, [{ id: 'a' }, { id: 'd' }])).toEqual([
    { op: 'name', speaker: 'a', name: 'Ada' },
    { op: 'merge', speaker: 'a', into: 'd' },
    { op: 'name', speaker: 'd', name: 'Bo' },
  ]);
});
