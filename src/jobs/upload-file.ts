import type { AudioSource, ParticipantFile } from '../audio/participant-files.js';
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

/** Lends a job's only file, or all its participants' files at once. */
export function withRecording<T>(
  audio: AudioStore,
  { ids, names = [] }: { ids: string[]; names?: string[] },
  use: (source: AudioSource) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  if (ids.length === 1) return withUpload(audio, ids[0], use, signal);
  function lendRest(lent: ParticipantFile[]): Promise<T> {
    if (lent.length === ids.length) return use(lent);
    const name = `${names[lent.length]}'s file`;
    return withUpload(audio, ids[lent.length], (path) => lendRest([...lent, { path, name }]), signal);
  }
  return lendRest([]);
}

export async function removeAll(audio: AudioStore, ids: string[]): Promise<void> {
  await Promise.all(ids.map((id) => audio.remove(id)));
}
