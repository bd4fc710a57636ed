import { Command } from 'commander';
import { loadNetworks } from '../pretrained/networks.js';
import { withProgress } from './progress.js';

export function pullCommand(): Command {
  return new Command('pull')
    .description('Download the models of the accurate preset, and check that they run.')
    .option('--model-dir <value>', 'The folder for downloaded models. (default: ~/.cache/whospoke)')
    .option('--speaker-model <value>', 'campplus, the path of an ONNX file, or none. (default: campplus)')
    .addHelpText(
      'after',
      '\nEach setting can also be a variable: --model-dir is WHOSPOKE_MODEL_DIR.' +
        '\nHF_ENDPOINT names a mirror of the hub, and HTTPS_PROXY a proxy.',
    )
    .action(async (flags: { modelDir?: string; speakerModel?: string }) => {
      const { files, close } = await withProgress((onProgress) => loadNetworks({ ...flags, onProgress }));
      await close();
      for (const file of [files.segmentation, files.speaker]) if (file) console.log(`${file.id} is in ${file.path}`);
    });
}
