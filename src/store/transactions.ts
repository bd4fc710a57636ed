import { PostgresIntrospector, sql } from 'kysely';
import type { Database } from './tables.js';

// SQLite runs one transaction at a time. These ask PostgreSQL for as much of that as a query relies on.

export function isPostgres(db: Pick<Database, 'introspection'>): boolean {
  return db.introspection instanceof PostgresIntrospector;
}

/** Waits until no other transaction has the turn on `subject`, and keeps it until this one ends. */
export async function takeTurn(db: Database, subject: string): Promise<void> {
  if (isPostgres(db)) await sql`select pg_advisory_xact_lock(hashtextextended(${subject}, 0))`.execute(db);
}

/** A transaction that begins by taking the turn on `subject`. */
export function inTurn<T>(db: Database, subject: string, work: (db: Database) => Promise<T>): Promise<T> {
  return db.transaction().execute(async (db) => {
    await takeTurn(db, subject);
    return work(db);
  });
}

/** A transaction whose reads all see one moment. */
export function inSnapshot<T>(db: Database, read: (db: Database) => Promise<T>): Promise<T> {
  return db.transaction().setIsolationLevel('repeatable read').execute(read);
}
