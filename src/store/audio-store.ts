import { constants } from 'node:fs';
import { access, mkdir, open, readdir, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap, { pMapSkip } from 'p-map';
import { WhospokeError } from '../errors.js';
import { StoreUnavailable } from './faults.js';

/** Uploaded recordings, each under a UUID. A place that cannot be used now throws `StoreUnavailable`. */
export interface AudioStore {
  /** Resolves once the recording would survive a power cut. */
  put(id: string, bytes: AsyncIterable<Uint8Array>): Promise<void>;
  /** Lends the recording as a local file, which is what ffmpeg needs. Throws `not_found` if there is none. */
  withFile<T>(id: string, use: (path: string) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** Does nothing if there is no such recording. */
  remove(id: string): Promise<void>;
  /** `writtenAt` is in milliseconds since 1970. */
  list(): Promise<{ id: string; writtenAt: number }[]>;
  /** Throws unless the folders that it needs can be written to. */
  check(): Promise<void>;
  /** Frees what an upload that never ended takes up, where `remove` does not. */
  dropParts?(id: string): Promise<void>;
}

export const LONGEST_UPLOAD_HOURS = 24;

export function isAudioId(name: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(name);
}

export function noSuchAudio(): WhospokeError {
  return new WhospokeError('not_found', 'The file does not exist.');
}

export function isMissing(error: unknown): boolean {
  return error instanceof WhospokeError && error.code === 'not_found';
}

// Uploads leave this much of the disk alone, or the jobs that would free it could not record their results.
const RESERVE_BYTES = 64 << 20;
const RESERVE_SHARE = 0.05;

/** The folder is gone, read-only or somebody else's, or its disk or server is failing. */
const FOLDER_FAULTS = ['ENOENT', 'ENOTDIR', 'EROFS', 'EACCES', 'EPERM', 'EIO', 'ESTALE', 'ENOTCONN'];

export class AudioFolder implements AudioStore {
  private constructor(private readonly folder: string) {}

  static async open(folder: string): Promise<AudioFolder> {
    await mkdir(folder, { recursive: true, mode: 0o700 }).catch(folderFault);
    return new AudioFolder(folder);
  }

  async put(id: string, bytes: AsyncIterable<Uint8Array>): Promise<void> {
    const file = await open(join(this.folder, id), 'wx', 0o600).catch(folderFault);
    try {
      await writeFile(file, bytes);
      await assertRoom(this.folder);
      await file.sync();
      await this.#syncFolder();
    } catch (error) {
      await this.remove(id);
      folderFault(error);
    } finally {
      await file.close();
    }
  }

  async withFile<T>(id: string, use: (path: string) => Promise<T>): Promise<T> {
    const path = join(this.folder, id);
    await access(path, constants.R_OK).catch(async (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw new StoreUnavailable('Folder', error);
      await access(this.folder).catch(folderFault);
      throw noSuchAudio();
    });
    return use(path);
  }

  remove(id: string): Promise<void> {
    return rm(join(this.folder, id), { force: true }).catch(folderFault);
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

  /** Only a real write tells of a quota. Nodes that share the folder may share the file too. */
  async check(): Promise<void> {
    const probe = 'whospoke-probe';
    await writeFile(join(this.folder, probe), probe)
      .then(() => assertRoom(this.folder))
      .catch(folderFault)
      .finally(() => this.remove(probe));
  }

  /** A new file's name is durable only once its folder is synced. Windows cannot, and does not need to. */
  async #syncFolder(): Promise<void> {
    if (process.platform === 'win32') return;
    const folder = await open(this.folder);
    await folder.sync().finally(() => folder.close());
  }
}

async function assertRoom(folder: string): Promise<void> {
  const { bavail, blocks, bsize } = await statfs(folder);
  if (bavail * bsize < Math.min(RESERVE_BYTES, RESERVE_SHARE * blocks * bsize)) {
    throw Object.assign(new Error(`The disk of ${folder} is nearly full.`), { code: 'ENOSPC' });
  }
}

function folderFault(error: unknown): never {
  throw FOLDER_FAULTS.includes(Object(error).code) ? new StoreUnavailable('Folder', error) : error;
}
