import { createReadStream } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AudioChunk, scanAudioFile } from '../audio/audio-file.js';
import type { Encoding } from '../audio/encodings.js';
import { PcmReader } from '../audio/pcm-reader.js';
import { connect, type LiveStream, type Result } from '../client/index.js';
import { assertFile } from '../file-faults.js';
import type { AudioFormat } from '../protocol/audio-format.js';
import type { OptionsInput } from '../protocol/options.js';
import { drawChart, screenOf } from './chart.js';
import { warn } from './notes.js';

const REALTIME_MESSAGE_SECONDS = 0.1;
const REDRAW_MILLISECONDS = 100;
/** These lose nothing as 16-bit integers, which cost both ends half of what floats do. */
const NARROW_ENCODINGS: Encoding[] = ['pcm_s16le', 'pcm_u8', 'mulaw', 'alaw'];

type Play = (samples: Float32Array) => Promise<void>;

interface Plan {
  url: string;
  options: OptionsInput;
  realtime: boolean | undefined;
  /** Set when the input has no header to say what it is. */
  rawFormat: AudioFormat | undefined;
}

/** Sends a file, or standard input for `-`, through a service, and shows on a terminal how it goes. */
export async function streamRecording(file: string, { url, options, realtime, rawFormat }: Plan): Promise<Result> {
  if (file !== '-') await assertFile(file);
  const chunks = rawFormat
    ? readRaw(file === '-' ? process.stdin : createReadStream(file), rawFormat)
    : scanAudioFile(file, { onWarning: ({ message }) => warn(message, file) });
  // Both readers give at least one chunk, and the session cannot open before it has shown the format.
  const first: AudioChunk = (await chunks.next()).value;
  const { sample_rate, channels, encoding } = first.format;
  const isNarrow = NARROW_ENCODINGS.includes(encoding);
  const stream = await connect(
    url,
    { ...options, sample_rate, channels, encoding: isNarrow ? 'pcm_s16le' : 'pcm_f32le' },
    { key: process.env.WHOSPOKE_API_KEY },
  );

  async function send(): Promise<Result> {
    const rush: Play = (samples) => stream.send(samples);
    const play = realtime ? paced(rush, sample_rate * channels) : rush;
    await play(first.samples);
    for await (const { samples } of chunks) await play(samples);
    return stream.end();
  }

  try {
    // Awaiting both reports a server's error even while standard input is silent.
    const [result] = await Promise.all([send(), show(stream)]);
    return result;
  } finally {
    stream.close();
  }
}

async function* readRaw(source: AsyncIterable<Buffer>, declared: AudioFormat): AsyncGenerator<AudioChunk> {
  const reader = new PcmReader(declared);
  for await (const bytes of source) {
    const samples = reader.push(bytes);
    if (reader.format) yield { samples, format: reader.format, expectedSeconds: undefined };
  }
  yield { samples: reader.flush(), format: reader.format ?? declared, expectedSeconds: undefined };
}

/** Sends each piece at the moment when a microphone would have finished hearing it. */
function paced(play: Play, samplesPerSecond: number): Play {
  const pieceSamples = Math.round(samplesPerSecond * REALTIME_MESSAGE_SECONDS);
  let dueAt = performance.now();
  return async (samples) => {
    for (let offset = 0; offset < samples.length; offset += pieceSamples) {
      const piece = samples.subarray(offset, offset + pieceSamples);
      dueAt += (1000 * piece.length) / samplesPerSecond;
      await sleep(Math.max(0, dueAt - performance.now()));
      await play(piece);
    }
  };
}

/** Redraws the chart on a terminal as labels arrive, and takes it away at the end. */
async function show(stream: LiveStream): Promise<void> {
  const terminal = process.stderr;
  let drawnLines = 0;
  let drawnAt = -Infinity;
  function redraw(lines: string[]): void {
    terminal.moveCursor(0, -drawnLines);
    terminal.clearScreenDown();
    terminal.write(lines.map((line) => `${line}\n`).join(''));
    drawnLines = lines.length;
    drawnAt = performance.now();
  }
  try {
    for await (const { type } of stream) {
      if (type !== 'segments' || !terminal.isTTY || performance.now() - drawnAt < REDRAW_MILLISECONDS) continue;
      const labels = { speakers: [...stream.speakers.values()], segments: stream.timeline.segments() };
      const lines = drawChart({ ...labels, duration: stream.labelledTo }, screenOf(terminal));
      // The cursor cannot go back to lines that have scrolled away.
      redraw(lines.slice(0, (terminal.rows || 24) - 1));
    }
  } finally {
    if (drawnLines > 0) redraw([]);
  }
}
