import { access, constants, readFile } from 'node:fs/promises';
import { pMapIterable } from 'p-map';
import { isUserError, WhospokeError } from '../errors.js';
import { messageOf } from '../file-faults.js';
import { BUILT_IN_MODELS } from '../models/built-in.js';
import type { Model } from '../models/model.js';
import type { ModelSettings } from '../pretrained/model-files.js';
import { type LoadedNetworks, loadNetworks } from '../pretrained/networks.js';
import type { Options } from '../protocol/options.js';
import type { Recogniser } from '../protocol/recogniser.js';
import type { Result } from '../protocol/result.js';
import { diarizeAndTranscribe } from '../transcription/diarize-and-transcribe.js';
import { CORES } from '../workers/cores.js';
import type { Input } from './inputs.js';
import { noteOf } from './notes.js';
import { withProgress } from './progress.js';

/** How far the others may run ahead of a long recording whose result must be printed first. */
const MAX_UNPRINTED_RESULTS = 1000;

interface Plan {
  options: Options;
  model: Model | undefined;
  /** Where the networks of `preset=accurate` come from. */
  pretrained: ModelSettings;
  recogniser: Recogniser | undefined;
  /** Saves a result as soon as it is there, and gives what to print in its turn. */
  deliver(input: Input, result: Result): Promise<string>;
}

interface Engine {
  diarize(input: Input, onProgress: (share: number) => void): Promise<Result>;
  close?(): Promise<void>;
}

/** Diarizes on every core, and prints in the order of the inputs. A bad file fails the run but does not stop it. */
export async function diarizeAll(inputs: Input[], plan: Plan): Promise<void> {
  const { options, model, pretrained, recogniser, deliver } = plan;
  const needsNetworks = options.preset === 'accurate' && inputs.length > 0;
  const networks = needsNetworks
    ? await withProgress((onProgress) => loadNetworks({ ...pretrained, onProgress }))
    : undefined;
  const concurrency = Math.max(1, Math.min(inputs.length, CORES));
  const engine: Engine =
    concurrency > 1
      ? await inProcesses(concurrency, plan, networks)
      : {
          diarize: ({ path, participants }, onProgress) =>
            diarizeAndTranscribe(participants?.map((path) => ({ path })) ?? path, options, {
              model,
              recogniser,
              networks,
              onProgress,
            }),
          close: networks?.close,
        };
  await withProgress(async (report, print) => {
    let filesDone = 0;
    async function run(input: Input): Promise<{ text?: string; notes: string[]; failed?: true }> {
      const { path } = input;
      let done = 0;
      function advance(share: number): void {
        filesDone += share - done;
        done = share;
        report(filesDone / inputs.length, path);
      }
      try {
        const result = await engine.diarize(input, advance);
        const notes = (result.warnings ?? []).map(({ message }) => noteOf('warning', message, path));
        return { text: await deliver(input, result), notes };
      } catch (error) {
        if (!isUserError(error)) throw error;
        return { notes: [noteOf('error', messageOf(error), path)], failed: true };
      } finally {
        advance(1);
      }
    }
    const backpressure = concurrency + MAX_UNPRINTED_RESULTS;
    for await (const { text, notes, failed } of pMapIterable(inputs, run, { concurrency, backpressure })) {
      if (text) print(process.stdout, text);
      for (const note of notes) print(process.stderr, note);
      if (failed) process.exitCode = 1;
    }
  }).finally(() => engine.close?.());
}

async function inProcesses(
  concurrency: number,
  { options, model, recogniser }: Plan,
  networks?: LoadedNetworks,
): Promise<Engine> {
  // They have been tried, and each process runs its own.
  await networks?.close();
  const { TaskCrash, TaskRunner } = await import('../workers/task-runner.js');
  const { modelFile } = await import('../store/model-files.js');
  const name = 'model' in options ? options.model : undefined;
  const isFile = model && name && !BUILT_IN_MODELS.includes(name);
  const resources = {
    model: isFile ? modelFile(model.id, await readFile(name)) : undefined,
    networkFiles: networks?.files,
  };
  const runner = new TaskRunner(concurrency);
  return {
    async diarize({ path }, onProgress) {
      // The system's refusal to read a file would end the process, and reach us as a stack trace.
      await access(path, constants.R_OK).catch((error) => {
        if (error.code !== 'ENOENT') throw error;
      });
      return runner.run('diarize', { path, options, resources, recogniser }, { onProgress }).catch((error) => {
        throw error instanceof TaskCrash
          ? new WhospokeError('worker_died', `Its process died. ${error.message}`)
          : error;
      });
    },
    close: () => runner.close(),
  };
}
