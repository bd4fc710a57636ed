// The entry point of a worker thread.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { connectNetworks, type NetworksHandle } from '../pretrained/sharing.js';
import { type CommandParcel, packReplies, unpackCommands } from './parcels.js';
import { useNetworks } from './resources.js';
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
    if (replies) port.postMessage(packReplies(replies));
    if (scheduler.hasWork) requestRound();
  });
}

port.on('message', (message: CommandParcel | NetworksHandle) => {
  if ('items' in message) scheduler.accept(unpackCommands(message));
  else useNetworks(connectNetworks(message, () => scheduler.isServingAhead));
  requestRound();
});

// The first batch says that everything has loaded.
port.postMessage(packReplies(emptyBatch()));
