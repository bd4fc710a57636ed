import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { Captions } from '../../src/client/captions.js';
import { connect } from '../../src/client/index.js';
import { utterancesOf } from '../../src/timeline/join/utterances.js';
import { segments } from '../support/segments.js';
import { samplePcm, startService } from '../support/service.js';
import { words } from '../support/words.js';

function scripted() {
  const messages = new PassThrough({ objectMode: true });
  const captions = new Captions(messages);
  const updates = captions[Symbol.asyncIterator]();
  const label = (from, to, text) => messages.write({ type: 'segments', from, to, segments: segments(text) });
  const next = async () => {
    const { value } = await updates.next();
    return value && [value.from, ...value.utterances.map(({ speaker, text }) => `${speaker}: ${text}`)];
  };
  return { messages, captions, label, next };
}

test('shows words at once, and corrects them when the labels or the words change', async () => {
  const { messages, captions, label, next } = scripted();
  captions.add(words('Hello. 0-1'));
  expect(await next()).toEqual([0, 'null: Hello.']);
  label(0, 1, 'a 0-1');
  expect(await next()).toEqual([0, 'a: Hello.']);
  captions.add(words('Hi 1.5-2 their 2-2.5'));
  expect(await next()).toEqual([0, 'a: Hello. Hi their']);
  label(1, 3, 'b 1.5-2.5');
  expect(await next()).toEqual([0, 'a: Hello.', 'b: Hi their']);
  captions.retract(2);
  captions.add(words('there. 2-2.5'));
  expect(await next()).toEqual([1, 'b: Hi there.']);
  messages.end();
  captions.add(words('Bye. 5-6'));
  captions.end();
  expect(await next()).toEqual([2, 'b: Bye.']);
  expect(await next()).toBeUndefined();
});

test('reads only recent words for a new one, and corrects old ones after a merge', async () => {
  const { captions, label, next } = scripted();
  let reads = 0;
  captions.add([
    {
      start: 0,
      end: 1,
      get word() {
        reads++;
        return 'First.';
      },
    },
  ]);
  label(0, 200, Array.from({ length: 100 }, (_, turn) => `${'ab'[turn % 2]} ${2 * turn}-${2 * turn + 1}`).join(', '));
  await new Promise(setImmediate);
  for (let turn = 1; turn < 100; turn++) {
    if (turn === 50) reads = 0;
    captions.add(words(`Yes. ${2 * turn}-${2 * turn + 1}`));
    expect((await next()).at(-1)).toBe(`${'ab'[turn % 2]}: Yes.`);
  }
  expect([reads, captions.utterances.length]).toEqual([0, 100]);
  label(2, 3, 'a 2-3');
  expect((await next()).slice(0, 2)).toEqual([0, 'a: First. Yes. Yes.']);
});

test("throws the session's error, and refuses what is not a word", async () => {
  const { messages, captions, next } = scripted();
  expect(() => captions.add([{ text: 'Hi', start: 0, end: 1 }])).toThrow(/must be like/);
  messages.destroy(new Error('The connection was lost.'));
  await expect(next()).rejects.toThrow('connection was lost');
});

test('ends a real session with the utterances of its result', async () => {
  const stream = await connect((await startService()).url);
  const captions = new Captions(stream);
  const shown = [];
  const reading = (async () => {
    for await (const { from, utterances } of captions) shown.splice(from, Infinity, ...utterances);
  })();
  const all = Array.from({ length: 90 }, (_, at) => ({
    word: at % 4 ? 'so' : 'yes.',
    start: at / 2,
    end: at / 2 + 0.4,
  }));
  captions.add(all.slice(0, 40));
  await stream.send(samplePcm());
  const result = await stream.end();
  captions.add(all.slice(40));
  captions.end();
  await reading;
  expect(new Set(shown.map(({ speaker }) => speaker)).size).toBe(3);
  expect(shown).toEqual(utterancesOf(all, result));
});
