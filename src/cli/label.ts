import { Command, Option } from 'commander';
import { assertFile } from '../file-faults.js';
import { type TranscriptFormat, transcriptFormats } from '../timeline/transcript/formats.js';

export function labelCommand(): Command {
  return new Command('label')
    .description('Put a speaker on each word or cue of a transcript.')
    .argument('<result>', "Who spoke when: a result or a job in JSON, or one recording's RTTM.")
    .argument('<transcript>', "A recogniser's JSON, SRT or WebVTT.")
    .addOption(
      new Option('--format <format>', "The format to write. By default it is the transcript's own.").choices(
        transcriptFormats,
      ),
    )
    .action(async (resultPath: string, transcriptPath: string, { format }: { format?: TranscriptFormat }) => {
      const { readBytes } = await import('./annotation-files.js');
      const { readResult } = await import('./result-file.js');
      const { labelInPieces } = await import('../timeline/transcript/label.js');
      for (const path of [resultPath, transcriptPath]) await assertFile(path);
      const result = await readResult(resultPath);
      for (const piece of labelInPieces(result, readBytes(transcriptPath), format).pieces) process.stdout.write(piece);
    });
}
