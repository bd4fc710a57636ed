import {
  ADTS,
  ALL_FORMATS,
  BlobSource,
  BufferTarget,
  EncodedAudioPacketSource,
  EncodedPacketSink,
  Input,
  type InputAudioTrack,
  MP3,
  Mp4OutputFormat,
  Output,
} from 'mediabunny';
import type { Span } from '../src/timeline/segment.js';
import { excerptOf } from './decode.js';

/** Bounds the time and memory that a click costs. Playing goes on with the next clip. */
const LONGEST_CLIP_SECONDS = 120;
/** An MP3 frame needs data from the frames before it. */
const LEAD_IN_SECONDS = 1;

/** A file that a browser plays with exact times, and the part of the recording that it holds. */
export interface Clip extends Span {
  blob: Blob;
}

/** The audio behind some labels, which only this tab has. */
export interface Sound {
  /** A recording that is held whole, and so has a waveform. */
  file?: File;
  /** The time before which the audio has been let go. */
  keptFrom: number;
  /** A clip that holds the start of the span, and perhaps not all the rest. */
  clip(span: Span): Promise<Clip>;
  /** Those stretches, joined into a WAV file. */
  excerpt(spans: readonly Span[]): Promise<Blob>;
}

export function soundOfFile(file: File): Sound {
  const input = new Input({ source: new BlobSource(file), formats: ALL_FORMATS });
  return {
    file,
    keptFrom: 0,
    async clip(span) {
      const format = await input.getFormat().catch(() => undefined);
      // These two have no index. A browser seeks in them by guessing from the bitrate, and lands seconds away.
      const track = (format === MP3 || format === ADTS) && (await input.getPrimaryAudioTrack());
      return track ? indexedClip(track, span) : { blob: file, start: 0, end: Infinity };
    },
    excerpt: (spans) => excerptOf(file, spans),
  };
}

/** Finds a span's frames by counting, and copies them into an MP4. Nothing is decoded, so it works over plain http too. */
async function indexedClip(track: InputAudioTrack, span: Span): Promise<Clip> {
  const packets = new EncodedPacketSink(track);
  const first = (await packets.getPacket(span.start - LEAD_IN_SECONDS)) ?? (await packets.getFirstPacket());
  const [codec, decoderConfig] = [await track.getCodec(), await track.getDecoderConfig()];
  if (!first || !codec || !decoderConfig) throw new DOMException('The file has no frames.', 'NotSupportedError');
  const target = new BufferTarget();
  const output = new Output({ format: new Mp4OutputFormat(), target });
  const source = new EncodedAudioPacketSource(codec);
  output.addAudioTrack(source);
  await output.start();
  let end = Infinity;
  for await (const packet of packets.packets(first)) {
    if (packet.timestamp > Math.min(span.end, span.start + LONGEST_CLIP_SECONDS)) {
      end = packet.timestamp;
      break;
    }
    await source.add(packet.clone({ timestamp: packet.timestamp - first.timestamp }), { decoderConfig });
  }
  await output.finalize();
  return { blob: new Blob([target.buffer ?? ''], { type: 'audio/mp4' }), start: first.timestamp, end };
}
