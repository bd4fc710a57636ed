// The entry point of the thread that holds the SQLite file, so that no socket waits for a disk sync.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { QueryResult } from 'kysely';
import Sqlite from 'libsql';
import { Ballast } from './ballast.js';

export interface Query {
  sql: string;
  parameters: readonly unknown[];
  erases: boolean;
}

export type Answer = QueryResult<unknown> | { error: { code: string; message: string }; inTransaction: boolean };

// The exclusive lock keeps a second server off the folder, and the system frees it however this process ends.
// A write-ahead log would keep erased rows; a truncated journal and secure_delete leave them in no file.
// On macOS only fullfsync gets a write past the drive's cache.
const SETUP = `
  pragma locking_mode = exclusive;
  pragma journal_mode = truncate;
  pragma synchronous = full;
  pragma fullfsync = on;
  pragma secure_delete = on;
  pragma temp_store = memory;
  pragma foreign_keys = on;
  begin exclusive;
  commit;`;

const port = parentPort as MessagePort;
const ballast = new Ballast(`${workerData}-ballast`);
let db: Sqlite.Database | undefined;
let isErasing = false;

function open(): Sqlite.Database {
  const opened = new Sqlite(workerData);
  opened.exec(SETUP);
  ballast.refill();
  return opened;
}

function execute({ sql, parameters, erases }: Query): QueryResult<unknown> {
  db ??= open();
  if (erases) {
    isErasing = true;
    ballast.lend();
  }
  const statement = db.prepare(sql);
  if (!statement.reader) return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
  const rows = statement.all(parameters) as Record<string, unknown>[];
  for (const row of rows) {
    for (const name in row) if (row[name] instanceof ArrayBuffer) row[name] = new Uint8Array(row[name]);
  }
  return { rows };
}

function answer(query: Query): Answer {
  try {
    return execute(query);
  } catch (error) {
    const { code, message } = error as Error & { code: string };
    return { error: { code, message }, inTransaction: db?.inTransaction ?? false };
  } finally {
    if (isErasing && !db?.inTransaction) {
      isErasing = false;
      ballast.refill();
    }
  }
}

port.on('message', (query: Query) => port.postMessage(answer(query)));
