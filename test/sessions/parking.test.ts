import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Pipeline } from '../../src/diarizers/pipeline.js';
import { WhospokeError } from '../../src/errors.js';
import { parseStreamQuery } from '../../src/protocol/messages.js';
import { Session } from '../../src/sessions/session.js';
import { restoreResult } from '../../src/workers/label-journal.js';
import { Scheduler } from '../../src/workers/scheduler.js';
import { asynchronous } from '../support/asynchronous.js';
import { samplePcm } from '../support/service.js';

/** While `gate` is set, a session with the external id "remote" waits for it after its next block, and otherwise for a timer. */
const remote = vi.hoisted(() => ({ gate: undefined }));

vi.mock('../../src/diarizers/create.js', async (original) => {
  const { createDiarizer, ...rest } = await original();
  const createRemote = (options, format, settings) => {
    const { createMethod } = createDiarizer(options, format, settings);
    const createGated = (ownChannel) =>
      new Proxy(asynchronous(createMethod(ownChannel)), {
        get: (method, name) => (name === 'waiting' ? (remote.gate ?? method.waiting) : method[name]),
      });
    return new Pipeline(createGated, format, options);
  };
  return {
    ...rest,
    createDiarizer: (options, ...others) =>
      (options.external_id === 'remote' ? createRemote : createDiarizer)(options, ...others),
  };
});

function closeGate() {
  const gate = {};
  remote.gate = new Promise((resolve, reject) => Object.assign(gate, { resolve, reject })).finally(() => {
    remote.gate = undefined;
  });
  return gate;
}

function connection() {
  const self = {
    messages: [],
    bufferedAmount: 0,
    send: (text) => self.messages.push(JSON.parse(text)),
    pause: () => (self.isPaused = true),
    resume: () => (self.isPaused = false),
    close: (code) => (self.code = code),
    has: (type) => self.messages.some((message) => message.type === type),
    closed: () => vi.waitUntil(() => self.code, 30_000).then(() => self.messages.at(-1)),
  };
  return self;
}

/** Real sessions on a real scheduler. It runs on this thread, because a worker thread takes only the built-in methods. */
function startThread() {
  const listeners = [];
  const thread = { rounds: 0, workedMilliseconds: 0, isIdle: true };
  const work = async () => {
    if (!thread.isIdle) return;
    thread.isIdle = false;
    do {
      await nextTick();
      thread.rounds++;
      const batch = scheduler.runRound();
      thread.workedMilliseconds += batch ? batch.dueMilliseconds + batch.aheadMilliseconds : 0;
      for (const [id, reply] of batch?.replies ?? []) listeners[id](reply);
    } while (scheduler.hasWork);
    thread.isIdle = true;
  };
  const scheduler = new Scheduler(work);
  const pool = {
    addStream(onReply) {
      const id = listeners.push(onReply) - 1;
      return (order) => {
        scheduler.accept([[id, order, Date.now()]]);
        void work();
      };
    },
  };
  thread.open = (external_id) => {
    const client = connection();
    const session = new Session(
      client,
      { opener: { owner: 'ann' }, stream: { ...parseStreamQuery({ external_id }), resources: {} } },
      {
        pool,
        log: { info() {}, error() {} },
        idleSeconds: 600,
        resumeSeconds: 600,
        retentionSeconds: 600,
        onPresence() {},
        onClosed() {},
      },
    );
    onTestFinished(() => session.abort({ code: 'erased', message: 'The test is over.' }));
    const play = (from, to, sender = client) => session.receive(sender, samplePcm(to).subarray(32000 * from), true);
    return { session, client, play };
  };
  thread.labelsOf = (seconds) => {
    const { session, client, play } = thread.open('local');
    play(0, seconds);
    session.receive(client, Buffer.from('{"type":"end"}'), false);
    return client.closed().then(({ segments }) => segments);
  };
  return thread;
}

/** A session that has labelled 6 seconds, and is parked with the seventh. */
async function startParked() {
  const thread = startThread();
  const call = thread.open('remote');
  call.play(0, 6);
  call.session.receive(call.client, Buffer.from('{"type":"snapshot"}'), false);
  await vi.waitUntil(() => call.client.has('result'), 30_000);
  const gate = closeGate();
  onTestFinished(() => gate.resolve());
  call.play(6, 7);
  await vi.waitUntil(() => thread.isIdle, 30_000);
  return { thread, gate, ...call };
}

