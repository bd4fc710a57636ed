import type { SessionFilter, SessionInfo } from '../protocol/sessions.js';
import { ExpiringRecords } from './expiring-records.js';
import { type Database, type SessionRow, skip } from './tables.js';

/** Who opened a session, or who asks for one. */
export interface Caller {
  owner: string;
  /** A token, which reaches only the sessions that it opens. */
  grant?: { id: string };
}

export function reaches({ owner, grant }: Caller, opener: Caller): boolean {
  return owner === opener.owner && (!grant || grant.id === opener.grant?.id);
}

/** A session as the store keeps it, which is until `expires_at`. */
export interface SessionRecord {
  opener: Caller;
  info: SessionInfo & { expires_at: string };
  resultJson?: string;
}

export interface FinishedSession extends SessionRecord {
  info: SessionInfo & { finished_at: string; expires_at: string };
  /** Missing if its thread died. */
  resultJson?: string;
}

const LIVE = ['live', 'disconnected'];

/** The queries on sessions. A live one is in its node's memory, and has a row only so that other nodes can list it. */
export class SessionRecords extends ExpiringRecords {
  constructor(db: Database) {
    super(db, 'sessions');
  }

  /** One transaction for all, since each waits for the disk. Only a live session's row is replaced. */
  write(sessions: SessionRecord[]): Promise<void> {
    const rows = sessions.map(({ opener, info: { webhook, ...info } }) => ({
      id: info.id,
      owner: opener.owner,
      token_id: opener.grant?.id,
      status: info.status,
      created_at: Date.parse(info.created_at),
      expires_at: Date.parse(info.expires_at),
      webhook_url: webhook?.url,
      webhook_status: webhook?.status,
      webhook_attempts: 0,
      webhook_due_at: info.finished_at ? Date.parse(info.finished_at) : null,
      external_id_json: JSON.stringify(info.external_id),
      info_json: JSON.stringify(info),
    }));
    const results = sessions.flatMap(({ info, resultJson }) =>
      resultJson ? [{ session_id: info.id, result_json: resultJson }] : [],
    );
    return this.db.transaction().execute(async (db) => {
      await db
        .insertInto('sessions')
        .values(rows)
        .onConflict((conflict) =>
          conflict
            .column('id')
            .doUpdateSet(({ ref }) => ({
              status: ref('excluded.status'),
              expires_at: ref('excluded.expires_at'),
              webhook_due_at: ref('excluded.webhook_due_at'),
              info_json: ref('excluded.info_json'),
            }))
            .where('sessions.status', 'in', LIVE),
        )
        .execute();
      if (results.length > 0) await db.insertInto('session_results').values(results).onConflict(skip).execute();
    });
  }

  /** A finished session with its result, whoever owns it. */
  async find(id: string): Promise<FinishedSession | undefined> {
    const row = await this.#unexpired()
      .leftJoin('session_results', 'session_id', 'id')
      .selectAll()
      .where('id', '=', id)
      .where('status', 'not in', LIVE)
      .executeTakeFirst();
    if (!row) return undefined;
    const opener = { owner: row.owner, grant: row.token_id ? { id: row.token_id } : undefined };
    return { opener, info: toInfo(row), resultJson: row.result_json ?? undefined };
  }

  /** Newest first, without the live ones of `node`, which knows them better. */
  async list(
    { owner, grant }: Caller,
    { status, external_id, limit, cursor }: SessionFilter,
    node?: string,
  ): Promise<SessionInfo[]> {
    let query = this.#unexpired().selectAll().where('owner', '=', owner);
    if (node) query = query.where((eb) => eb('status', 'not in', LIVE).or('id', 'not like', `${node}.%`));
    if (grant) query = query.where('token_id', '=', grant.id);
    if (status) query = query.where('status', '=', status);
    if (external_id) query = query.where('external_id_json', '=', JSON.stringify(external_id));
    if (cursor) {
      const [time, id] = cursor.split('_');
      query = query.where((eb) => eb(eb.refTuple('created_at', 'id'), '<', eb.tuple(Number(time), id)));
    }
    const rows = await query.orderBy('created_at', 'desc').orderBy('id', 'desc').limit(limit).execute();
    // When a live session's row expires is no fact about the session.
    return rows.map((row) => (LIVE.includes(row.status) ? { ...toInfo(row), expires_at: undefined } : toInfo(row)));
  }

  async erase(id: string): Promise<void> {
    await this.db.deleteFrom('sessions').where('id', '=', id).execute();
  }

  #unexpired() {
    return this.db.selectFrom('sessions').where('expires_at', '>', Date.now());
  }
}

function toInfo(row: SessionRow): FinishedSession['info'] {
  const { webhook_url: url, webhook_status: status, webhook_attempts: attempts, webhook_error_json: error } = row;
  const webhook = url && { url, status, attempts, last_error: error ? JSON.parse(error) : undefined };
  return { ...JSON.parse(row.info_json), ...(webhook && { webhook }) };
}
