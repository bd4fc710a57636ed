import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Command, Option } from 'commander';
import { modelSettingsOf, pretrainedSettingsSchema } from '../pretrained/settings.js';
import { parseFields } from '../protocol/fields.js';
import { fileOptionsSchema, resolveOptions } from '../protocol/options.js';
import { forParticipants } from '../protocol/participants.js';
import { recogniserOf, recogniserSettingsSchema, recogniserVariables, required } from '../protocol/recogniser.js';
import type { Result } from '../protocol/result.js';
import { type ExportFormat, exportFormats, exportResult, exportTypes } from '../timeline/export.js';
import { oneLine } from '../timeline/labels.js';
import { missingWords } from '../transcription/faults.js';
import { drawChart, screenOf } from './chart.js';
import { addFlags, readFlags } from './flags.js';
import { describePassedOver, type Input, listInputs, listParticipants } from './inputs.js';

interface Flags {
  format: ExportFormat;
  out?: string;
  skipExisting?: boolean;
  participants?: boolean;
}

/** These need a live stream or a server. They have flags only so that the refusal can say so. */
const REFUSED_OPTIONS = ['latency', 'revise', 'group', 'keep_voiceprints'];

export function diarizeCommand(): Command {
  const command = new Command('diarize')
    .description('Say who spoke when in recordings, with no server.')
    .argument('<file...>', 'Recordings, or folders of them.')
    .addOption(
      new Option('--format <format>', 'The format of the results. Without this flag, a terminal shows a chart.')
        .choices(exportFormats)
        .default('json'),
    )
    .option('--participants', 'The files are one recording, with a file for each participant.')
    .option('--out <dir>', 'Write a file for each recording here, mirroring the input folders.')
    .option('--skip-existing', 'Pass over recordings whose result is already in --out.');
  for (const schema of [fileOptionsSchema, pretrainedSettingsSchema, recogniserSettingsSchema])
    addFlags(command, schema, REFUSED_OPTIONS);
  return command.action(async (names: string[], { format, out, skipExisting, participants }: Flags) => {
    if (skipExisting && out === undefined) command.error('error: --skip-existing needs --out.');
    const options = readFlags(command, fileOptionsSchema);
    const { loadModel } = await import('../models/load.js');
    const model = typeof options.model === 'string' ? await loadModel(options.model) : undefined;
    const resolved = resolveOptions(options, { batch: true, modelKind: model?.kind });
    const pretrained = modelSettingsOf(
      parseFields(pretrainedSettingsSchema, readFlags(command, pretrainedSettingsSchema)),
    );
    const settings = { ...recogniserVariables(process.env), ...readFlags(command, recogniserSettingsSchema) };
    const recogniser = resolved.transcribe ? required(recogniserOf(settings)) : undefined;

    const { inputs, passedOver } = await (participants ? listParticipants : listInputs)(names);
    const files = inputs[0].participants;
    const fitted = files ? forParticipants(resolved, options, files) : resolved;
    if (passedOver.length > 0) console.error(describePassedOver(passedOver));
    const targetOf = ({ stem }: Input) =>
      out === undefined ? undefined : join(out, `${stem}.${exportTypes[format].extension}`);
    const pending = inputs.filter((input) => !(skipExisting && existsSync(targetOf(input) ?? '')));
    const draws = process.stdout.isTTY && (out !== undefined || command.getOptionValueSource('format') === 'default');

    /** What to print for one result, once it is saved. */
    async function deliver(input: Input, result: Result): Promise<string> {
      const lacksWords = missingWords(result) !== undefined;
      if (lacksWords) process.exitCode = 1;
      // Under another name, so that --skip-existing does not pass over the recording next time.
      const target = targetOf(lacksWords ? { ...input, stem: `${input.stem}.no-words` } : input);
      const named = inputs.length > 1 && !target ? { file: input.path, ...result } : result;
      const text = exportResult(named, format, files ? input.stem : parse(input.path).name);
      if (target) await writeWhole(target, text);
      if (!draws) return target ? '' : text;
      return [oneLine(input.path), ...drawChart(result, screenOf(process.stdout)), '\n'].join('\n');
    }

    if (out !== undefined && pending.length > 0) await (await import('./outputs.js')).prepareFolder(join(out));
    const { diarizeAll } = await import('./diarize-all.js');
    // The long loops are in the kernels, and in a run of a few seconds V8 would spend more on inlining than it saves.
    setFlagsFromString('--max-inlined-bytecode-size=60');
    await diarizeAll(pending, { options: fitted, model, pretrained, recogniser, deliver });
  });
}

/** An interrupted run leaves no half result for --skip-existing to trust. */
async function writeWhole(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.part`, text);
  await rename(`${path}.part`, path);
}
