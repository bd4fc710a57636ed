import { expect, test } from 'vitest';
import { seededRandom } from '../../src/kernels/random.js';
import { applyEdits } from '../../src/timeline/edits.js';
import { utterancesOf } from '../../src/timeline/join/utterances.js';
import { sourcesOf } from '../../src/timeline/sources.js';
import { summarize } from '../../src/timeline/summary.js';
import { Timeline } from '../../src/timeline/timeline.js';
import { labelTranscript } from '../../src/timeline/transcript/label.js';
import { words } from '../support/words.js';

function resultOf(rows, speakers = [...new Set(rows.map(([id]) => id))].map((id) => ({ id }))) {
  const timeline = new Timeline();
  timeline.replace(
    0,
    30,
    rows.map(([speaker, start, end]) => ({ speaker, start, end })),
  );
  return summarize(30, speakers, timeline);
}

const rowsOf = ({ segments }) => segments.map(({ speaker, start, end }) => [speaker, start, end]);
const assign = (start, end, speaker, from?) => ({ op: 'assign', start, end, speaker, from });
const merge = (speaker, into) => ({ op: 'merge', speaker, into });
const name = (speaker, name) => ({ op: 'name', speaker, name });
const talk = resultOf([
  ['s001', 0, 10],
  ['s002', 9, 15],
  ['s003', 16, 20],
  ['s001', 21, 25],
]);

test('a merge joins the speech and the totals, and keeps a name', () => {
  const before = structuredClone(talk);
  const edited = applyEdits(talk, [name('s002', 'Bo'), merge('s002', 's001')]);
  expect(edited.speakers[0]).toEqual({
    id: 's001',
    name: 'Bo',
    seconds: 19,
    turns: 2,
    longest_turn: 15,
    interruptions: 0,
  });
  expect([talk.overlap_seconds, edited.overlap_seconds, edited.speakers.length]).toEqual([1, 0, 2]);
  expect(applyEdits(talk, [name('s001', 'Al'), name('s002', 'Bo'), merge('s002', 's001')]).speakers[0].name).toBe('Al');
  expect(applyEdits(talk, [name('s001', 'Al'), name('s001', null)])).toEqual(talk);
  expect(talk).toEqual(before);
});

test("assign gives a whole stretch, or one speaker's part of it, to anyone or nobody", () => {
  const rowsAfter = (...edits) => rowsOf(applyEdits(talk, edits)).join(' ');
  expect(rowsAfter(assign(8, 17, 's002'))).toBe('s001,0,8 s002,8,17 s003,17,20 s001,21,25');
  expect(rowsAfter(assign(8, 22, 's003', 's001'))).toBe(
    's001,0,8 s003,8,10 s002,9,15 s003,16,20 s003,21,22 s001,22,25',
  );
  expect(rowsAfter(assign(5, 30.2, null))).toBe('s001,0,5');
  // An id is never used twice.
  expect(rowsAfter(merge('s003', 's002'), assign(0, 25, 'new'), assign(0, 1, 'new'))).toBe('s005,0,1 s004,1,25');
});

test.each([
  [name('s009', 'Al'), 'unknown_speaker', 'no speaker "s009"'],
  [name('s003', 'Al'), 'unknown_speaker', 'merged into s002'],
  [assign(1, 2, 's009'), 'unknown_speaker', '"new"'],
  [merge('s001', 's001'), 'invalid_edit', 'into s001'],
  [assign(2, 2, 's001'), 'invalid_edit', 'from 2 to 2'],
  [assign(-1, 2, 's001'), 'invalid_edit', 'from -1'],
  [assign(1, 2000, 's001'), 'invalid_edit', '30 seconds'],
  [assign(NaN, 2, 's001'), 'invalid_edit', 'NaN'],
  [assign(1, 2, 's001', 's002'), 'invalid_edit', 'says nothing'],
  [{ op: 'split' }, 'invalid_edit', 'op must be'],
])('%j is refused', (edit, code, cause) => {
  const message = expect.stringMatching(`^Edit 2 .*${cause}`);
  expect(() => applyEdits(talk, [merge('s003', 's002'), edit])).toThrow(expect.objectContaining({ code, message }));
});

test('edits may add at most 100 speakers', () => {
  const adding = (count) =>
    applyEdits(
      talk,
      Array.from({ length: count }, (_, n) => assign(26 + n / 100, 30, 'new')),
    );
  expect(adding(100).speakers).toHaveLength(103);
  expect(() => adding(101)).toThrow('may add at most 100 speakers');
});

test('the words of an assigned stretch change speaker, even within a clause or across channels', () => {
  for (const channel of [undefined, 0]) {
    const result = resultOf(
      [
        ['s001', 0, 10],
        ['s002', 12, 15],
      ],
      [
        { id: 's001', channel },
        { id: 's002', channel: 1 },
      ],
    );
    const words = 'So we went to the shop.'
      .split(' ')
      .map((word, at) => ({ word, start: at / 3, end: (at + 1) / 3, channel }));
    const edited = applyEdits({ ...result, utterances: utterancesOf(words, result) }, [assign(0.67, 1, 's002')]);
    expect(edited.utterances.map(({ speaker, text }) => `${speaker} ${text}`)).toEqual([
      's001 So we',
      's002 went',
      's001 to the shop.',
    ]);
  }
});

