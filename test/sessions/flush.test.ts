import { expect, test } from 'vitest';
import { connect } from '../../src/client/index.js';
import { replay } from '../support/diarize.js';
import { BYTES_PER_SECOND, samplePcm, sampleWav, startService } from '../support/service.js';

const STOP_BYTES = 36.2 * BYTES_PER_SECOND;
const [before, after] = [
  samplePcm().subarray(0, Math.round(STOP_BYTES)),
  samplePcm(45).subarray(Math.round(STOP_BYTES)),
];

test.each(['', 'mode=telephone&preset=paper'])(
  'push-to-talk gets labels up to where it stopped (%s)',
  async (query) => {
    const { open, run } = await startService();
    const client = await open(query);
    client.send(before);
    client.send({ type: 'flush' });
    expect(await client.next('flushed')).toEqual({ type: 'flushed', to: 36.2 });
    expect(replay(client.messages).at(-1).end).toBe(36.2);
    client.send(after);
    expect((await client.end()).last).toEqual((await run(samplePcm(45), { query })).last);
  },
);

test('a client that resumes gets the flushed labels, and the answer that it may have missed', async () => {
  const { open } = await startService();
  const first = await open();
  first.send(before);
  first.send({ type: 'flush', id: 7 });
  await first.next('flushed');
  const second = await open(`resume=${first.messages[0].resume}`);
  expect(await second.next('flushed')).toEqual({ type: 'flushed', to: 36.2, id: 7 });
  const spans = (client) => replay(client.messages).map(({ start, end, speaker }) => [start, end, speaker]);
  expect(spans(second)).toEqual(spans(first));
});

test('a flush inside a header breaks nothing, and one after a few samples reaches their end', async () => {
  const { url } = await startService();
  const [wav, pcm] = [await connect(url), await connect(url)];
  expect(await wav.flush()).toBe(0);
  await wav.send(sampleWav.subarray(0, 20));
  expect(await wav.flush()).toBe(0);
  await wav.send(sampleWav.subarray(20, sampleWav.indexOf('data') + 8 + 3 * BYTES_PER_SECOND));
  expect([await wav.flush(), wav.labelledTo]).toEqual([3, 3]);
  await pcm.send(samplePcm(0.02));
  expect(await pcm.flush()).toBe(0.02);
  await Promise.all([wav.end(), pcm.end()]);
  await expect(pcm.flush()).rejects.toThrow('has ended');
});
