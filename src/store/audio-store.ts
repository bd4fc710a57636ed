import { mkdir, open, readdir, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap, { pMapSkip } from 'p-map';

/** Uploaded recordings, each under a UUID. */
export interface AudioStore {
  /** Resolves once the recording would survive a power cut. A failure leaves nothing behind. */
  put(id: string, bytes: AsyncIterable<Uint8Array>): Promise<void>;
  /** Lends the recording as a local file, which is what ffmpeg needs. */
  withFile<T>(id: string, use: (path: string) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** Does nothing if there is no such recording. */
  remove(id: string): Promise<void>;
  /** Uploads that are under way are among them. `writtenAt` is in milliseconds since 1970. */
  list(): Promise<{ id: string; writtenAt: number }[]>;
  /** Frees what half an upload still takes up after its recording was removed. */
  dropAbandonedParts?(): Promise<void>;
}

/** The longest that a recording's `writtenAt` can stand still while it is being uploaded. */
export const LONGEST_UPLOAD_HOURS = 24;

/** Only what `put` could have written is listed: the place may have been someone's own before it was ours. */
export function isAudioId(name: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(name);
}

// Uploads leave this much of the disk alone, or the jobs that would free it could not record their results.
const RESERVE_BYTES = 64 << 20;
const RESERVE_SHARE = 0.05;

export class AudioFolder implements AudioStore {
  private constructor(private readonly folder: string) {}

  static async open(folder: string): Promise<AudioFolder> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return new AudioFolder(folder);
  }

  async put(id: string, bytes: AsyncIterable<Uint8Array>): Promise<void> {
    const file = await open(join(this.folder, id), 'wx', 0o600);
    try {
      await writeFile(file, bytes);
      const { bavail, blocks, bsize } = await statfs(this.folder);
      if (bavail * bsize < Math.min(RESERVE_BYTES, RESERVE_SHARE * blocks * bsize)) {
        throw Object.assign(new Error('The disk is down to its reserve.'), { code: 'ENOSPC' });
      }
      await file.sync();
      await this.#syncFolder();
    } catch (error) {
      await this.remove(id);
      throw error;
    } finally {
      await file.close();
    }
  }

  withFile<T>(id: string, use: (path: string) => Promise<T>): Promise<T> {
    return use(join(this.folder, id));
  }

  remove(id: string): Promise<void> {
    return rm(join(this.folder, id), { force: true });
  }

  async list(): Promise<{ id: string; writtenAt: number }[]> {
    const ids = (await readdir(this.folder)).filter(isAudioId);
    const describe = (id: string) =>
      stat(join(this.folder, id)).then(
        ({ mtimeMs }) => ({ id, writtenAt: mtimeMs }),
        // Its job has just finished.
        (): typeof pMapSkip => pMapSkip,
      );
    return pMap(ids, describe, { concurrency: 4 });
  }

  /** A new file's name is durable only once its folder is synced. Windows cannot, and does not need to. */
  async #syncFolder(): Promise<void> {
    if (process.platform === 'win32') return;
    const folder = await open(this.folder);
    await folder.sync().finally(() => folder.close());
  }
}
