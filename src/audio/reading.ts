import type { Warning } from '../protocol/result.js';
import type { PcmFormat } from './encodings.js';

export interface AudioChunk {
  /** Interleaved, full scale 1. */
  samples: Float32Array;
  /** The same for every chunk of a file. */
  format: PcmFormat;
  /** The length of the whole file, where its header gives one; for showing progress. */
  expectedSeconds: number | undefined;
}

export interface ReadSettings {
  /** What messages call the file, in place of its path. */
  name?: string;
  /** Stops the reading, and kills ffmpeg at once. The reader throws the signal's reason. */
  signal?: AbortSignal;
  /** Runs ffmpeg at the lowest priority. */
  background?: boolean;
  /** Hears of sound that could not be read, in a file that is read nonetheless. */
  onWarning?: (warning: Warning) => void;
}

/** A file on the disk. */
export interface Recording {
  path: string;
  /** Its first megabyte. */
  head: Buffer;
}
