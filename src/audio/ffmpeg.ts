import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { WhospokeError } from '../errors.js';
import { containerOf } from './containers.js';
import { judgeDamage } from './damage.js';
import { decoderFailed, FfmpegLog, playlistRefusal, type SoundTrack } from './ffmpeg-log.js';
import { surveyFrames } from './frames.js';
import type { AudioChunk, ReadSettings, Recording } from './reading.js';
import { TimedPcmReader } from './timed-pcm.js';
import { isWav, wavLayout } from './wav-header.js';

/** Demuxers that read nothing but the file they are given, which leaves out playlists. */
const FORMATS =
  'aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,eac3,flac,flv,g722,gsm,matroska,mov,mp3,mpeg,mpegts,mxf,nistsphere,ogg,voc,w64,wav,wv';
/** A rate that is not among these goes to the nearest. */
const SPEECH_RATES = '8000|11025|12000|16000';
const ALL_RATES = `${SPEECH_RATES}|22050|24000|32000|44100|48000|88200|96000`;
/**
 * No method listens above 8 kHz, and moving samples costs more than decoding them, so ffmpeg brings these down to
 * 16 kHz. Others keep their rate: a FLAC then gives exactly its WAV's labels, and Ogg is what the models learned from.
 */
const DOWNSAMPLED = ['MP3', 'AAC', 'MP4 or M4A', 'WebM or Matroska', 'WMA'];
/** The shape of our own resampler's filter. */
const RESAMPLE = 'aresample=filter_size=44:cutoff=0.925:kaiser_beta=5.8';
/** How long ffmpeg may give nothing before it is killed. */
const STALL_SECONDS = 60;

