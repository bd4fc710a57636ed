// The entry point of a worker thread.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { connectNetworks, type NetworksHandle } from '../pretrained/sharing.js';
import { type CommandParcel, packReplies, unpackCommands } from './parcels.js';
import { rehearse } from './rehearsal.js';
import { useNetworks } from './resources.js';
import { emptyBatch, Scheduler } from './scheduler.js';

/** A thread that has this many streams may be filling up, and rehearses in its spare time. */
const REHEARSING_STREAMS = 40;

const port = parentPort as MessagePort;
const scheduler = new Scheduler(requestRound);
const rehearsal = rehearse();
let isRoundComing = false;

function requestRound(): void {
  if (isRoundComing) return;
  isRoundComing = true;
  setImmediate(() => {
    isRoundComing = false;
    const replies = scheduler.runRound();
    if (replies) port.postMessage(packReplies(replies));
    if (scheduler.hasWork || (scheduler.streamCount >= REHEARSING_STREAMS && !rehearsal.next().done)) requestRound();
  });
}

port.on('message', (message: CommandParcel | NetworksHandle) => {
  if ('items' in message) scheduler.accept(unpackCommands(message));
  else useNetworks(connectNetworks(message, () => scheduler.isServingAhead));
  requestRound();
});

// The first batch says that everything has loaded.
port.postMessage(packReplies(emptyBatch()));
