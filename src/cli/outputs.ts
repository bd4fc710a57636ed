// These find a path that cannot be written before the work, and not after it.
import { access, constants, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { assertFile } from '../file-faults.js';

export async function prepareFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true });
  await access(path, constants.W_OK);
}

/** Makes the file's folder, and leaves the file itself as it is. */
export async function prepareFile(path: string): Promise<void> {
  await prepareFolder(dirname(path));
  await writeFile(path, '', { flag: 'wx' }).then(
    () => rm(path),
    async (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EEXIST') throw error;
      await assertFile(path);
      await access(path, constants.W_OK);
    },
  );
}
