#!/usr/bin/env node
import { Command } from 'commander';
import { isUserError } from '../errors.js';
import { version } from '../version.js';

const commands = new Map<string, () => Promise<Command>>([
  ['serve', async () => (await import('./serve.js')).serveCommand()],
  ['stream', async () => (await import('./stream.js')).streamCommand()],
  ['diarize', async () => (await import('./diarize.js')).diarizeCommand()],
  ['label', async () => (await import('./label.js')).labelCommand()],
  ['score', async () => (await import('./score.js')).scoreCommand()],
  ['train', async () => (await import('./train.js')).trainCommand()],
  ['pull', async () => (await import('./pull.js')).pullCommand()],
  ['worker', async () => (await import('./worker.js')).workerCommand()],
  ['copy-store', async () => (await import('./copy-store.js')).copyStoreCommand()],
]);

const program = new Command('whospoke').description('Says who spoke when.').version(version);
// Loading is most of a short run, so a command that is named loads alone.
const named = commands.get(process.argv[2]);
for (const load of named ? [named] : commands.values()) program.addCommand(await load());

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  if (!isUserError(error)) throw error;
  const { messageOf } = await import('../file-faults.js');
  program.error(`error: ${messageOf(error)}`);
}
