import { WhospokeError } from '../errors.js';
import { truncated } from './truncation.js';

/** By demuxer, for those whose header states the length of the sound: the seconds of padding that it may include. */
const STATED_LENGTHS: Partial<Record<string, number>> = { flac: 0.02, wv: 0.02, ape: 0.02, nistsphere: 0.02, mp3: 0.3 };
const PLAYLISTS = ['hls', 'concat', 'dash', 'sdp'];
/** ffmpeg's exit code when most packets would not decode. */
const MOSTLY_ERRORS = 69;

/** What ffmpeg's log says about a file. It keeps a few facts, however many lines there are. */
export class FfmpegLog {
  /** The file's length, which may be a guess. */
  seconds: number | undefined;
  #isGuess = false;
  #demuxer = '';
  #isAmr = false;
  #endsEarly = false;
  #gaveUp = false;
  #hasNoSound = false;
  #refusedFormat: string | undefined;
  #complaint = 'it was stopped';

  /** `name` takes the place of `url` in messages. */
  constructor(
    private readonly name: string,
    private readonly url: string,
  ) {}

  read(line: string): void {
    // Newer versions call a demuxer `in#0/flv`, and older ones `flv`.
    const [, source, level, text] = /^(?:\[(?:in#0\/)?([^ \]]+) @ [^\]]+\] )*\[(\w+)\] (.*)/.exec(line) ?? [];
    if (level === 'info') {
      this.#demuxer ||= /^Input #0, (\w+)/.exec(text)?.[1] ?? '';
      this.#isAmr ||= /^ {2}Stream #0:\d+ -> #0:0 \(amr_[nw]b /.test(text);
      const clock = /^ {2}Duration: (\d+):(\d+):([\d.]+),/.exec(text);
      if (clock) this.seconds ??= clock.slice(1).reduce((seconds, part) => seconds * 60 + Number(part), 0);
    } else if (level === 'warning') {
      this.#isGuess ||= text.startsWith('Estimating duration from bitrate');
      this.#endsEarly ||= source === 'flv' && text.startsWith('Packet corrupt');
    } else if (level) {
      this.#endsEarly ||= /^File ended prematurely|: partial file$/.test(text);
      this.#gaveUp ||= text.startsWith('Error during demuxing: Not yet implemented');
      this.#hasNoSound ||= text.includes('matches no streams');
      if (text.startsWith('Format not on whitelist')) this.#refusedFormat = source;
      this.#complaint = text.replace(`${this.url}: `, '').replaceAll(this.url, this.name);
    }
  }

  /** Throws unless the `decodedSeconds` that ffmpeg gave before it exited are the whole recording. */
  check(exitCode: number | null, decodedSeconds: number): void {
    if (this.#endsEarly) throw truncated(this.name, 'it ends in the middle of its data');
    // ffmpeg 9 stops where joined Ogg files change their channels, and exits with 0.
    if (this.#gaveUp) {
      const message = `${this.name} changes after ${decodedSeconds.toFixed(2)} s in a way that this ffmpeg cannot follow.`;
      throw new WhospokeError('invalid_audio', `${message} If it is several recordings joined, give each by itself.`);
    }
    // ffmpeg counts each of AMR's silence frames as an error, and a recording may be mostly silence.
    if (exitCode !== 0 && !(exitCode === MOSTLY_ERRORS && this.#isAmr)) throw this.#undecodable();
    const padding = STATED_LENGTHS[this.#demuxer];
    if (padding && this.seconds && !this.#isGuess && decodedSeconds < this.seconds - padding) {
      const lengths = `${this.seconds.toFixed(2)} s, and it holds ${decodedSeconds.toFixed(2)} s`;
      throw truncated(this.name, `its header announces ${lengths}`);
    }
  }

  #undecodable(): WhospokeError {
    const refused = this.#refusedFormat;
    if (refused && PLAYLISTS.includes(refused)) return playlistRefusal(this.name);
    if (this.#hasNoSound) return new WhospokeError('invalid_audio', `${this.name} has no sound track.`);
    const complaint = refused ? `the format ${refused} is not supported` : this.#complaint;
    return new WhospokeError('invalid_audio', `${this.name} is not audio that can be decoded (ffmpeg: ${complaint}).`);
  }
}

export function playlistRefusal(name: string): WhospokeError {
  return new WhospokeError('invalid_audio', `${name} is a playlist, not audio. Give the recordings that it lists.`);
}
