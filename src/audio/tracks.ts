import { WhospokeError } from '../errors.js';
import { MAX_CHANNELS } from '../protocol/audio-format.js';
import { decodeTrack } from './ffmpeg.js';
import { type SoundTrack, Undecodable } from './ffmpeg-log.js';
import { Lane, sharedRate, sideBySide } from './lanes.js';
import type { AudioChunk, ReadSettings, Recording } from './reading.js';

/** The sound of a file that needs ffmpeg. A lone track keeps its channels, and each of several becomes one channel. */
export async function* decodeTracks(recording: Recording, settings: ReadSettings): AsyncGenerator<AudioChunk> {
  // Most files have one track, so the ffmpeg that lists them starts on the first.
  let tracks: SoundTrack[] = [];
  yield* decodeTrack(recording, settings, {
    proceeds(listed) {
      tracks = listed;
      return tracks.length <= 1;
    },
  });
  if (tracks.length > 1) yield* decodeSeveral(recording, tracks, settings);
}

/** Each track has an ffmpeg of its own, which waits while it is ahead, however the file orders their packets. */
async function* decodeSeveral(
  recording: Recording,
  tracks: SoundTrack[],
  settings: ReadSettings,
): AsyncGenerator<AudioChunk> {
  const { name = recording.path, onWarning } = settings;
  if (tracks.length > MAX_CHANNELS)
    throw new WhospokeError('invalid_audio', `${name} has ${tracks.length} sound tracks, not 1 to ${MAX_CHANNELS}.`);
  const rate = sharedRate(tracks.map((track) => track.rate));
  const readers = tracks.map((track) => decodeTrack(recording, settings, { track, among: tracks, rate }));
  try {
    const starts = await Promise.allSettled(readers.map(Lane.start));
    const failures = starts.flatMap((start) => (start.status === 'rejected' ? [start.reason] : []));
    const fatal = failures.find((error) => !(error instanceof Undecodable));
    if (fatal || failures.length === readers.length) throw fatal ?? failures[0];
    if (failures.length > 0) {
      const skipped = starts.flatMap(({ status }, index) => (status === 'rejected' ? [index + 1] : []));
      const message = `${name} has sound that ffmpeg cannot decode, which was left out: track ${skipped.join(', track ')} of ${tracks.length}.`;
      onWarning?.({ code: 'track_skipped', message });
    }
    const heard = starts.flatMap((start) => (start.status === 'fulfilled' ? [start.value] : []));
    yield* heard.length > 1 ? sideBySide(heard, rate) : heard[0].whole();
  } finally {
    await Promise.all(readers.map((reader) => reader.return(undefined)));
  }
}