test("merging two participants' channels leaves a third one's words alone", () => {
  const rows = [
    ['s001', 0, 10],
    ['s003', 4.2, 4.5],
    ['s002', 12, 15],
  ];
  const result = resultOf(
    rows,
    [0, 1, 2].map((channel) => ({ id: `s00${channel + 1}`, channel })),
  );
  const words = [
    { word: 'Hello.', start: 1, end: 1.5, channel: 0 },
    { word: 'Right.', start: 4, end: 4.5, channel: 2 },
    { word: 'Back.', start: 13, end: 13.5, channel: 1 },
  ];
  const edited = applyEdits({ ...result, utterances: utterancesOf(words, result) }, [merge('s002', 's001')]);
  expect(edited.utterances.map(({ speaker }) => speaker)).toEqual(['s001', 's003', 's001']);
});

test('a merge across channels is remembered, for transcripts and for later edits', () => {
  const result = resultOf(
    [
      ['s001', 0, 10],
      ['s003', 4.2, 4.6],
      ['s004', 7.2, 7.6],
      ['s002', 12, 15],
    ],
    [0, 1, 2, 1].map((channel, index) => ({ id: `s00${index + 1}`, channel })),
  );
  const said = [...words('Hello. 1-1.5', 0), ...words('Right. 4-4.5', 2), ...words('Yes. 7-7.5 Back. 13-13.5', 1)];
  const expected = ['s001', 's003', 's004', 's001'];
  const merged = applyEdits({ ...result, utterances: utterancesOf(said, result) }, [merge('s002', 's001')]);
  const labelled = JSON.parse(labelTranscript(merged, JSON.stringify(said)).text);
  expect(labelled.map(({ speaker }) => speaker)).toEqual(expected);
  expect(applyEdits(merged, [assign(20, 21, null)]).utterances.map(({ speaker }) => speaker)).toEqual(expected);

  const placeAfter = (...edits) => {
    const { channel, channels } = applyEdits(merged, edits).speakers.at(-1);
    return { channel, channels };
  };
  expect(placeAfter(merge('s001', 's004'), merge('s003', 's004'))).toEqual({ channels: [0, 1, 2] });
  expect(placeAfter(assign(0, 1, 'new'))).toEqual({ channels: [0, 1] });
  expect(placeAfter(assign(20, 21, 'new'), merge('s001', 's005'))).toEqual({});
});

test('a voice follows its speech only while that stays together', () => {
  const sources = (speaker, ...edits) => sourcesOf(speaker, talk, edits, applyEdits(talk, edits));
  expect(sources('s001', merge('s003', 's002'), merge('s002', 's001'))).toEqual(['s001', 's002', 's003']);
  expect(sources('s001', assign(0, 1, 's002'))).toEqual(['s001']);
  expect(sources('s001', assign(21, 25, 'new'))).toEqual([]);
  expect(sources('s004', assign(21, 25, 'new'))).toEqual([]);
  expect(sources('s004', assign(16, 20, 'new'))).toEqual(['s003']);
  const spokenOver = resultOf([
    ['s001', 0, 10],
    ['s002', 2, 8],
  ]);
  expect(sourcesOf('s001', spokenOver, [], spokenOver)).toEqual(['s001']);
});

test('random edits agree with a model that keeps a set of speakers for each second', () => {
  const random = seededRandom(17);
  const below = (limit) => Math.floor(random() * limit);
  const heardIn = ({ segments }) =>
    Array.from({ length: 30 }, (_, at) =>
      segments
        .filter(({ start, end }) => start <= at && at < end)
        .map(({ speaker }) => speaker)
        .sort(),
    );
  for (let round = 0; round < 50; round++) {
    let [result, seconds] = [talk, heardIn(talk)];
    for (let step = 0; step < 8; step++) {
      const [a, b] = [0, 1].map(() => result.speakers[below(result.speakers.length)].id);
      const [start, isMerge] = [below(25), a !== b && random() < 0.2];
      const end = start + 1 + below(5);
      const from = seconds[start].includes(a) ? a : undefined;
      result = applyEdits(result, [isMerge ? merge(a, b) : assign(start, end, b, from)]);
      seconds = seconds.map((ids, at) => {
        if (!isMerge && (at < start || at >= end)) return ids;
        return isMerge || from ? [...new Set(ids.map((id) => (id === a ? b : id)))].sort() : [b];
      });
      expect(heardIn(result)).toEqual(seconds);
      for (const { id, seconds: total } of result.speakers)
        expect(total).toBe(seconds.filter((ids) => ids.includes(id)).length);
    }
  }
});
