import { describe, expect, it } from 'vitest';
import { Reporter } from '../../src/diarizers/tuned/reporter.js';
import { segments } from '../support/segments.js';

const people = Object.fromEntries(['ann', 'bob', 'cy', 'dee'].map((is) => [is, { is }]));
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

it('guesses the numbers that newcomers would get, and keeps them free', () => {
  const reporter = afterTwoTurns(true);
  reporter.merge([{ speaker: people.bob, into: people.ann }]);
  const guessed = reporter.guess(turns('ann 9-11, cy 11-12, dee 12-13, cy 13-14'));
  expect(guessed.map(({ speaker, start }) => [speaker, start])).toEqual([
    [0, 10],
    [1, 11],
    [people.dee, 12],
    [1, 13],
  ]);
  reporter.extend(turns('dee 10-12'), 12);
  expect(said(reporter)).toEqual(['speaker 1', '10-12: 1 10-12']);
});

describe('a name', () => {
  const given = (name) => ({ name, isNameGiven: true });

  /** `names` gives the name that each number was last announced with. */
  function afterNaming(readings) {
    const reporter = new Reporter(true, 100, (speaker) => readings[speaker.is] ?? {});
    const held = [];
    function names() {
      for (const { type, speaker, traits } of reporter.takeEvents())
        if (type === 'speaker') held[speaker] = traits.name;
      return held;
    }
    reporter.extend(turns('ann 0-4, bob 5-8, cy 8-10'), 10);
    return { reporter, names, merge: (a, b) => reporter.merge([{ speaker: people[a], into: people[b] }]) };
  }

  it.each([
    ['passes on at once if it was given', { bob: given('Bo') }, 'Bo'],
    ['does not pass on if it was only recognised', { bob: { name: 'Bo' } }, undefined],
    ["yields to the heir's own", { bob: given('Bo'), ann: { name: 'Ann' } }, 'Ann'],
  ])('%s', (_, readings, name) => {
    const { names, merge } = afterNaming(readings);
    merge('bob', 'ann');
    expect(names()[0]).toBe(name);
  });

  it('moves to the lower number, and through further merges', () => {
    const { names, merge } = afterNaming({ cy: given('Cy') });
    merge('bob', 'cy');
    expect(names()[1]).toBe('Cy');
    merge('cy', 'dee');
    merge('dee', 'ann');
    expect(names()[0]).toBe('Cy');
  });

  it('leaves its heir for good when the person is heard apart again', () => {
    const readings = { bob: given('Bo'), dee: { name: 'Bo' } };
    const { reporter, names, merge } = afterNaming(readings);
    merge('bob', 'ann');
    reporter.extend(turns('dee 10-12'), 12);
    expect(names()).toEqual([undefined, 'Bo', undefined]);
    readings.dee = {};
    reporter.describe();
    expect(names()).toEqual([undefined, undefined, undefined]);
  });
});
