import { readFileSync } from 'node:fs';
import { parseStreamQuery } from '../protocol/messages.js';
import type { Order, ReplyBatch } from './commands.js';
import { Scheduler } from './scheduler.js';

/** By a path that is the same from src/ and from dist/. */
const SAMPLE = new URL('../../samples/conversation.wav', import.meta.url);
const MESSAGE_BYTES = 3200;
const MESSAGES_PER_CHECKPOINT = 50;
/** The messages in each call. V8 notes what a function does only after several calls of it, so many calls must end. */
const CALLS = [...Array<number>(12).fill(35), ...Array<number>(6).fill(125), 400];

/**
 * Plays short calls from start to end, a round at a time. Code that was compiled before any call had ended is thrown
 * away when the first one does, and a full server cannot spare the time to compile it again.
 */
export function* rehearse(): Generator<ReplyBatch | undefined, void> {
  const wav = readFileSync(SAMPLE);
  const pcm = wav.subarray(wav.indexOf('data') + 8);
  const scheduler = new Scheduler(() => {});
  for (const [id, messages] of CALLS.entries()) {
    const orders: Order[] = [{ type: 'open', resources: {}, ...parseStreamQuery({}) }];
    for (let index = 0; index < messages; index++) {
      orders.push({ type: 'audio', bytes: pcm.subarray(index * MESSAGE_BYTES, (index + 1) * MESSAGE_BYTES) });
      if ((index + 1) % MESSAGES_PER_CHECKPOINT === 0) orders.push({ type: 'question', about: 'checkpoint' });
    }
    orders.push({ type: 'end' });
    scheduler.accept(orders.map((order) => [id, order, Date.now()]));
    while (scheduler.hasWork) yield scheduler.runRound();
    scheduler.accept([[id, { type: 'close' }, Date.now()]]);
  }
}
