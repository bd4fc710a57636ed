import { type AudioSource, scanAudio } from '../audio/participant-files.js';
import type { ReadSettings } from '../audio/reading.js';
import { WhospokeError } from '../errors.js';
import { type LoadedNetworks, loadNetworks } from '../pretrained/networks.js';
import { parseFields } from '../protocol/fields.js';
import { type OptionsInput, optionsSchema } from '../protocol/options.js';
import type { Result, Warning } from '../protocol/result.js';
import { type DiarizerSettings, openDiarizer } from './create.js';
import { catchUp, type Diarizer, type SpeakerVoiceprints, type Voiceprint } from './diarizer.js';

const keepingSchema = optionsSchema.pick({ keep_voiceprints: true }).loose();

export interface FileSettings extends Omit<DiarizerSettings, 'batch'>, ReadSettings {
  /** Gets the share of the file that is done, where its length is known. */
  onProgress?: (share: number) => void;
  /** Gets the speakers' voiceprints under `keep_voiceprints`, since no result holds them. */
  onVoiceprints?: (voiceprints: SpeakerVoiceprints) => void;
}

export interface VoiceprintSettings extends Omit<FileSettings, 'known'> {
  /** A voiceprint of `accurate` serves both presets. By default it is `tuned`, unless `networks` are given. */
  preset?: 'tuned' | 'accurate';
}

/**
 * Diarizes a recording of any format, holding only a little of its audio at a time. For `preset=accurate` it loads the
 * networks, unless they are given.
 */
export async function diarizeFile(
  path: AudioSource,
  options: OptionsInput = {},
  settings: FileSettings = {},
): Promise<Result> {
  const { keep_voiceprints } = parseFields(keepingSchema, options);
  if (keep_voiceprints && !settings.onVoiceprints) {
    const message = 'Option keep_voiceprints needs a server, which is where voiceprints are kept.';
    throw new WhospokeError('invalid_option', message);
  }
  const diarizer = await hearFile(path, options, settings);
  if (keep_voiceprints) settings.onVoiceprints?.(diarizer.voiceprints());
  return diarizer.result();
}

/** The voiceprint of whoever speaks most in a recording. */
export async function voiceprintOfFile(path: string, settings: VoiceprintSettings = {}): Promise<Voiceprint> {
  const { preset = settings.networks ? 'accurate' : 'tuned' } = settings;
  const diarizer = await hearFile(path, { preset }, settings);
  const [main] = diarizer.result().speakers.sort((a, b) => b.seconds - a.seconds);
  if (!main) throw new WhospokeError('too_little_speech', 'Nobody speaks in the recording.');
  return diarizer.enrol(main.id, main.id).voiceprint;
}

async function hearFile(path: AudioSource, options: OptionsInput, settings: FileSettings): Promise<Diarizer> {
  let loaded: LoadedNetworks | undefined;
  async function open(format = {}): Promise<Diarizer> {
    if (options.preset === 'accurate' && !settings.networks) loaded = await loadNetworks({ signal: settings.signal });
    return openDiarizer(options, format, { ...settings, networks: settings.networks ?? loaded, batch: true });
  }
  let diarizer: Diarizer | undefined;
  const warnings: Warning[] = [];
  function onWarning(warning: Warning): void {
    warnings.push(warning);
    settings.onWarning?.(warning);
  }
  try {
    for await (const { samples, format, expectedSeconds } of scanAudio(path, { ...settings, onWarning })) {
      diarizer ??= await open(format);
      diarizer.push(samples);
      if (diarizer.busy) await catchUp(diarizer);
      if (expectedSeconds) settings.onProgress?.(Math.min(1, diarizer.duration / expectedSeconds));
    }
    diarizer ??= await open();
    for (const warning of warnings) diarizer.warn(warning);
    diarizer.end();
    await catchUp(diarizer);
    return diarizer;
  } finally {
    await loaded?.close();
  }
}
