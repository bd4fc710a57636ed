import type { AudioSource } from '../audio/participant-files.js';
import { type FileSettings as DiarizingSettings, diarizeFile as findSpeakers } from '../diarizers/diarize-file.js';
import { builtInModel } from '../models/built-in.js';
import { type FileOptionsInput, resolveOptions, transcriptionOf } from '../protocol/options.js';
import { forParticipants } from '../protocol/participants.js';
import {
  type Recogniser,
  type RecogniserSettings,
  recogniserOf,
  recogniserVariables,
  required,
} from '../protocol/recogniser.js';
import type { Result, Warning } from '../protocol/result.js';
import { utterancesOf } from '../timeline/join/utterances.js';
import { missingWords, RecogniserFault } from './faults.js';
import type { Hints } from './recogniser-client.js';

const ESTIMATED_TIMES: Warning = {
  code: 'estimated_word_times',
  message: 'The recogniser timed only whole phrases, so words near a change of speaker may have the wrong speaker.',
};

export interface FileSettings extends DiarizingSettings, RecogniserSettings {}

export interface Transcribing {
  recogniser?: Recogniser;
  hints?: Omit<Hints, 'language'>;
}

/**
 * Diarizes a recording of any format, or with a list of paths one that has a file for each participant. `transcribe`
 * adds the words, from the recogniser that the settings name, or else the one in the `WHOSPOKE_ASR_*` variables. If
 * that fails, the error's `result` holds the speakers.
 */
export async function diarizeFile(
  path: string | readonly string[],
  options: FileOptionsInput = {},
  settings: FileSettings = {},
): Promise<Result> {
  // The key in the variables is only for the server in the variables.
  const named = settings.asr_url ? settings : { ...recogniserVariables(process.env), ...settings };
  const recogniser = transcriptionOf(options).transcribe ? recogniserOf(named) : undefined;
  const [source, fitted] = typeof path === 'string' ? [path, options] : asParticipants(path, options, settings);
  const result = await diarizeAndTranscribe(source, fitted, { ...settings, recogniser });
  const fault = missingWords(result);
  if (fault) throw Object.assign(new RecogniserFault(fault.code, fault.message), { result });
  return result;
}

function asParticipants(
  paths: readonly string[],
  options: FileOptionsInput,
  { model = options.model ? builtInModel(options.model) : undefined }: FileSettings,
): [AudioSource, FileOptionsInput] {
  const resolved = resolveOptions(options, { batch: true, modelKind: model?.kind });
  return [paths.map((path) => ({ path })), forParticipants(resolved, options, paths)];
}

/** A fault of the recogniser leaves a result without `utterances`, and a warning that `missingWords` finds. */
export async function diarizeAndTranscribe(
  source: AudioSource,
  options: FileOptionsInput,
  { recogniser, hints, ...settings }: DiarizingSettings & Transcribing,
): Promise<Result> {
  const { transcribe: wantsWords, language, split } = transcriptionOf(options);
  if (!wantsWords) return findSpeakers(source, options, settings);
  const transcription = { recogniser: required(recogniser), hints: { ...hints, language }, split };
  const { transcribe } = await import('./transcribe.js');
  const { name, background, signal: outer } = settings;
  outer?.throwIfAborted();
  const stop = new AbortController();
  const follow = () => stop.abort(outer?.reason);
  outer?.addEventListener('abort', follow);
  const shares = [0, 0];
  const progressOf = (part: number) => (share: number) => {
    shares[part] = share;
    settings.onProgress?.(Math.min(...shares));
  };
  try {
    // Each reads the file by itself, so neither waits for the other and no audio piles up between them.
    const { signal } = stop;
    const [result, heard] = await Promise.all([
      findSpeakers(source, options, { ...settings, signal, onProgress: progressOf(0) }),
      transcribe(source, { ...transcription, name, background, signal, onProgress: progressOf(1) }).catch(
        (error: unknown) => (error instanceof RecogniserFault ? error : Promise.reject(error)),
      ),
    ]);
    if (heard instanceof RecogniserFault) return warned(result, heard);
    const utterances = utterancesOf(heard.words, result);
    const whole = { ...result, ...(heard.language && { language: heard.language }), utterances };
    return heard.isEstimated ? warned(whole, ESTIMATED_TIMES) : whole;
  } catch (error) {
    throw outer?.aborted ? outer.reason : error;
  } finally {
    outer?.removeEventListener('abort', follow);
    stop.abort();
  }
}

function warned(result: Result, { code, message }: Warning): Result {
  return { ...result, warnings: [...(result.warnings ?? []), { code, message }] };
}
