import { Command } from 'commander';
import { loadNetworks } from '../pretrained/networks.js';
import { modelSettingsOf, pretrainedSettingsSchema } from '../pretrained/settings.js';
import { parseFields } from '../protocol/fields.js';
import { addFlags, readFlags } from './flags.js';
import { withProgress } from './progress.js';

export function pullCommand(): Command {
  const command = addFlags(new Command('pull'), pretrainedSettingsSchema);
  return command
    .description('Download the models of the accurate preset, and check that they run.')
    .addHelpText(
      'after',
      '\nEach setting can also be a variable: --model-dir is WHOSPOKE_MODEL_DIR.' +
        '\nHF_ENDPOINT names a mirror of the hub, and HTTPS_PROXY a proxy.',
    )
    .action(async () => {
      const flags = modelSettingsOf(
        parseFields(pretrainedSettingsSchema, readFlags(command, pretrainedSettingsSchema)),
      );
      const { files, close } = await withProgress((onProgress) => loadNetworks({ ...flags, onProgress }));
      await close();
      for (const file of [files.segmentation, files.speaker]) if (file) console.log(`${file.id} is in ${file.path}`);
    });
}
