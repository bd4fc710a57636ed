import type { SpeakerVoiceprints } from '../models/resources.js';
import type { SessionFilter, SessionInfo } from '../protocol/sessions.js';
import { ExpiringRecords, isExpired, webhookOf } from './expiring-records.js';
import { passing } from './pages.js';
import { admitNames } from './result-names.js';
import { packVoiceprints } from './results.js';
import { type Database, type SessionRow, skip, type Tables } from './tables.js';

/** Who opened a session, or who asks for one. */
export interface Caller {
  owner: string;
  /** A token, which reaches only the sessions that it opens. */
  grant?: { id: string; group?: string; maxSessions?: number };
}

export function reaches({ owner, grant }: Caller, opener: Caller): boolean {
  return owner === opener.owner && (!grant || grant.id === opener.grant?.id);
}

/** A session as the store keeps it, which is until `expires_at`. */
export interface SessionRecord {
  opener: Caller;
  info: SessionInfo & { expires_at: string };
  resultJson?: string;
  /** They are written with the result, and never read back with it. */
  voiceprints?: SpeakerVoiceprints;
  /** When its server last knew it to be live. Missing once that server has ended it. */
  notedAt?: number;
  /** The next of a live session's checkpoints, which count from 0. */
  checkpoint?: { serial: number; json: string };
}

export interface FinishedSession extends SessionRecord {
  info: SessionInfo & { finished_at: string; expires_at: string };
  /** Missing if it failed before any label was stored. */
  resultJson?: string;
}

const LIVE = ['live', 'disconnected'];
/** A live session's row stays until somebody has ended it, however long its server is down. */
const NEVER = Number.MAX_SAFE_INTEGER;

/** The queries on sessions. A live one is in its node's memory. Its row lets others list it, and end it if that node dies. */
export class SessionRecords extends ExpiringRecords {
  constructor(db: Database) {
    super(db, 'sessions');
  }

  /**
   * One transaction for all, since each waits for the disk. What a session's own server has ended is never replaced.
   * An interruption is, because it shows that the server was only cut off.
   */
  write(sessions: SessionRecord[]): Promise<void> {
    return this.db.transaction().execute(async (db) => {
      const rows = await db
        .insertInto('sessions')
        .values(sessions.map(toRow))
        .onConflict((conflict) =>
          conflict
            .column('id')
            .doUpdateSet(({ ref }) => ({
              status: ref('excluded.status'),
              expires_at: ref('excluded.expires_at'),
              noted_at: ref('excluded.noted_at'),
              webhook_status: ref('excluded.webhook_status'),
              webhook_attempts: 0,
              webhook_due_at: ref('excluded.webhook_due_at'),
              webhook_error_json: null,
              info_json: ref('excluded.info_json'),
            }))
            .where('sessions.noted_at', 'is not', null),
        )
        .returning('id')
        .execute();
      if (rows.length === 0) return;
      const ids = rows.map(({ id }) => id);
      const written = sessions.filter(({ info }) => ids.includes(info.id));
      const ended = written.filter(({ notedAt }) => notedAt === undefined).map(({ info }) => info.id);
      const checkpoints: Tables['session_checkpoints'][] = [];
      for (const session of written) {
        if (!session.checkpoint) continue;
        const { serial, json } = session.checkpoint;
        checkpoints.push({ session_id: session.info.id, serial, checkpoint_json: await admitted(db, session, json) });
      }
      await db.deleteFrom('session_results').where('session_id', 'in', ids).execute();
      await insertResults(db, written);
      if (checkpoints.length > 0)
        await db.insertInto('session_checkpoints').values(checkpoints).onConflict(skip).execute();
      if (ended.length > 0) await db.deleteFrom('session_checkpoints').where('session_id', 'in', ended).execute();
    });
  }

  /** The live sessions whose server has not written them since a time. */
  async abandoned(notedBefore: number): Promise<(SessionRecord & { notedAt: number })[]> {
    const query = this.db.selectFrom('sessions').selectAll().where('status', 'in', LIVE);
    const rows = await query.where('noted_at', '<', notedBefore).$narrowType<{ noted_at: number }>().execute();
    return rows.map((row) => ({ opener: openerOf(row), info: toInfo(row), notedAt: row.noted_at }));
  }

