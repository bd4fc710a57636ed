import { WhospokeError } from '../errors.js';
import { truncated } from './truncation.js';

/** By demuxer, for those whose header states the length of the sound: the seconds of padding that it may include. */
const STATED_LENGTHS: Partial<Record<string, number>> = { flac: 0.02, wv: 0.02, ape: 0.02, nistsphere: 0.02, mp3: 0.3 };
const PLAYLISTS = ['hls', 'concat', 'dash', 'sdp'];
/** ffmpeg's exit code when most packets would not decode. */
const MOSTLY_ERRORS = 69;
/** Its exit code after several signals. */
const HARD_EXIT = 123;

/** After these, ffmpeg either stops or closes up the time that is missing. */
const LOST_STRETCH: Partial<Record<string, RegExp>> = {
  ogg: /^CRC mismatch/,
  mpegts: /^max resync size reached/,
};
/** What the demuxers of Matroska, FLV, WMA and WavPack say before they look for a place to go on from. */
const BAD_STRUCTURE =
  /an EBML number|exceeds containing master|^Invalid length 0x|^Packet mismatch|^ff asf bad header|^Invalid block header/;
/** In the words of ffmpeg 5, of later versions, and of WavPack's decoder. */
const BAD_PACKET = /^(Error while decoding stream|Error submitting packet to decoder|Decoding error|CRC error)/;
const STARVED = /Cannot allocate memory|Out of memory|Resource temporarily unavailable|Too many open files/;

export interface SoundTrack {
  /** Its place among all the file's streams. */
  stream: number;
  /** 0 if ffmpeg could not tell. */
  rate: number;
}

/** ffmpeg could make nothing of the track that it was asked for. */
export class Undecodable extends WhospokeError {
  constructor(message: string) {
    super('invalid_audio', message);
  }
}

/** What ffmpeg's log says about a file. It keeps a few facts, however many lines there are. */
export class FfmpegLog {
  /** The file's length, which may be a guess. */
  seconds: number | undefined;
  demuxer = '';
  readonly tracks: SoundTrack[] = [];
  /** Whether `tracks` is complete. */
  hasListedTracks = false;
  /** How many packets would not decode. */
  badPackets = 0;
  /** Whether the container was broken somewhere. */
  badStructure = false;
  /** ffmpeg's words for a loss whose length cannot be known. */
  lostStretch: string | undefined;
  #isGuess = false;
  #isAmr = false;
  #endsEarly = false;
  #gaveUp = false;
  #hasNoSound = false;
  #refusedFormat: string | undefined;
  #complaint: string | undefined;
  /** What went wrong that is not the file's fault. */
  #mishap: string | undefined;

  /** `name` takes the place of `url` in messages. */
  constructor(
    private readonly name: string,
    private readonly url: string,
  ) {}

  /** The file's length, if it is no guess. */
  get statedSeconds(): number | undefined {
    return this.#isGuess ? undefined : this.seconds;
  }

  read(line: string): void {
    // Newer versions call a demuxer `in#0/flv`, and older ones `flv`.
    const [, source, level, text] = /^(?:\[(?:in#0\/)?([^ \]]+) @ [^\]]+\] )*\[(\w+)\] (.*)/.exec(line) ?? [];
    if (level === 'info') {
      this.demuxer ||= /^Input #0, (\w+)/.exec(text)?.[1] ?? '';
      this.#isAmr ||= /^ {2}Stream #0:\d+ -> #0:0 \(amr_[nw]b /.test(text);
      this.hasListedTracks ||= /^(Stream mapping:|Output #)/.test(text);
      if (!this.hasListedTracks) this.#noteTrack(text);
      if (text.startsWith('Exiting normally, received signal')) this.#mishap = 'it was told to stop';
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
      if (LOST_STRETCH[source]?.test(text)) this.lostStretch ??= this.#complaint;
      this.badStructure ||= BAD_STRUCTURE.test(text);
      // ffmpeg counts each of AMR's silence frames as an error, and its decoders ask for absurd memory on bad data.
      if (BAD_PACKET.test(text)) this.badPackets += this.#isAmr ? 0 : 1;
      else this.#mishap ??= STARVED.exec(this.#complaint.replaceAll(this.name, ''))?.[0];
    }
  }

  #noteTrack(text: string): void {
    const [, stream, details] = /^ {2,4}Stream #0:(\d+)\S*: Audio: (.*)/.exec(text) ?? [];
    // A broadcast lists a track under each programme that has it.
    if (!stream || this.tracks.some((track) => track.stream === Number(stream))) return;
    this.tracks.push({ stream: Number(stream), rate: Number(/, (\d+) Hz/.exec(details)?.[1] ?? 0) });
  }

  /** Throws unless ffmpeg came to the end of the file. `exit` is its exit code, or the signal that ended it. */
  checkExit(exit: number | string, decodedSeconds: number): void {
    // ffmpeg always says what it has against a file.
    if (typeof exit === 'string' || exit === HARD_EXIT || (exit !== 0 && (this.#mishap || !this.#complaint)))
      throw decoderFailed(this.name, this.#mishap ?? `it ended with ${typeof exit === 'string' ? '' : 'code '}${exit}`);
    if (this.#endsEarly) throw truncated(this.name, 'it ends in the middle of its data');
    // ffmpeg 9 stops where joined Ogg files change their channels, and exits with 0.
    if (this.#gaveUp) {
      const message = `${this.name} changes after ${decodedSeconds.toFixed(2)} s in a way that this ffmpeg cannot follow.`;
      throw new WhospokeError('invalid_audio', `${message} If it is several recordings joined, give each by itself.`);
    }
    // An AMR recording may be mostly silence frames.
    if (exit !== 0 && !(exit === MOSTLY_ERRORS && this.#isAmr)) throw this.#undecodable();
  }

  /** Throws if the file's header announces more than the `decodedSeconds` that ffmpeg gave. */
  checkLength(decodedSeconds: number): void {
    const [padding, stated] = [STATED_LENGTHS[this.demuxer], this.statedSeconds];
    if (padding && stated && decodedSeconds < stated - padding) {
      const lengths = `${stated.toFixed(2)} s, and it holds ${decodedSeconds.toFixed(2)} s`;
      throw truncated(this.name, `its header announces ${lengths}`);
    }
  }

  #undecodable(): WhospokeError {
    const refused = this.#refusedFormat;
    if (refused && PLAYLISTS.includes(refused)) return playlistRefusal(this.name);
    if (this.#hasNoSound) return new WhospokeError('invalid_audio', `${this.name} has no sound track.`);
    const complaint = refused ? `the format ${refused} is not supported` : this.#complaint;
    return new Undecodable(`${this.name} is not audio that can be decoded (ffmpeg: ${complaint}).`);
  }
}

export function decoderFailed(name: string, cause: string): WhospokeError {
  const message = `ffmpeg could not finish reading ${name} (${cause}). The file may be fine, so try again.`;
  return new WhospokeError('decoder_failed', message);
}

export function playlistRefusal(name: string): WhospokeError {
  return new WhospokeError('invalid_audio', `${name} is a playlist, not audio. Give the recordings that it lists.`);
}
