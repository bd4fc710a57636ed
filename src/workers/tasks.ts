import type { AudioSource } from '../audio/participant-files.js';
import { type FileSettings, voiceprintOfFile } from '../diarizers/diarize-file.js';
import type { WhospokeError } from '../errors.js';
import { decodeModel } from '../models/model-file.js';
import type { ModelFile, Resources, SpeakerVoiceprints } from '../models/resources.js';
import { embeddingIdOf } from '../models/voiceprints.js';
import type { Options } from '../protocol/options.js';
import type { Result } from '../protocol/result.js';
import type { TranscriptFormat } from '../timeline/transcript/formats.js';
import { labelTranscript } from '../timeline/transcript/label.js';
import { diarizeAndTranscribe, type Transcribing } from '../transcription/diarize-and-transcribe.js';
import { openResources } from './resources.js';
import { TaskNetworks } from './task-networks.js';

type OnProgress = (share: number) => void;

export const taskNetworks = new TaskNetworks();

async function open(resources: Resources) {
  return { ...openResources(resources), networks: await taskNetworks.open(resources.networkFiles) };
}

type Diarizing = { path: AudioSource; options: Options; resources: Resources } & Transcribing;

async function diarize(
  { path, options, resources, ...rest }: Diarizing & Pick<FileSettings, 'onVoiceprints'>,
  onProgress: OnProgress,
) {
  return diarizeAndTranscribe(path, options, { ...rest, ...(await open(resources)), onProgress });
}

/** The work on users' files, any of which could be slow or harmful enough to need a process of its own. */
export const tasks = {
  diarize,

  /** As `diarize`, with the voiceprints if the options say to keep them. */
  async job(input: Diarizing, onProgress: OnProgress) {
    const kept: { voiceprints?: SpeakerVoiceprints } = {};
    const result = await diarize({ ...input, onVoiceprints: (given) => (kept.voiceprints = given) }, onProgress);
    return { result, ...kept };
  },

  async voiceprint({ path, resources }: { path: string; resources: Resources }) {
    return voiceprintOfFile(path, await open(resources));
  },

  labelTranscript({ result, bytes, format }: { result: Result; bytes: Uint8Array; format?: TranscriptFormat }) {
    return labelTranscript(result, bytes, format);
  },

  /** What the voiceprints of a model's file give as their `model`. */
  embeddingId({ id, bytes }: ModelFile) {
    const model = decodeModel(bytes, id);
    return model.kind === 'tuned' ? embeddingIdOf(model) : undefined;
  },

  inspectModel({ id, bytes }: ModelFile) {
    const { kind, card } = decodeModel(bytes, id);
    return { kind, card };
  },
};

export type TaskName = keyof typeof tasks;
export type TaskInput<Name extends TaskName> = Parameters<(typeof tasks)[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof tasks)[Name]>>;

/** What a task's process is told: to run a task, with so many inference processes at most, or to keep to so many cores. */
export type TaskOrder =
  { type: 'run'; name: TaskName; input: unknown; threads: number } | { type: 'pace'; share: number };

export type TaskReport =
  | { type: 'progress'; share: number }
  | { type: 'output'; output: unknown }
  | ({ type: 'refusal' } & Pick<WhospokeError, 'code' | 'message'>);
