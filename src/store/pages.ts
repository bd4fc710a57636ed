import { type ExpressionBuilder, sql } from 'kysely';
import type { JobFilter } from '../protocol/jobs.js';
import type { SessionFilter } from '../protocol/sessions.js';
import type { Caller } from './session-records.js';
import type { Tables } from './tables.js';

/** A place in a list of jobs or sessions. Cursors sort as their items do, oldest first. */
export function cursorOf({ created_at, id }: { created_at: string; id: string }): string {
  return `${Date.parse(created_at)}_${id}`;
}

/** For `where`: the caller's rows that pass a filter and are older than its cursor. */
export function passing({ owner, grant }: Caller, { status, external_id, cursor }: JobFilter | SessionFilter) {
  return (eb: ExpressionBuilder<Tables, 'jobs' | 'sessions'>) => {
    const external_id_json = external_id && JSON.stringify(external_id);
    const matches = eb.and({ owner, token_id: grant?.id, status, external_id_json });
    if (!cursor) return matches;
    const [time, id] = cursor.split('_');
    return matches.and(eb(eb.refTuple('created_at', 'id'), '<', eb.tuple(Number(time), id)));
  };
}

/** Jobs with the text in their file name or ids. Accents may be composed or not, as macOS leaves them in file names. */
export function containing(text: string) {
  // The names are stored as JSON.
  const patternOf = (form: string) => `%${JSON.stringify(text.normalize(form)).slice(1, -1).replace(/[%_!]/g, '!$&')}%`;
  const patterns = [...new Set(['NFC', 'NFD'].map(patternOf))];
  return (eb: ExpressionBuilder<Tables, 'jobs'>) =>
    eb.or(
      (['filename_json', 'external_id_json', 'id'] as const).flatMap((column) =>
        patterns.map((pattern) => sql<boolean>`lower(${eb.ref(column)}) like lower(${pattern}) escape '!'`),
      ),
    );
}

/** Cuts a page from items that are newest first. One item more than `limit` shows that another page follows. */
export function pageOf<Item extends { created_at: string; id: string }>(found: Item[], limit: number) {
  return { items: found.slice(0, limit), next_cursor: found.length > limit ? cursorOf(found[limit - 1]) : null };
}
