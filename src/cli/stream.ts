import { parse } from 'node:path';
import { Command, Option } from 'commander';
import { audioFormatSchema } from '../protocol/audio-format.js';
import { parseFields } from '../protocol/fields.js';
import { optionsSchema, resolveOptions } from '../protocol/options.js';
import { type ExportFormat, exportFormats, exportResult } from '../timeline/export.js';
import { drawChart, screenOf } from './chart.js';
import { addFlags, readFlags } from './flags.js';
import { warn } from './notes.js';

export function streamCommand(): Command {
  const command = new Command('stream')
    .description('Send a recording to a running service, and print the result.')
    .argument('<file>', 'Any audio or video file, or - for raw PCM or WAV on standard input.')
    .addOption(new Option('--url <url>', "The server's address.").default('ws://127.0.0.1:8080').env('WHOSPOKE_URL'))
    .addHelpText('after', '\nIf the server has keys, put one in the variable WHOSPOKE_API_KEY.')
    .option('--realtime', 'Send the audio at the pace at which it would play.')
    .addOption(
      new Option('--format <format>', 'The format of the result. Without this flag, a terminal shows a chart.')
        .choices(exportFormats)
        .default('json'),
    );
  addFlags(command, optionsSchema);
  addFlags(command.optionsGroup('For raw PCM, on standard input or in a file:'), audioFormatSchema);
  return command.action(async (file: string, flags: { url: string; realtime?: boolean; format: ExportFormat }) => {
    const options = readFlags(command, optionsSchema);
    // Refused now rather than once standard input has something to say. Only the server knows its default preset.
    if (options.preset === undefined) parseFields(optionsSchema, options);
    else resolveOptions(options);
    const formatFlags = readFlags(command, audioFormatSchema);
    const isRaw = file === '-' || Object.keys(formatFlags).length > 0;
    const rawFormat = isRaw ? parseFields(audioFormatSchema, formatFlags) : undefined;
    const { streamRecording } = await import('./stream-recording.js');
    const result = await streamRecording(file, { url: flags.url, realtime: flags.realtime, options, rawFormat });
    for (const { message } of result.warnings ?? []) warn(message, file === '-' ? undefined : file);
    if (process.stdout.isTTY && command.getOptionValueSource('format') === 'default') {
      console.log(drawChart(result, screenOf(process.stdout)).join('\n'));
    } else {
      process.stdout.write(exportResult(result, flags.format, file === '-' ? 'stdin' : parse(file).name));
    }
  });
}
