import { diarizeFile, voiceprintOfFile } from '../diarizers/diarize-file.js';
import type { WhospokeError } from '../errors.js';
import { decodeModel } from '../models/model-file.js';
import type { ModelFile, Resources } from '../models/resources.js';
import type { Options } from '../protocol/options.js';
import type { Result } from '../protocol/result.js';
import type { TranscriptFormat } from '../timeline/transcript/formats.js';
import { labelTranscript } from '../timeline/transcript/label.js';
import { openResources } from './resources.js';

type OnProgress = (share: number) => void;

/** The work on users' files, any of which could be slow or harmful enough to need a process of its own. */
export const tasks = {
  diarize(
    { path, options, resources }: { path: string; options: Options; resources: Resources },
    onProgress: OnProgress,
  ) {
    return diarizeFile(path, options, { ...openResources(resources), onProgress });
  },

  voiceprint({ path, model }: { path: string; model: ModelFile }) {
    return voiceprintOfFile(path, openResources({ model }));
  },

  labelTranscript({ result, bytes, format }: { result: Result; bytes: Uint8Array; format?: TranscriptFormat }) {
    return labelTranscript(result, bytes, format);
  },

  inspectModel({ id, bytes }: ModelFile) {
    const { kind, card } = decodeModel(bytes, id);
    return { kind, card };
  },
};

export type TaskName = keyof typeof tasks;
export type TaskInput<Name extends TaskName> = Parameters<(typeof tasks)[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof tasks)[Name]>>;

/** What a task's process is told: to run a task, or to work for only a share of the time. */
export type TaskOrder = { type: 'run'; name: TaskName; input: unknown } | { type: 'pace'; share: number };

export type TaskReport =
  | { type: 'progress'; share: number }
  | { type: 'output'; output: unknown }
  | ({ type: 'refusal' } & Pick<WhospokeError, 'code' | 'message'>);
