// How batches cross between threads. Cloning an object costs about a microsecond on each side, and a view of a buffer
// more, so the common items, which are audio and messages, travel as bare numbers and strings.
import type { CommandBatch, Order, Reply, ReplyBatch } from './commands.js';

export interface CommandParcel {
  /** For each order its stream, then the order or the length of its audio, then when it was read. */
  items: (number | Order)[];
  /** All the audio, end to end. It can be handed over without a copy. */
  audio: Uint8Array<ArrayBuffer>;
}

export interface ReplyParcel extends Omit<ReplyBatch, 'replies'> {
  /** For each reply its stream, then the reply or the JSON of its message. */
  items: (number | string | Reply)[];
}

/** One stream's part of a batch. */
export interface StreamOrders {
  orders: Order[];
  readAt: number;
}

/** Audio messages in a row travel as one. */
export function packCommands(streams: Map<number, StreamOrders>, audioBytes: number): CommandParcel {
  // A socket's buffers are views of shared pools, which would be cloned whole.
  const audio = Buffer.allocUnsafeSlow(audioBytes);
  const items: CommandParcel['items'] = [];
  let [start, end] = [0, 0];
  for (const [id, { orders, readAt }] of streams) {
    for (let index = 0; index < orders.length; index++) {
      const order = orders[index];
      if (order.type !== 'audio') {
        items.push(id, order, readAt);
        continue;
      }
      audio.set(order.bytes, end);
      end += order.bytes.length;
      if (orders.at(index + 1)?.type === 'audio') continue;
      items.push(id, end - start, readAt);
      start = end;
    }
  }
  return { items, audio };
}

export function unpackCommands({ items, audio }: CommandParcel): CommandBatch {
  const batch: CommandBatch = [];
  for (let index = 0, at = 0; index < items.length; index += 3) {
    let order = items[index + 1];
    if (typeof order === 'number') {
      order = { type: 'audio', bytes: audio.subarray(at, at + order) };
      at += order.bytes.length;
    }
    batch.push([items[index] as number, order, items[index + 2] as number]);
  }
  return batch;
}

export function packReplies({ replies, ...counts }: ReplyBatch): ReplyParcel {
  const items: ReplyParcel['items'] = [];
  for (const [id, reply] of replies) items.push(id, reply.type === 'message' ? reply.json : reply);
  return { items, ...counts };
}

export function unpackReplies({ items }: ReplyParcel, onReply: (stream: number, reply: Reply) => void): void {
  for (let index = 0; index < items.length; index += 2) {
    const reply = items[index + 1] as string | Reply;
    onReply(items[index] as number, typeof reply === 'string' ? { type: 'message', json: reply } : reply);
  }
}
