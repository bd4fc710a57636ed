import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { clip } from './jobs.js';
import { scratchFolder } from './scratch.js';

const idOf = (n) => `00000000-0000-4000-8000-00000000000${n}`;

export const released = {
  succeeded: idOf(1),
  failed: idOf(2),
  running: idOf(3),
  queued: idOf(4),
  withDeletedModel: idOf(5),
  session: idOf(6),
};

/** A data folder as 0.1.0 left it. Its running job has 3 seconds of audio, and its queued one 200. `sql` changes it. */
export function releasedStore(sql = ''): string {
  const folder = scratchFolder({
    [`audio/${released.running}`]: clip(3),
    [`audio/${released.queued}`]: clip(20, 10),
    [`audio/${released.withDeletedModel}`]: clip(1),
  });
  return loadStore(folder, 'store-0.1.0.sql', sql);
}

/** Makes the database of a data folder from a dump in test/store, followed by `sql`. */
export function loadStore(folder: string, dump: string, sql: string): string {
  // In a process of its own, since libsql keeps a file open for as long as its thread lives.
  const load = `new (require('libsql'))(process.argv[1]).exec('pragma foreign_keys = off;' + fs.readFileSync(0))`;
  const input = readFileSync(new URL(`../store/${dump}`, import.meta.url), 'utf8') + sql;
  execFileSync(process.execPath, ['-e', load, join(folder, 'whospoke.db')], { input });
  return folder;
}
