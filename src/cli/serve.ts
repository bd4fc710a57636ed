import { Command } from 'commander';
import { resolveSettings, settingsSchema } from '../server/settings.js';
import { addFlags, readFlags } from './flags.js';
import { listenUntilSignal } from './listen.js';

export function serveCommand(): Command {
  const command = new Command('serve')
    .description('Run the service.')
    .addHelpText('after', '\nEach setting can also be a variable: --max-sessions is WHOSPOKE_MAX_SESSIONS.');
  return addFlags(command, settingsSchema).action(async () => {
    const settings = resolveSettings(readFlags(command, settingsSchema), process.env);
    const { buildApp } = await import('../server/app.js');
    const app = await buildApp(settings);
    await listenUntilSignal(app, settings, () => app.drain());
  });
}
