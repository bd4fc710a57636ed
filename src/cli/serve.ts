import { Command } from 'commander';
import { WhospokeError } from '../errors.js';
import { resolveSettings, settingsSchema } from '../server/settings/settings.js';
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
    const lost = app.unstoredSessions();
    if (lost > 0) {
      throw new WhospokeError(
        'results_lost',
        `${lost} of the finished sessions could not be stored. The log gives the cause.`,
      );
    }
  });
}
