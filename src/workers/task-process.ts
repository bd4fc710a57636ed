// The entry point of a process that runs one task at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import { WhospokeError } from '../errors.js';
import { Brake } from './pacer.js';
import { killProcessGroup } from './process-group.js';
import { type TaskName, type TaskOrder, type TaskReport, taskNetworks, tasks } from './tasks.js';

const PROGRESS_MILLISECONDS = 500;
const SIGNAL_MILLISECONDS = 200;

const brake = new Brake(() => taskNetworks.cpuMilliseconds);

// The server is gone, however it ended.
const stop = () => killProcessGroup(process.pid);
process.on('disconnect', stop);

function report(message: TaskReport): void {
  process.send?.(message, (error: Error | null) => error && stop());
}

process.on('message', (order: TaskOrder) => {
  if (order.type === 'pace') return brake.set(order.share);
  taskNetworks.threads = order.threads;
  return run(order.name, order.input as never);
});

async function run(name: TaskName, input: never): Promise<void> {
  let reportedAt = performance.now();
  const onProgress = (share: number) => {
    if (performance.now() - reportedAt < PROGRESS_MILLISECONDS) return;
    reportedAt = performance.now();
    report({ type: 'progress', share });
  };
  try {
    report({ type: 'output', output: await tasks[name](input, onProgress) });
  } catch (error) {
    // After a fault of our own nothing in this process can be trusted. Its last words reach the server's log.
    if (!(error instanceof WhospokeError)) throw error;
    // A service manager signals one process after another. If ffmpeg came first, this one ends here and blames nothing.
    if (error.code === 'decoder_failed') await sleep(SIGNAL_MILLISECONDS);
    report({ type: 'refusal', code: error.code, message: error.message });
  } finally {
    brake.set(Infinity);
  }
}
