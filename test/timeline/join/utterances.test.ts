import fc from 'fast-check';
import { expect, it } from 'vitest';
import { utteranceSchema } from '../../../src/protocol/result.js';
import { exportResult } from '../../../src/timeline/export.js';
import { utterancesOf } from '../../../src/timeline/join/utterances.js';
import { anySegments, segments, tidy } from '../../support/segments.js';
import { anyWords, words } from '../../support/words.js';

const said = (list, result) =>
  utterancesOf(list, result)
    .map(({ speaker, text }) => `${speaker}: ${text}`)
    .join(' / ');

it.each([
  [
    "keeps a question's stretched last word with who asks",
    'Address 0-0.5 for 0.5-0.8 this? 0.8-3 Okay, 3-3.4 sure. 3.4-4',
    'a 0-1.1, b 1.8-4',
    'a: Address for this? / b: Okay, sure.',
  ],
  [
    "gives an answer's stretched first word to who answers",
    'Why? 0-0.5 Because 0.5-3 it 3-3.2 rains. 3.2-4',
    'a 0-1, b 2.6-4',
    'a: Why? / b: Because it rains.',
  ],
  [
    'keeps a reply of one word between close turns',
    'Is 0-0.3 it? 0.3-1.95 Yes. 2-2.3 Good 2.35-2.8 then. 2.8-3',
    'a 0-1.95, b 2-2.3, a 2.35-3',
    'a: Is it? / b: Yes. / a: Good then.',
  ],
  [
    'keeps a sentence whole across a flicker of the labels',
    'It 0-0.3 was 0.3-0.6 not 0.6-0.9 me. 0.9-1.3',
    'a 0-0.6, b 0.6-0.9, a 0.9-1.3',
    'a: It was not me.',
  ],
  [
    'changes speaker within a sentence when the labels insist',
    'I 0-0.3 was 0.3-0.6 about 0.6-0.9 to 0.9-1.2 no 1.2-1.5 you 1.5-1.8 were 1.8-2.1 not. 2.1-2.5',
    'a 0-1.2, b 1.2-2.5',
    'a: I was about to / b: no you were not.',
  ],
  [
    'follows the times where there is no punctuation',
    'is 0-0.3 it 0.3-0.6 yes 1-1.3 good 1.7-2 then 2-2.3',
    'a 0-0.6, b 1-1.3, a 1.7-2.3',
    'a: is it / b: yes / a: good then',
  ],
  ['finds a speaker for a quiet turn', 'So. 0-1 Very 5-5.4 quiet. 5.4-6', 'a 0-1, b 8-9', 'a: So. / b: Very quiet.'],
  ['gives nobody the words far from any speech', 'So. 0-1 Thanks. 40-41', 'a 0-1', 'a: So. / null: Thanks.'],
  [
    'writes Chinese without spaces',
    '你 0-0.3 好 0.3-0.6 ？ 0.6-2 我用 2-2.4 iPhone 2.4-3 。 3-3',
    'a 0-0.7, b 1.2-3',
    'a: 你好？ / b: 我用iPhone。',
  ],
  [
    'writes Japanese and Thai without spaces',
    'コーヒー 0-1 です。 1-2 สวัสดี 3-4 ครับ 4-5',
    'a 0-2, b 3-5',
    'a: コーヒーです。 / b: สวัสดีครับ',
  ],
  ['writes Korean with spaces', '안녕 0-1 하세요 1-2', 'a 0-2', 'a: 안녕 하세요'],
])('%s', (_, text, labels, expected) => {
  expect(said(words(text), { segments: segments(labels) })).toBe(expected);
});

it('lets no doubtful second voice take words from a sure one', () => {
  const sure = segments('a 0-1.1, a 1.3-3').map((segment) => ({ ...segment, confidence: 0.88 }));
  const result = { segments: [...sure, { speaker: 'b', start: 0, end: 3, confidence: 0.2 }] };
  expect(said(words('An 0.5-1 apron 1-1.4 too. 1.4-2'), result)).toBe('a: An apron too.');
});

it("never parts the pieces of one of Whisper's words", () => {
  const pieces = words('Yes. 0-0.5 U. 0.5-1 S. 1-1.5 only. 3-4').map((word, index) => ({
    ...word,
    word: index === 2 ? word.word : ` ${word.word}`,
  }));
  expect(said(pieces, { segments: segments('a 0-1.1, b 1.1-1.3, b 3-4') })).toBe('a: Yes. U.S. / b: only.');
});

const speakers = [...'abc'].map((id, index) => ({ id, channel: index % 2 }));

it("keeps each channel's words to its speakers, and a sentence whole under an interjection", () => {
  const list = [...words('It 0-1 was 1-2 late. 2-3 So 3-4 sorry. 4-5', 0), ...words('Hm. 1.2-1.5', 1)];
  expect(said(list, { speakers, segments: segments('a 0-5, b 1.4-1.5') })).toBe(
    'a: It was late. / b: Hm. / a: So sorry.',
  );
});

it('keeps every word in its order and on its channel, and joins its own words again to the same', () => {
  fc.assert(
    fc.property(anyWords(), anySegments().map(tidy), (list, labels) => {
      const result = { speakers, segments: labels };
      const utterances = utterancesOf(list, result);
      const kept = utterances.flatMap(({ words }) => words);
      for (const channel of [0, 1]) {
        const isOn = (item) => item.channel === channel;
        expect(kept.filter(isOn)).toEqual(list.filter(isOn));
      }
      for (const utterance of utterances) {
        const own = speakers.find(({ id }) => id === utteranceSchema.parse(utterance).speaker);
        for (const { channel } of utterance.words) expect(channel).toBe(own?.channel ?? channel);
      }
      expect(utterancesOf(kept, result)).toEqual(utterances);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('puts the words into the text and subtitle exports', () => {
  const bare = { speakers: [{ id: 'a', name: 'Ada' }], segments: segments('a 0-8, b 9-10') };
  const result = { ...bare, utterances: utterancesOf(words('One 0-2 <b>. 2-4 Two 4-6 more. 6-8 Yes. 9-10'), bare) };
  expect(exportResult(result, 'text', 'x')).toBe('[00:00:00] Ada: One <b>. Two more.\n\n[00:00:09] b: Yes.\n');
  expect(exportResult(result, 'vtt', 'x')).toBe(
    'WEBVTT\n\n00:00:00.000 --> 00:00:04.000\n<v Ada>One &lt;b&gt;.\n\n00:00:04.000 --> 00:00:08.000\n<v Ada>Two more.\n\n' +
      '00:00:09.000 --> 00:00:10.000\n<v b>Yes.\n\n',
  );
  expect(exportResult(result, 'srt', 'x')).toContain('3\n00:00:09,000 --> 00:00:10,000\nb: Yes.\n');
  expect(exportResult(bare, 'text', 'x')).toBe('[00:00:00] Ada\n\n[00:00:09] b\n');
});
