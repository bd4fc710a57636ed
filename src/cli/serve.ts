import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { WhospokeError } from '../errors.js';
import { resolveSettings, settingsSchema } from '../server/settings/settings.js';
import { addFlags, readFlags } from './flags.js';
import { listenUntilSignal } from './listen.js';

/**
 * Every thread compiles its code while the first calls come in. With a fifth of V8's usual inlining that takes half
 * the time, and the code is no slower, since its inner loops are kernels.
 */
const COMPILER_FLAG = '--max-inlined-bytecode-size-cumulative=200';

export function serveCommand(): Command {
  const command = new Command('serve')
    .description('Run the service.')
    .addHelpText('after', '\nEach setting can also be a variable: --max-sessions is WHOSPOKE_MAX_SESSIONS.');
  return addFlags(command, settingsSchema).action(async () => {
    const settings = resolveSettings(readFlags(command, settingsSchema), process.env);
    const { buildApp } = await import('../server/app.js');
    const app = await buildApp(settings);
    // Once the threads have started, because a changed flag keeps them from using Node's cached code.
    app.addHook('onListen', async () => setFlagsFromString(COMPILER_FLAG));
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
