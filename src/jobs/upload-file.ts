import { WhospokeError } from '../errors.js';
import type { AudioStore } from '../store/audio-store.js';

/** Lends an upload as a file. Where it lies on the server is no concern of whoever reads an error about it. */
export function withUpload<T>(
  audio: AudioStore,
  id: string,
  use: (path: string) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return audio.withFile(
    id,
    (path) =>
      use(path).catch((error: unknown) => {
        if (!(error instanceof WhospokeError)) throw error;
        const message = error.message.replaceAll(path, (_, at) => (at === 0 ? 'The file' : 'the file'));
        throw new WhospokeError(error.code, message);
      }),
    signal,
  );
}
