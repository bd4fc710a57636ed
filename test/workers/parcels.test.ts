import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packCommands, packReplies, unpackCommands, unpackReplies } from '../../src/workers/parcels.js';
import { emptyBatch } from '../../src/workers/scheduler.js';

test('each stream gets its own bytes and orders, in their order', () => {
  const order = fc.oneof(
    fc.uint8Array().map((bytes) => ({ type: 'audio', bytes })),
    fc.nat().map((seconds) => ({ type: 'gap', seconds })),
  );
  const spelledOut = (orders) => orders.flatMap((each) => (each.bytes ? [...each.bytes] : [each]));
  const property = fc.property(fc.array(fc.array(order)), (lists) => {
    const streams = new Map(lists.map((orders, id) => [id, { orders, readAt: 1000 + id }]));
    const audioBytes = lists.flat().reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0);
    const batch = unpackCommands(structuredClone(packCommands(streams, audioBytes)));
    for (const [id, { orders, readAt }] of streams) {
      const own = batch.filter((entry) => entry[0] === id && entry[2] === readAt).map((entry) => entry[1]);
      expect(spelledOut(own)).toEqual(spelledOut(orders));
      expect(own.some(({ bytes }, index) => bytes && own[index + 1]?.bytes)).toBe(false);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('replies come out as they went in', () => {
  const replies = [
    [3, { type: 'message', json: '{"name":"Zoë"}' }],
    [0, { type: 'done', cost: 5 }],
    [3, { type: 'ended', resultJson: '{}' }],
  ];
  const unpacked = [];
  unpackReplies(structuredClone(packReplies({ ...emptyBatch(), replies })), (...reply) => unpacked.push(reply));
  expect(unpacked).toEqual(replies);
});
