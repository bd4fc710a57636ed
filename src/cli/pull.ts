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
      `
Each setting can also be a variable: --model-dir is WHOSPOKE_MODEL_DIR.

These variables control the download, here and in the other commands:
  HF_ENDPOINT              A mirror of the hub that needs no login.
  HF_HUB_OFFLINE           With 1, nothing is downloaded.
  HF_HUB_DOWNLOAD_TIMEOUT  Seconds to wait for data, up to 300. (default: 30)
  HTTPS_PROXY, HTTP_PROXY  A proxy.
  NO_PROXY                 The hosts that are reached without it.
  NODE_EXTRA_CA_CERTS      The certificate of a proxy that inspects TLS.`,
    )
    .action(async () => {
      const flags = modelSettingsOf(
        parseFields(pretrainedSettingsSchema, readFlags(command, pretrainedSettingsSchema)),
      );
      const { files, close } = await withProgress((onProgress) => loadNetworks({ ...flags, threads: 1, onProgress }));
      await close();
      for (const file of [files.segmentation, files.speaker]) if (file) console.log(`${file.id} is in ${file.path}`);
    });
}
