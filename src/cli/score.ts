import { Command, Option } from 'commander';
import { warn } from './notes.js';

export function scoreCommand(): Command {
  return new Command('score')
    .description('Measure the diarization error of a hypothesis against a reference.')
    .argument('<reference>', 'The true labels: an RTTM file, or a folder of them.')
    .argument('<hypothesis>', 'The labels to score, in the same form.')
    .option('--collar <seconds>', 'The time forgiven on each side of a reference boundary.', '0')
    .option('--uem <file>', 'Score only the spans in this UEM file, or folder of them.')
    .option('--skip-overlap', 'Leave out the time in which the reference has more than one speaker.', false)
    .addOption(new Option('--format <format>', 'How to print the scores.').choices(['table', 'json']).default('table'))
    .action(async (reference: string, hypothesis: string, { format, ...flags }) => {
      const { scoreFiles } = await import('./score-files.js');
      const { formatJson, formatTable, warningsOf } = await import('./score-report.js');
      const report = await scoreFiles(reference, hypothesis, flags);
      for (const warning of warningsOf(report)) warn(warning);
      console.log(format === 'json' ? formatJson(report) : formatTable(report));
    });
}