  /** Oldest first. */
  async checkpoints(id: string): Promise<string[]> {
    const query = this.db.selectFrom('session_checkpoints').select('checkpoint_json').where('session_id', '=', id);
    return (await query.orderBy('serial').execute()).map((row) => row.checkpoint_json);
  }

  /** Ends an abandoned session, and says whether it was still that. Its checkpoints stay, in case its server is back. */
  interrupt(session: SessionRecord): Promise<boolean> {
    const { id, noted_at, status, expires_at, webhook_due_at, info_json } = toRow(session);
    return this.db.transaction().execute(async (db) => {
      const { numUpdatedRows } = await db
        .updateTable('sessions')
        .set({ status, expires_at, webhook_due_at, info_json })
        .where('id', '=', id)
        .where('status', 'in', LIVE)
        .where('noted_at', '=', noted_at)
        .executeTakeFirst();
      if (numUpdatedRows > 0) await insertResults(db, [session]);
      return numUpdatedRows > 0;
    });
  }

  /** A finished session with its result, whoever owns it. */
  async find(id: string): Promise<FinishedSession | undefined> {
    const row = await this.#unexpired()
      .leftJoin('session_results', 'session_id', 'id')
      .selectAll('sessions')
      .select('result_json')
      .where('id', '=', id)
      .where('status', 'not in', LIVE)
      .executeTakeFirst();
    if (!row) return undefined;
    return { opener: openerOf(row), info: toInfo(row), resultJson: row.result_json ?? undefined };
  }

  /** Newest first, without the live ones of `node` or of a lone server, which knows them better. */
  async list(caller: Caller, filter: SessionFilter, node?: string): Promise<SessionInfo[]> {
    let query = this.#unexpired().selectAll().where(passing(caller, filter));
    if (node) query = query.where((eb) => eb('status', 'not in', LIVE).or('id', 'not like', `${node}.%`));
    else query = query.where('status', 'not in', LIVE);
    const rows = await query.orderBy('created_at', 'desc').orderBy('id', 'desc').limit(filter.limit).execute();
    // When a live session's row expires is no fact about the session.
    return rows.map((row) => (LIVE.includes(row.status) ? { ...toInfo(row), expires_at: undefined } : toInfo(row)));
  }

  async erase(id: string): Promise<void> {
    await this.db.deleteFrom('sessions').where('id', '=', id).execute();
  }

  #unexpired() {
    return this.db.selectFrom('sessions').where((eb) => eb.not(isExpired(eb)));
  }
}

function toRow({ opener, info: { webhook, ...info }, notedAt }: SessionRecord) {
  return {
    id: info.id,
    owner: opener.owner,
    token_id: opener.grant?.id,
    status: info.status,
    created_at: Date.parse(info.created_at),
    expires_at: LIVE.includes(info.status) ? NEVER : Date.parse(info.expires_at),
    noted_at: notedAt ?? null,
    webhook_url: webhook?.url,
    webhook_status: webhook?.status,
    webhook_attempts: 0,
    webhook_due_at: info.finished_at ? Date.parse(info.finished_at) : null,
    external_id_json: JSON.stringify(info.external_id),
    info_json: JSON.stringify(info),
  };
}

async function insertResults(db: Database, sessions: SessionRecord[]): Promise<void> {
  const results = [];
  for (const session of sessions) {
    if (!session.resultJson) continue;
    results.push({
      session_id: session.info.id,
      result_json: await admitted(db, session, session.resultJson),
      voiceprints_json: packVoiceprints(session.voiceprints) ?? null,
    });
  }
  if (results.length > 0) await db.insertInto('session_results').values(results).execute();
}

function admitted(db: Database, { opener, info }: SessionRecord, json: string): Promise<string> {
  return admitNames(db, { kind: 'session', id: info.id }, { owner: opener.owner, options: info.options }, json);
}

function openerOf({ owner, token_id }: SessionRow): Caller {
  return { owner, grant: token_id ? { id: token_id } : undefined };
}

function toInfo(row: SessionRow): FinishedSession['info'] {
  const webhook = webhookOf(row);
  return { ...JSON.parse(row.info_json), ...(webhook && { webhook }) };
}
