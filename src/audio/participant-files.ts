import { WhospokeError } from '../errors.js';
import { MAX_PARTICIPANTS } from '../protocol/participants.js';
import type { Warning } from '../protocol/result.js';
import { scanAudioFile } from './audio-file.js';
import { Lane, sharedRate, sideBySide } from './lanes.js';
import type { AudioChunk, ReadSettings } from './reading.js';

/** Room for everyone's file to be stereo. It bounds the ffmpeg processes, of which each sound track has one. */
const MAX_CHANNELS_IN_ALL = 2 * MAX_PARTICIPANTS;

export interface ParticipantFile {
  path: string;
  /** What messages call the file, in place of its path. */
  name?: string;
}

/** The path of a recording, or a file for each of its participants. */
export type AudioSource = string | readonly ParticipantFile[];

/** As `scanAudioFile`. Participants' files start together, and each becomes one channel. */
export function scanAudio(source: AudioSource, settings: ReadSettings): AsyncGenerator<AudioChunk> {
  return typeof source === 'string' ? scanAudioFile(source, settings) : scanParticipants(source, settings);
}

async function* scanParticipants(
  files: readonly ParticipantFile[],
  settings: ReadSettings,
): AsyncGenerator<AudioChunk> {
  // A result holds one warning of each kind, which must tell of every file.
  const warnings = new Map<string, Warning>();
  function onWarning({ code, message }: Warning): void {
    const earlier = warnings.get(code);
    warnings.set(code, { code, message: earlier ? `${earlier.message} ${message}` : message });
  }
  const readers = files.map(({ path, name }) => scanAudioFile(path, { ...settings, name, onWarning }));
  try {
    const lanes: Lane[] = [];
    for (const reader of readers) {
      lanes.push(await Lane.start(reader));
      if (lanes.reduce((sum, { first }) => sum + first.format.channels, 0) > MAX_CHANNELS_IN_ALL) {
        const message = `The participants' files have more than ${MAX_CHANNELS_IN_ALL} channels or sound tracks in all.`;
        throw new WhospokeError('invalid_audio', message);
      }
    }
    yield* sideBySide(lanes, sharedRate(lanes.map(({ first }) => first.format.sample_rate)));
    for (const warning of warnings.values()) settings.onWarning?.(warning);
  } finally {
    await Promise.all(readers.map((reader) => reader.return(undefined)));
  }
}