/** M3U, PLS and ffconcat. */
const PLAYLIST = /^(\xef\xbb\xbf)?\s*(#EXTM3U|\[playlist\]|ffconcat )/i;
/** An MPEG programme stream, or a transport stream with packets of 188 or 192 bytes. */
const MPEG_STREAM = /^(\0\0\cA\xba|(G.{187}){3}|(....G.{187}){3})/s;

type Choice =
  /** The first track, if `proceeds` agrees once it has been told of them all. */
  | { proceeds(tracks: SoundTrack[]): boolean }
  /** One of several, at the rate and on the clock that they share. */
  | { track: SoundTrack; among: SoundTrack[]; rate: number };

/** One of a file's sound tracks, decoded by the system's ffmpeg. */
export async function* decodeTrack(
  { path, head }: Recording,
  { name = path, signal, background, onWarning }: ReadSettings,
  choice: Choice,
): AsyncGenerator<AudioChunk> {
  if (PLAYLIST.test(head.toString('latin1', 0, 64))) throw playlistRefusal(name);
  signal?.throwIfAborted();
  const url = `file:${resolve(path)}`;
  const ffmpeg = await start(argumentsFor(url, head, choice), name, signal);
  let failure: Error | undefined;
  ffmpeg.on('error', (error) => (failure ??= error));
  const closed = new Promise<number | string>((done) => ffmpeg.on('close', (code, cause) => done(code ?? `${cause}`)));
  // Only time spent waiting for ffmpeg counts, not time in which it waits for a slow reader.
  const awaited = async <Value>(next: Promise<Value>): Promise<Value> => {
    const timer = setTimeout(() => {
      failure ??= new WhospokeError('decoder_stalled', `ffmpeg gave no audio of ${name} for ${STALL_SECONDS} s.`);
      ffmpeg.kill('SIGKILL');
    }, 1000 * STALL_SECONDS);
    return next.finally(() => clearTimeout(timer));
  };
  try {
    if (background && ffmpeg.pid) setPriority(ffmpeg.pid, constants.priority.PRIORITY_LOW);
    const log = new FfmpegLog(name, url);
    const listed = new Promise<void>((done) => {
      createInterface(ffmpeg.stderr)
        .on('line', (line) => {
          log.read(line);
          if (log.hasListedTracks) done();
        })
        .on('close', done);
    });
    // These two have no timestamps, and the ones that ffmpeg makes up go wrong where files were joined.
    const reader = new TimedPcmReader(name, !['MP3', 'AAC'].includes(containerOf(head) ?? ''));
    const chunkOf = (samples: Float32Array) => ({ samples, format: reader.format, expectedSeconds: log.seconds });
    const output = ffmpeg.stdout[Symbol.asyncIterator]();
    // Node throws away the output of a child that ends before anybody reads it.
    const [first] = await awaited(Promise.all([output.next(), listed]));
    if ('proceeds' in choice && !failure && !choice.proceeds(log.tracks)) return;
    for (let next = first; !next.done; next = await awaited(output.next())) {
      for (const samples of reader.push(next.value)) yield chunkOf(samples);
    }
    const exit = await awaited(closed);
    signal?.throwIfAborted();
    if (failure) throw failure;
    log.checkExit(exit, reader.seconds);
    const warning = judgeDamage(name, log, reader, await surveyFrames(path, log.demuxer, signal));
    log.checkLength(reader.seconds);
    if (warning) onWarning?.(warning);
    yield chunkOf(reader.flush());
  } finally {
    ffmpeg.kill('SIGKILL');
    ffmpeg.stdout.destroy();
    await closed;
  }
}

async function start(
  args: string[],
  name: string,
  signal: AbortSignal | undefined,
): Promise<ChildProcessByStdio<null, Readable, Readable>> {
  try {
    const ffmpeg = spawn('ffmpeg', args, { stdio: ['ignore', 'pipe', 'pipe'], signal, killSignal: 'SIGKILL' });
    if (ffmpeg.pid === undefined) throw (await once(ffmpeg, 'error'))[0];
    return ffmpeg;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === 'ENOENT' ? missingFfmpeg(name) : decoderFailed(name, message);
  }
}

function argumentsFor(url: string, head: Buffer, choice: Choice): string[] {
  const input = [
    '-nostdin -hide_banner -nostats -loglevel repeat+level+info -filter_threads 1 -threads 1',
    `-protocol_whitelist file -format_whitelist ${FORMATS}`,
  ];
  // ffmpeg would stop at the 2 GiB that stand in for the length of a streamed WAV.
  if (isWav(head) && wavLayout(head)?.dataBytes === Infinity) input.push('-ignore_length 1');
  const container = containerOf(head) ?? '';
  // ffmpeg 5 takes these samples for little-endian ones, and gives noise.
  const bigEndian = container === 'big-endian WAV' && bigEndianCodec(head);
  if (bigEndian) input.push(`-c:a ${bigEndian}`);
  // WavPack decodes any bytes to some sound, and only its checksums show that it is the wrong one.
  if (head.toString('latin1', 0, 4) === 'wvpk') input.push('-err_detect crccheck');
  const isShared = 'track' in choice;
  const rates = isShared ? choice.rate : DOWNSAMPLED.includes(container) ? SPEECH_RATES : ALL_RATES;
  const mapOf = (track?: SoundTrack) => `-map 0:${track?.stream ?? 'a:0'}`;
  const output = [
    `${mapOf(isShared ? choice.track : undefined)} -af ${RESAMPLE},aformat=sample_fmts=flt:sample_rates=${rates} -c:a pcm_f32le`,
    '-map_metadata -1 -map_chapters -1 -live 1 -write_crc32 0 -cluster_size_limit 262144 -f matroska pipe:1',
  ];
  // Here ffmpeg starts the clock at the first stream that it uses, and a player starts it at the picture.
  if (MPEG_STREAM.test(head.toString('latin1', 0, 576)) || (isShared && container === 'Ogg')) {
    const sound = isShared ? choice.among.filter(({ rate }) => rate > 0).map(mapOf) : [mapOf()];
    output.push(...sound, '-map 0:v:0? -c copy -f null -');
  }
  return [...input.join(' ').split(' '), '-i', url, ...output.join(' ').split(' ')];
}

function bigEndianCodec(head: Buffer): string | undefined {
  const format = head.subarray(head.indexOf('fmt ')).subarray(8);
  const bits = format.length >= 16 ? format.readUInt16BE(14) : 0;
  return [16, 24, 32, 64].includes(bits) ? `pcm_${format.readUInt16BE(0) === 3 ? 'f' : 's'}${bits}be` : undefined;
}

function missingFfmpeg(name: string): WhospokeError {
  return new WhospokeError(
    'ffmpeg_missing',
    `${name} is not a plain WAV, so it needs ffmpeg, which is not installed. Install it with "apt install ffmpeg" ` +
      '(Debian, Ubuntu), "brew install ffmpeg" (macOS) or "winget install ffmpeg" (Windows).',
  );
}
