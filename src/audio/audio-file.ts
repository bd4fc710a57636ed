import { open, stat } from 'node:fs/promises';
import { WhospokeError } from '../errors.js';
import { audioFormatSchema } from '../protocol/audio-format.js';
import { codecs } from './encodings.js';
import { lender, PcmReader } from './pcm-reader.js';
import type { AudioChunk, ReadSettings } from './reading.js';
import { decodeTracks } from './tracks.js';
import { checkWhole } from './truncation.js';
import { isWav, MAX_WAV_HEADER_BYTES, parseWavHeader } from './wav-header.js';

export type { AudioChunk, ReadSettings };

/** Small enough that a chunk stays in the cache on its way through the pipeline. */
const CHUNK_BYTES = 1 << 16;

/**
 * Reads any recording, by its content, in at least one chunk: plain WAV in-process, the rest through ffmpeg. Some
 * files show that they were cut short or damaged only at their end, so an error can follow good chunks.
 */
export async function* readAudioFile(path: string, settings: ReadSettings = {}): AsyncGenerator<AudioChunk> {
  for await (const chunk of scanAudioFile(path, settings)) yield { ...chunk, samples: chunk.samples.slice() };
}

/** As `readAudioFile`, for a reader who keeps nothing: each chunk's samples are overwritten by the next. */
export async function* scanAudioFile(path: string, settings: ReadSettings = {}): AsyncGenerator<AudioChunk> {
  const { name = path, signal } = settings;
  const { head, size } = await inspect(path, name);
  const seconds = plainWavSeconds(head, size);
  signal?.throwIfAborted();
  for await (const chunk of seconds === undefined
    ? decodeTracks({ path, head }, settings)
    : readWav(path, head, seconds)) {
    yield chunk;
    signal?.throwIfAborted();
  }
}

/** The start and size of a file that is there and, as far as its container tells, whole. */
async function inspect(path: string, name: string): Promise<{ head: Buffer; size: number }> {
  const entry = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new WhospokeError('not_found', `${name} does not exist.`) : error;
  });
  if (!entry.isFile()) throw new WhospokeError('invalid_audio', `${name} is not a file.`);
  const { size } = entry;
  if (size === 0) throw new WhospokeError('invalid_audio', `${name} is empty: it has 0 bytes.`);
  const handle = await open(path);
  try {
    const { buffer: head } = await handle.read({ buffer: Buffer.alloc(Math.min(size, MAX_WAV_HEADER_BYTES)) });
    await checkWhole({ handle, size, head }, name);
    return { head, size };
  } finally {
    await handle.close();
  }
}

/** Reads into `buffer`, which has the size that suits the file. */
async function* readWav(path: string, buffer: Buffer, expectedSeconds: number): AsyncGenerator<AudioChunk> {
  const reader = new PcmReader(audioFormatSchema.parse({}));
  const lend = lender(CHUNK_BYTES);
  const handle = await open(path);
  try {
    for (let read = await handle.read(buffer); read.bytesRead > 0; read = await handle.read(buffer)) {
      for (let at = 0; at < read.bytesRead; at += CHUNK_BYTES) {
        const samples = reader.push(buffer.subarray(at, Math.min(at + CHUNK_BYTES, read.bytesRead)), lend);
        if (reader.format) yield { samples, format: reader.format, expectedSeconds };
      }
    }
  } finally {
    await handle.close();
  }
  const samples = reader.flush();
  if (reader.format) yield { samples, format: reader.format, expectedSeconds };
}

/** The length of a WAV that needs no ffmpeg; undefined for any other file. */
function plainWavSeconds(head: Buffer, size: number): number | undefined {
  if (!isWav(head)) return undefined;
  try {
    const header = parseWavHeader(head);
    if (typeof header === 'number') return undefined;
    const { sample_rate, channels, encoding } = header.format;
    const dataBytes = Math.min(header.dataBytes, size - header.dataOffset);
    return dataBytes / codecs[encoding].bytesPerSample / channels / sample_rate;
  } catch (error) {
    // A compressed or unusual WAV is ffmpeg's to read or to refuse.
    if (error instanceof WhospokeError) return undefined;
    throw error;
  }
}
