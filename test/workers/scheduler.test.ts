import { expect, onTestFinished, test, vi } from 'vitest';
import { parseStreamQuery } from '../../src/protocol/messages.js';
import { Scheduler } from '../../src/workers/scheduler.js';
import { samplePcm } from '../support/service.js';

const open = { type: 'open', resources: {}, ...parseStreamQuery({}) };
const audioOf = (bytes) => ({ type: 'audio', bytes });

/** A scheduler on a clock by which every turn takes a millisecond. */
function startScheduler() {
  let time = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => time++);
  onTestFinished(() => clock.mockRestore());
  return new Scheduler();
}

function sendAudio(scheduler, id, audio) {
  scheduler.accept([
    [id, open],
    [id, audioOf(audio)],
    [id, { type: 'end' }],
  ]);
}

const resultsIn = (batch) =>
  batch?.replies.filter(([, reply]) => reply.resultJson || /^{"type":"result"/.test(reply.json)).map(([id]) => id) ??
  [];

test('a stream that has caught up is served in the next round, however many have a backlog', () => {
  const scheduler = startScheduler();
  scheduler.accept([[0, open]]);
  for (let id = 1; id <= 20; id++) sendAudio(scheduler, id, samplePcm());
  scheduler.accept([
    [21, open],
    [21, { type: 'gap', seconds: 3600 }],
  ]);
  for (let round = 0; round < 20; round++) scheduler.runRound();

  scheduler.accept([[0, { type: 'snapshot' }]]);
  expect(resultsIn(scheduler.runRound())).toEqual([0]);
});

test('a live sender that has fallen behind catches up before the fast ones get more', () => {
  const scheduler = startScheduler();
  scheduler.accept([[0, open]]);
  for (let id = 1; id <= 20; id++) sendAudio(scheduler, id, samplePcm());
  for (let round = 0; round < 20; round++) scheduler.runRound();

  const audio = samplePcm(0.3);
  scheduler.accept([
    [0, audioOf(audio.subarray(0, 3200))],
    [0, audioOf(audio.subarray(3200, 6400))],
    [0, audioOf(audio.subarray(6400, 9600))],
    [0, { type: 'snapshot' }],
  ]);
  expect(resultsIn(scheduler.runRound())).toEqual([0]);
});

test('a huge message is taken in slices, so a short stream that came later finishes first', () => {
  const scheduler = startScheduler();
  sendAudio(scheduler, 0, samplePcm());
  sendAudio(scheduler, 1, samplePcm(3));
  const finished = [];
  while (scheduler.hasWork) finished.push(...resultsIn(scheduler.runRound()));
  expect(finished).toEqual([1, 0]);
});

test('a closed stream leaves no work behind', () => {
  const scheduler = startScheduler();
  sendAudio(scheduler, 0, samplePcm());
  scheduler.runRound();
  scheduler.accept([[0, { type: 'close' }]]);
  expect(scheduler.runRound()).toBeUndefined();
  expect(scheduler.hasWork).toBe(false);
});
