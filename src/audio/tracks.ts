import { WhospokeError } from '../errors.js';
import { withTemporaries } from '../kernels/runtime.js';
import { MAX_CHANNELS } from '../protocol/audio-format.js';
import { MixDown } from './channels.js';
import type { PcmFormat } from './encodings.js';
import { decodeTrack } from './ffmpeg.js';
import { type SoundTrack, Undecodable } from './ffmpeg-log.js';
import type { AudioChunk, ReadSettings, Recording } from './reading.js';

const CHUNK_FRAMES = 1 << 12;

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
  const rate = tracks.some((track) => track.rate > 8000) ? 16000 : 8000;
  const lanes = tracks.map((track) => new Lane(decodeTrack(recording, settings, { track, among: tracks, rate })));
  try {
    const starts = await Promise.allSettled(lanes.map((lane) => lane.refill()));
    const failures = starts.flatMap((start) => (start.status === 'rejected' ? [start.reason] : []));
    const fatal = failures.find((error) => !(error instanceof Undecodable));
    if (fatal || failures.length === lanes.length) throw fatal ?? failures[0];
    if (failures.length > 0) {
      const skipped = starts.flatMap(({ status }, index) => (status === 'rejected' ? [index + 1] : []));
      const message = `${name} has sound that ffmpeg cannot decode, which was left out: track ${skipped.join(', track ')} of ${tracks.length}.`;
      onWarning?.({ code: 'track_skipped', message });
    }
    const heard = lanes.filter((_, index) => starts[index].status === 'fulfilled');
    yield* heard.length > 1 ? sideBySide(heard, rate) : heard[0].whole();
  } finally {
    await Promise.all(lanes.map((lane) => lane.chunks.return(undefined)));
  }
}

/** Lasts as long as the longest track. */
async function* sideBySide(lanes: Lane[], sample_rate: number): AsyncGenerator<AudioChunk> {
  const format: PcmFormat = { sample_rate, channels: lanes.length, encoding: 'pcm_f32le' };
  const samples = new Float32Array(CHUNK_FRAMES * lanes.length);
  const expectedSeconds = lanes[0].chunk?.expectedSeconds;
  for (let frames = CHUNK_FRAMES; frames === CHUNK_FRAMES; ) {
    samples.fill(0);
    frames = 0;
    for (const [channel, lane] of lanes.entries())
      frames = Math.max(frames, await lane.writeTo(samples, channel, lanes.length));
    yield { samples: samples.subarray(0, frames * lanes.length), format, expectedSeconds };
  }
}

/** One track among several. */
class Lane {
  /** The latest chunk; undefined after the last. */
  chunk: AudioChunk | undefined;
  #mixDown: MixDown | undefined;
  #mono: Float32Array | undefined;
  #taken = 0;

  constructor(readonly chunks: AsyncGenerator<AudioChunk>) {}

  async refill(): Promise<void> {
    this.chunk = (await this.chunks.next()).value;
    this.#mono = undefined;
    this.#taken = 0;
  }

  /** The track with all its channels. */
  async *whole(): AsyncGenerator<AudioChunk> {
    for (; this.chunk; await this.refill()) yield this.chunk;
  }

  /** Fills one channel of `target` with the track's mix, as far as it lasts, and returns the number of frames. */
  async writeTo(target: Float32Array, channel: number, channels: number): Promise<number> {
    let frames = 0;
    while (this.chunk && frames < CHUNK_FRAMES) {
      const { samples, format } = this.chunk;
      this.#mixDown ??= new MixDown(format.channels, format.sample_rate);
      const mixDown = this.#mixDown;
      this.#mono ??= withTemporaries(() => mixDown.push(samples).slice());
      const part = this.#mono.subarray(this.#taken, this.#taken + CHUNK_FRAMES - frames);
      for (let at = 0; at < part.length; at++) target[(frames + at) * channels + channel] = part[at];
      frames += part.length;
      this.#taken += part.length;
      if (this.#taken === this.#mono.length) await this.refill();
    }
    return frames;
  }
}
