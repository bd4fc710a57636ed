import { stat } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';

/** What the system's codes say of a path. */
const FAULTS: Partial<Record<string, string>> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder, not a file',
  ENOTDIR: 'cannot exist, because a part of its path is a file and not a folder',
};

/** An error's message. If the system has refused a path, it is a sentence that says what is wrong with that path. */
export function messageOf(error: Error): string {
  const { code = '', errno = 0, syscall, path, dest = path }: NodeJS.ErrnoException & { dest?: string } = error;
  if (dest === undefined) return error.message;
  if (syscall === 'mkdir' && code === 'EEXIST') return `${dest} is a file, not a folder.`;
  return `${dest} ${FAULTS[code] ?? `cannot be used: ${getSystemErrorMap().get(errno)?.[1] ?? code}`}.`;
}

/** Refuses a folder as the system does on reading one, but with the path, which the system's error lacks. */
export async function assertFile(path: string): Promise<void> {
  if ((await stat(path)).isDirectory())
    throw Object.assign(new Error(`${path} ${FAULTS.EISDIR}.`), { code: 'EISDIR', syscall: 'read', path });
}
