import { expect, it } from 'vitest';
import { resolveOptions } from '../../src/protocol/options.js';

const resolve = (options) => resolveOptions({ preset: 'paper', ...options });

it("fills in the paper's parameters", () => {
  expect(resolve({})).toMatchObject({ mode: 'open', preset: 'paper', tau: 135, max_segment: 2, new_speakers: true });
});

it('takes values typed or as text', () => {
  const typed = { tau: 16, max_segment: 1.5, new_speakers: false, external_id: '0042', model: 'mine' };
  const text = Object.fromEntries(Object.entries(typed).map(([name, value]) => [name, String(value)]));
  expect(resolve(typed)).toMatchObject(typed);
  expect(resolve(text)).toEqual(resolve(typed));
});

it.each(['False', 'FALSE', '0'])('reads new_speakers=%s as false', (new_speakers) => {
  expect(resolve({ new_speakers })).toMatchObject({ new_speakers: false });
});

it('takes undefined as not given, and its own output unchanged', () => {
  const resolved = resolve({ tau: undefined, mode: undefined });
  expect(resolved).toEqual(resolve({}));
  expect(resolveOptions(resolved)).toEqual(resolved);
});

it.each([
  [{ maxSegment: 2 }, /Unknown option "maxSegment"/],
  [{ constructor: 1 }, /Unknown option "constructor"/],
  [{ mode: 'closed' }, /mode must be one of open.*not "closed"/],
  [{ preset: 'best' }, /preset must be one of .*paper.*not "best"/],
  [{ tau: 0 }, /tau must be a number from 1 to/],
  [{ tau: '' }, /tau must be a number/],
  [{ tau: '1,5' }, /tau must be a number .*not "1,5"/],
  [{ tau: 'Infinity' }, /tau must be a number/],
  [{ tau: ['1', '2'] }, /tau must be a number/],
  [{ max_segment: 11 }, /max_segment must be a number from 0.5 to 10, not 11/],
  [{ new_speakers: 'maybe' }, /new_speakers must be true or false/],
  [{ external_id: 'x'.repeat(257) }, /external_id must be text of 1 to 256 characters, not "x{79}\.$/],
])('refuses %j by name', (options, message) => {
  expect(() => resolve(options)).toThrow(
    expect.objectContaining({ code: 'invalid_option', message: expect.stringMatching(message) }),
  );
});

it('an external id may hold any character', () => {
  for (const external_id of ['a\0b', 'a\ud800', 'Zoë\t📞'])
    expect(resolveOptions({ external_id })).toMatchObject({ external_id });
});