test('a parked stream takes no rounds, lets others finish, and then gives the usual labels', async () => {
  const { thread, gate, session, client } = await startParked();
  const { rounds } = thread;
  for (let tick = 0; tick < 100; tick++) await nextTick();
  expect(thread.rounds).toBe(rounds);

  const expected = await thread.labelsOf(7);
  expect(expected.length).toBeGreaterThan(0);
  session.finish('completed');
  gate.resolve();
  expect(await client.closed()).toMatchObject({ final: true, segments: expected });
});

test('a flush waits for a parked stream, and its answer reaches a client that has resumed meanwhile', async () => {
  const { gate, session, client } = await startParked();
  session.receive(client, Buffer.from('{"type":"flush"}'), false);
  const second = connection();
  session.resume(second);
  await vi.waitUntil(() => second.has('segments'), 30_000);
  expect(second.has('flushed')).toBe(false);
  gate.resolve();
  await vi.waitUntil(() => second.has('flushed'), 30_000);
  expect(second.messages.slice(-2)).toMatchObject([
    { type: 'segments', to: 7 },
    { type: 'flushed', to: 7 },
  ]);
});

test('the time for which a stream is parked is not counted as work', async () => {
  const { thread, gate, session, client } = await startParked();
  const anHour = 3_600_000;
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + anHour);
  onTestFinished(() => clock.mockRestore());
  session.finish('completed');
  gate.resolve();
  await client.closed();
  expect(thread.workedMilliseconds).toBeGreaterThan(0);
  expect(thread.workedMilliseconds).toBeLessThan(anHour);
});

test('a parked stream slows its sender, and loses none of the audio', async () => {
  const { thread, gate, session, client, play } = await startParked();
  play(7, 20);
  session.receive(client, Buffer.from('{"type":"end"}'), false);
  const expected = await thread.labelsOf(20);
  expect([client.isPaused, session.state]).toEqual([true, 'slowed']);
  gate.resolve();
  expect(await client.closed()).toMatchObject({ duration: 20, segments: expected });
});

test('a parked stream gives checkpoints, its result so far, and the past to a client that resumes', async () => {
  const { thread, gate, session, client, play } = await startParked();
  expect(JSON.parse(restoreResult(await session.ask('checkpoint'))).segments.length).toBeGreaterThan(0);
  expect(JSON.parse((await session.ask('result'))[0]).duration).toBeGreaterThanOrEqual(6);

  session.leave(client);
  const next = connection();
  session.resume(next);
  await vi.waitUntil(() => next.has('segments'), 30_000);
  expect(next.messages[0]).toMatchObject({ type: 'ready', received_bytes: 7 * 32000 });
  play(7, 8, next);
  session.finish('completed');
  gate.resolve();
  expect((await next.closed()).segments).toEqual(await thread.labelsOf(8));
});

test('a stream that is stopped while parked still gives checkpoints, and then ends with its labels', async () => {
  const { gate, session, client } = await startParked();
  session.stop({ code: 'shutting_down', message: 'The server stopped.' });
  expect(await session.ask('checkpoint')).toHaveLength(1);
  gate.resolve();
  expect(await client.closed()).toMatchObject({ duration: 7, warnings: [{ code: 'cut_short' }] });
});

test.each(['resolve', 'reject'])('a stream closed while parked stays closed when the wait ends by %s', async (end) => {
  const { thread, gate, session, client } = await startParked();
  session.abort({ code: 'erased', message: 'The session was erased.' });
  expect(client.messages.at(-1)).toMatchObject({ code: 'erased' });
  const { workedMilliseconds } = thread;
  gate[end](new Error('Too late.'));
  for (let tick = 0; tick < 100; tick++) await nextTick();
  expect(thread).toMatchObject({ workedMilliseconds, isIdle: true });
});

test.each([
  [new Error('The stage broke.'), 'internal_error'],
  [new WhospokeError('invalid_audio', 'The stage refused the audio.'), 'invalid_audio'],
])('a wait that fails with %s ends its own session alone', async (error, code) => {
  const { thread, gate, client } = await startParked();
  const expected = await thread.labelsOf(7);
  gate.reject(error);
  expect(await client.closed()).toMatchObject({ type: 'error', code, fatal: true });
  expect(await thread.labelsOf(7)).toEqual(expected);
});
