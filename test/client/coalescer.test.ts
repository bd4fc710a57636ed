import { expect, onTestFinished, test, vi } from 'vitest';
import { Coalescer, MESSAGE_BYTES } from '../../src/client/coalescer.js';

function start(bufferedAmount) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const sent = [];
  const socket = { bufferedAmount, send: (item) => sent.push(item) };
  return { sent, socket, writer: new Coalescer(socket) };
}

const bytes = (...values) => Uint8Array.from(values);

test('audio goes at once to a socket that is keeping up, after any that was held', () => {
  const { sent, socket, writer } = start(1);
  writer.send(bytes(1));
  socket.bufferedAmount = 0;
  writer.send(bytes(2));
  expect(sent).toEqual([bytes(1), bytes(2)]);
});

test('audio that would queue is joined, up to a text or a short wait', () => {
  const { sent, writer } = start(1);
  for (const item of [bytes(1), bytes(2, 3), 'gap', bytes(4), bytes(5)]) writer.send(item);
  expect(sent).toEqual([bytes(1, 2, 3), 'gap']);
  vi.runAllTimers();
  expect(sent).toEqual([bytes(1, 2, 3), 'gap', bytes(4, 5)]);
});

test('joined messages keep to their size, and nothing is sent after a clear', () => {
  const { sent, writer } = start(1);
  for (let i = 0; i < 9; i++) writer.send(new Uint8Array(MESSAGE_BYTES / 4));
  writer.clear();
  vi.runAllTimers();
  expect(sent.map(({ length }) => length)).toEqual([MESSAGE_BYTES, MESSAGE_BYTES]);
});
