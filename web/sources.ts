import { openMicrophone, type StreamQuery, WhospokeError } from '../src/client/index.js';
import { pause } from './patience.js';
import { serviceUrl } from './service.js';

const SAMPLE_URL = `${serviceUrl}assets/sample.wav`;
const SAMPLE_BYTES_PER_SECOND = 32000;
const WAV_HEADER_BYTES = 44;

/** Audio as it happens. */
export interface Source extends AsyncIterable<Int16Array> {
  readonly format: Pick<StreamQuery, 'sample_rate' | 'encoding' | 'channels'>;
  /** Silences a source that plays aloud. */
  mute?(isMuted: boolean): void;
  close(): void;
}

export function microphoneSource(): Promise<Source> {
  return openMicrophone({ workletUrl: `${serviceUrl}assets/microphone-worklet.js` });
}

export async function fetchSample(): Promise<File> {
  const response = await fetch(SAMPLE_URL).catch(() => undefined);
  if (!response?.ok) throw new WhospokeError('connection_failed', 'The sample cannot be fetched.');
  return new File([await response.blob()], 'conversation.wav');
}

/** The bundled conversation, played aloud and handed over at the same pace. */
export async function sampleSource(): Promise<Source> {
  const file = await fetchSample();
  const bytes = await file.slice(WAV_HEADER_BYTES).arrayBuffer();
  const player = new Audio(URL.createObjectURL(file));
  let isOpen = true;
  return {
    format: { sample_rate: SAMPLE_BYTES_PER_SECOND / 2, encoding: 'pcm_s16le', channels: 1 },
    mute(isMuted) {
      player.muted = isMuted;
    },
    close() {
      isOpen = false;
      player.pause();
      URL.revokeObjectURL(player.src);
    },
    async *[Symbol.asyncIterator]() {
      // The labels are worth seeing even where the browser will not make a sound.
      await player.play().catch(() => {});
      const startedAt = performance.now();
      for (let sent = 0; isOpen && sent < bytes.byteLength; ) {
        await pause(100);
        const due = 2 * Math.floor(((performance.now() - startedAt) * SAMPLE_BYTES_PER_SECOND) / 2000);
        yield new Int16Array(bytes.slice(sent, due));
        sent = due;
      }
    },
  };
}

/** From 0 at −60 dBFS to 1 at full scale. */
export function levelOf(samples: Int16Array): number {
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1);
  return Math.max(0, 1 + Math.log10(peak / 32768) / 3);
}
