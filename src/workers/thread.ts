// The entry point of a worker thread.
import { type MessagePort, parentPort } from 'node:worker_threads';
import type { CommandBatch } from './commands.js';
import { emptyBatch, Scheduler } from './scheduler.js';

const port = parentPort as MessagePort;
const scheduler = new Scheduler(requestRound);
let isRoundComing = false;

function requestRound(): void {
  if (isRoundComing) return;
  isRoundComing = true;
  setImmediate(() => {
    isRoundComing = false;
    const replies = scheduler.runRound();
    if (replies) port.postMessage(replies);
    if (scheduler.hasWork) requestRound();
  });
}

port.on('message', (batch: CommandBatch) => {
  scheduler.accept(batch);
  requestRound();
});

// The first batch says that everything has loaded.
port.postMessage(emptyBatch());
