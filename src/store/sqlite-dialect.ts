import { Worker } from 'node:worker_threads';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  markAsAbortedTransactionErrorOrThrow,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import type { Answer, Query } from './sqlite-thread.js';

/** The built file, by a path that is the same from src/ and from dist/. */
const THREAD_ENTRY = new URL('../../dist/store/sqlite-thread.js', import.meta.url);

/** SQLite on a thread of its own. */
export function sqliteDialect(path: string): Dialect {
  return {
    createDriver: () => new ThreadDriver(path),
    createAdapter: () => new TransactionalAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}

/** SQLite can roll a schema change back, so a crash never leaves half a migration. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

/** One connection, lent to one caller at a time in the order of asking. */
class ThreadDriver implements Driver, DatabaseConnection {
  readonly #worker: Worker;
  #lastTurn = Promise.resolve();
  #release = (): void => {};
  #inTransaction = false;
  #closed = false;

  constructor(path: string) {
    this.#worker = new Worker(THREAD_ENTRY, { execArgv: [], workerData: path });
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    const turnBefore = this.#lastTurn;
    let release = (): void => {};
    this.#lastTurn = new Promise((resolve) => (release = resolve));
    await turnBefore;
    this.#release = release;
    return this;
  }

  async releaseConnection(): Promise<void> {
    this.#inTransaction = false;
    this.#release();
  }

  async executeQuery<Row>({ sql, parameters, query }: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.#closed) throw new Error('The store is closed.');
    this.#worker.postMessage({ sql, parameters, erases: query.kind === 'DeleteQueryNode' } satisfies Query);
    // The thread's own death is left uncaught: a server without its store should end, and be restarted.
    const answer = await new Promise<Answer>((resolve) => this.#worker.once('message', resolve));
    if (!('error' in answer)) return answer as QueryResult<Row>;
    const error = Object.assign(new Error(answer.error.message), { code: answer.error.code });
    // On a full disk SQLite rolls back by itself, and a second rollback would hide the cause.
    if (this.#inTransaction && !answer.inTransaction) markAsAbortedTransactionErrorOrThrow(error);
    throw error;
  }

  streamQuery(): never {
    throw new Error('The embedded store does not stream rows.');
  }

  async beginTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw('begin'));
    this.#inTransaction = true;
  }

  async commitTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw('commit'));
  }

  async rollbackTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw('rollback'));
  }

  async destroy(): Promise<void> {
    await this.acquireConnection();
    this.#closed = true;
    // libsql lets go of the file only when its statements are freed, which the end of the thread does.
    await this.#worker.terminate();
    await this.releaseConnection();
  }
}
