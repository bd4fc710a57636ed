import { expect, it } from 'vitest';
import { Reporter } from '../../src/diarizers/tuned/reporter.js';
import { segments } from '../support/segments.js';

const people = { ann: {}, bob: {}, cy: {} };
const turns = (text) => segments(text).map((turn) => ({ ...turn, speaker: people[turn.speaker], confidence: 1 }));

/** The events since the last call, in a few words each. */
function said(reporter) {
  return reporter.takeEvents().map(({ type, speaker, into, from, to, labels }) => {
    if (type !== 'labels') return [type, speaker, into].join(' ').trim();
    return `${from}-${to}: ${labels.map((label) => `${label.speaker} ${label.start}-${label.end}`).join(', ')}`;
  });
}

function afterTwoTurns(revise, most = 100) {
  const reporter = new Reporter(revise, most, () => ({}));
  reporter.extend(turns('ann 0-4, bob 5-12'), 10);
  expect(said(reporter)).toEqual(['speaker 0', 'speaker 1', '0-10: 0 0-4, 1 5-10']);
  return reporter;
}

it('corrects from the first difference to the last, and says nothing if there is none', () => {
  const reporter = afterTwoTurns(true);
  reporter.correct(turns('ann 0-4, bob 5-12'));
  expect(said(reporter)).toEqual([]);
  reporter.correct(turns('ann 0-3, bob 5-7, cy 7-8, bob 8-12'));
  expect(said(reporter)).toEqual(['speaker 2', '3-8: 1 5-7, 2 7-8']);
});

it('leaves what is settled alone', () => {
  const reporter = afterTwoTurns(true);
  reporter.settle(6);
  reporter.correct(turns('ann 0-12'));
  expect(said(reporter)).toEqual(['6-10: 0 6-10']);
});

it('gives the number of a merged speaker to the next newcomer, while all its labels can be corrected', () => {
  const reporter = afterTwoTurns(true);
  reporter.merge([{ speaker: people.bob, into: people.ann }]);
  reporter.correct(turns('ann 0-4, ann 5-12'));
  expect(said(reporter)).toEqual(['5-10: 0 5-10']);
  expect(reporter.speakerNumbered(1)).toBe(people.ann);
  reporter.extend(turns('cy 10-12'), 12);
  reporter.giveUpVacant(Infinity);
  expect(said(reporter)).toEqual(['speaker 1', '10-12: 1 10-12']);
});

it('announces a merge that was held back once its time is settled', () => {
  const reporter = afterTwoTurns(true);
  reporter.merge([{ speaker: people.bob, into: people.ann }]);
  reporter.correct(turns('ann 0-4, ann 5-12'));
  reporter.extend(turns('ann 5-12'), 12);
  reporter.settle(11);
  expect(said(reporter).at(-1)).toBe('merge 1 0');
});

it('announces a merge of settled labels at once, after which nothing is left to correct', () => {
  const reporter = afterTwoTurns(true);
  reporter.settle(6);
  reporter.merge([{ speaker: people.bob, into: people.ann }]);
  reporter.correct(turns('ann 0-4, ann 5-12'));
  expect(said(reporter)).toEqual(['merge 1 0']);
});

it('passes a merged number on to a newcomer, if it may neither revise nor give another', () => {
  const reporter = afterTwoTurns(false, 2);
  reporter.merge([{ speaker: people.bob, into: people.ann }]);
  reporter.extend(turns('cy 10-12'), 12);
  expect(said(reporter)).toEqual(['speaker 1', '10-12: 1 10-12']);
});
