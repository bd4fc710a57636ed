import { Command } from 'commander';
import { resolveSettings, workerSettingsSchema } from '../server/settings/settings.js';
import { addFlags, readFlags } from './flags.js';
import { listenUntilSignal } from './listen.js';

export function workerCommand(): Command {
  const command = new Command('worker')
    .description("Run a cluster's jobs.")
    .addHelpText('after', '\nEach setting can also be a variable: --database-url is WHOSPOKE_DATABASE_URL.');
  return addFlags(command, workerSettingsSchema).action(async () => {
    const settings = resolveSettings(readFlags(command, workerSettingsSchema), process.env, workerSettingsSchema);
    const { buildWorkerApp } = await import('../server/worker-app.js');
    await listenUntilSignal(await buildWorkerApp(settings), settings);
  });
}
