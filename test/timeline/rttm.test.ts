import fc from 'fast-check';
import { expect, it } from 'vitest';
import { exportResult } from '../../src/timeline/export.js';
import { formatRttm, parseRttm } from '../../src/timeline/rttm.js';
import { anySegments, segments, tidy } from '../support/segments.js';

const lines = ['SPEAKER call 1 0.100 0.200 <NA> <NA> a <NA> <NA>', 'SPEAKER call 1 2.000 1.500 <NA> <NA> b <NA> <NA>'];
const clean = `${lines.join('\n')}\n`;
const expected = segments('a 0.1-0.3, b 2-3.5');

it('exports a result as RTTM and as JSON', () => {
  const result = { duration: 4, segments: expected };
  expect(exportResult(result, 'rttm', 'call')).toBe(clean);
  expect(JSON.parse(exportResult(result, 'json', 'call'))).toEqual(result);
  expect(exportResult({ segments: [] }, 'rttm', 'call')).toBe('');
});

it('writes white space in names as underscores', () => {
  expect(formatRttm([{ start: 0, end: 1, speaker: 'front\ndesk' }], 'my first\tcall')).toBe(
    'SPEAKER my_first_call 1 0.000 1.000 <NA> <NA> front_desk <NA> <NA>\n',
  );
});

it('reads the same from pieces that are cut anywhere, and counts their lines', () => {
  const text = `Turns\r\n${lines.join('\r\n')}\r`;
  for (let cut = 0; cut <= text.length; cut++) {
    const pieces = [text.slice(0, cut), '', text.slice(cut)];
    expect(parseRttm(pieces, 'x').get('call')).toEqual(expected);
    expect(() => parseRttm([...pieces, 'oops'], 'x')).toThrow('x, line 4:');
  }
});

it('reads back what it writes', () => {
  fc.assert(
    fc.property(anySegments({ cells: 4e7, perSecond: 1000, minLength: 1 }).map(tidy), (list) => {
      expect(parseRttm(formatRttm(list, 'call'), 'x').get('call')).toEqual(list);
    }),
  );
});

it.each([
  ['Windows line ends and a byte-order mark', `\ufeff${lines.join('\r\n')}`],
  ['old Mac line ends', lines.join('\r')],
  ['tabs and padding', lines.map((line) => `  ${line.replaceAll(' ', '\t ')} `).join('\n\n')],
  ['comments', `;; made today\n${lines.join('\n# next\n')}`],
  ['a title and a heading', `Speaker turns\ntype file channel start duration ortho stype name conf slat\n${clean}`],
  ['lower case', clean.toLowerCase()],
  ['nine fields', clean.replaceAll(' <NA>\n', '\n')],
  ['eight fields', clean.replaceAll(' <NA> <NA>\n', '\n')],
  ['confidences', clean.replaceAll('<NA> <NA>\n', '0.9 <NA>\n')],
  ['other record types', `SPKR-INFO call 1 <NA> <NA> <NA> unknown a <NA> <NA>\n${clean}`],
  ['lines out of order', lines.toReversed().join('\n')],
  ['an exponent', clean.replace('0.100', '1e-1')],
])('reads %s', (_, text) => {
  expect(parseRttm(text, 'x')).toEqual(new Map([['call', expected]]));
});

it('keeps apart recordings, and names that were typed with spaces', () => {
  const text = 'SPEAKER one 1 0 1 <NA> <NA> Speaker 1 <NA> <NA>\nSPEAKER two 1 0 1 <NA> <NA> 7 <NA> <NA>';
  expect([...parseRttm(text, 'x')]).toEqual([
    ['one', segments('Speaker_1 0-1')],
    ['two', segments('7 0-1')],
  ]);
});

const named = (...tails) => tails.map((tail, start) => `SPEAKER call 1 ${start} 1 <NA> <NA> ${tail}`).join('\n');

it.each([
  ['Speaker 1 <NA>', 'Speaker 2 <NA>'],
  ['Speaker 0', 'Speaker 1'],
  ['Speaker 1 0.9', 'Speaker 2 0.8'],
  ['Speaker <NA>', 'Speaker 2 <NA>'],
])('does not take %j and %j for one speaker', (...tails) => {
  expect(() => parseRttm(named(...tails), 'x')).toThrow(/line \d: the \d after "Speaker" .* write "Speaker_\d"/);
});

it('reads confidences that are whole numbers', () => {
  const text = named('a 1 <NA>', 'a 0.5 <NA>', 'b 1 <NA>', 'b 1 <NA>');
  expect(parseRttm(text, 'x').get('call')).toEqual(segments('a 0-1, a 1-2, b 2-3, b 3-4'));
});

it('finds no recording in an empty file', () => {
  expect(parseRttm('\n;; nothing\n', 'x').size).toBe(0);
});

it.each([
  ['JSON', '{\n"segments": []\n}', /x.rttm, line 1: expected RTTM/],
  ['commas', clean.replaceAll(' ', ','), /line 1: .*spaces between the fields/],
  ['a misspelt first record', clean.replace('SPEAKER', 'SPEKER'), /line 1: expected RTTM/],
  ['a line cut short', `${clean}SPEAKER call 1 4.0`, /line 3: expected RTTM/],
  ['a note after the last field', `${lines[0]} unsure`, /line 1: too many fields/],
  ['two lines run together', lines.join(''), /line 1: too many fields/],
  ['a decimal comma', clean.replace('1.500', '1,500'), /line 2: the duration .* not "1,500"/],
  ['a negative duration', clean.replace('1.500', '-1.5'), /line 2: the duration/],
  ['a start that is no number', clean.replace('2.000', 'NaN'), /line 2: the start/],
  ['a start past the limit', clean.replace('2.000', '1e9'), /line 2: the start must be 0 to 1000000/],
  ['a space in the recording, which shifts the times', clean.replace('call', 'call 2'), /line 1: too many fields/],
])('refuses %s', (_, text, message) => {
  expect(() => parseRttm(text, 'x.rttm')).toThrow(message);
});
