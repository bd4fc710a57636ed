import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { WhospokeError } from '../errors.js';
import { clusterOf } from '../server/settings/cluster-settings.js';
import { resolveSettings, storeSettingsSchema } from '../server/settings/settings.js';
import { StoreUnavailable } from '../store/faults.js';
import { addFlags, readFlags } from './flags.js';

export function copyStoreCommand(): Command {
  const command = new Command('copy-store')
    .description("Copy a stopped server's data folder into a cluster. It is safe to run again.")
    .addHelpText('after', '\nEach setting can also be a variable: --database-url is WHOSPOKE_DATABASE_URL.');
  return addFlags(command, storeSettingsSchema).action(async () => {
    const settings = resolveSettings(readFlags(command, storeSettingsSchema), process.env, storeSettingsSchema);
    const cluster = clusterOf(settings);
    if (!cluster)
      throw new WhospokeError('invalid_option', 'Name the cluster to copy into with WHOSPOKE_DATABASE_URL.');
    const folder = resolve(settings.data_dir);
    if (!existsSync(join(folder, 'whospoke.db'))) {
      throw new WhospokeError('not_found', `${folder} holds no store. Give the server's folder with --data-dir.`);
    }
    if (typeof cluster.audio === 'string' && isSameFolder(cluster.audio, join(folder, 'audio'))) {
      throw new WhospokeError('invalid_option', "WHOSPOKE_AUDIO_DIR must not be the store's own audio folder.");
    }
    const { openEmbeddedStore } = await import('../store/store.js');
    const { copyStore } = await import('../store/copy.js');
    const { joinCluster } = await import('../server/cluster.js');
    const from = await openEmbeddedStore(folder);
    try {
      const { store: to } = await joinCluster(cluster, console);
      const { counts, conflicts } = await copyStore(from, to).finally(() => to.close());
      const copied = Object.entries(counts).map(([table, count]) => `${table.replace('_', ' ')}: ${count}`);
      console.log(`Copied ${copied.join(', ')}.`);
      for (const conflict of conflicts) console.error(`conflict: ${conflict}`);
      if (conflicts.length > 0) process.exitCode = 1;
    } catch (error) {
      if (!(error instanceof StoreUnavailable)) throw error;
      throw new WhospokeError(
        'store_unavailable',
        `The copy stopped. Run the command again to continue it. ${error.message}`,
      );
    } finally {
      await from.close();
    }
  });
}

/** Through links and mounts too: the copy clears each recording's place before it writes there. */
function isSameFolder(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return a && b ? a.dev === b.dev && a.ino === b.ino : paths[0] === paths[1];
}
