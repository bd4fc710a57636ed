import { randomBytes } from 'node:crypto';
import { appendFile, mkdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Kysely, sql } from 'kysely';
import type { BaseLogger } from 'pino';
import { WhospokeError } from '../errors.js';
import { messageOf } from '../file-faults.js';
import { AudioFolder, type AudioStore } from './audio-store.js';
import { StoreUnavailable, unlessDiskFull } from './faults.js';
import { Groups } from './groups.js';
import { JobAudio } from './job-audio.js';
import { JobRecords } from './job-records.js';
import { migrate } from './migrations.js';
import { Models } from './models.js';
import { OwnAudio } from './own-audio.js';
import { Results } from './results.js';
import { SessionRecords } from './session-records.js';
import { sqliteDialect } from './sqlite-dialect.js';
import { type Database, skip } from './tables.js';
import { TokenRecords } from './token-records.js';
import { isPostgres } from './transactions.js';

type Log = Pick<BaseLogger, 'warn' | 'error'>;

/** Everything that outlives the process. */
export class Store {
  readonly jobs: JobRecords;
  readonly jobAudio: JobAudio;
  readonly sessions: SessionRecords;
  readonly results: Results;
  readonly models: Models;
  readonly groups: Groups;
  readonly tokens: TokenRecords;
  /** Whether other nodes write to it too. */
  readonly isShared: boolean;

  constructor(
    readonly db: Database,
    readonly audio: AudioStore,
    private readonly log: Log,
  ) {
    this.isShared = isPostgres(db);
    this.jobs = new JobRecords(db);
    this.jobAudio = new JobAudio(db);
    this.sessions = new SessionRecords(db);
    this.results = new Results(db);
    this.models = new Models(db);
    this.groups = new Groups(db, this.models);
    this.tokens = new TokenRecords(db);
  }

  /** Made when first asked for. Each owner has their own, so that none can sign for another. */
  async webhookSecret(owner: string): Promise<string> {
    await this.db
      .insertInto('webhook_secrets')
      .values({ owner, secret: `whsec_${randomBytes(32).toString('base64')}` })
      .onConflict(skip)
      .execute();
    const query = this.db.selectFrom('webhook_secrets').select('secret').where('owner', '=', owner);
    return (await query.executeTakeFirstOrThrow()).secret;
  }

  /**
   * Removes the audio of finished jobs, and our own uploads that have no job and began before `abandonedAt`. What it
   * cannot remove is logged and left for the next sweep, since the cause may be a permission that stays missing.
   */
  async sweepAudio(abandonedAt: number): Promise<void> {
    const { audio, jobs, log } = this;
    const recordings = await audio.list().catch((err: unknown) => {
      log.error({ err }, 'audio cannot be listed for the sweep');
      return [];
    });
    const unfinished = await jobs.areUnfinished(recordings.map(({ id }) => id));
    for (const id of await this.jobAudio.inUse()) unfinished.set(id, true);
    for (const { id, writtenAt } of recordings) {
      if (unfinished.get(id) ?? writtenAt >= abandonedAt) continue;
      const hasJob = unfinished.has(id);
      if (!hasJob) {
        await audio
          .dropParts?.(id)
          .catch((err: unknown) => log.error({ err, audio: id }, 'parts of an upload may be left'));
      }
      await audio.remove(id).then(
        () => log.warn({ audio: id, reason: hasJob ? 'its job is finished' : 'it has no job' }, 'audio swept'),
        (err: unknown) => log.error({ err, audio: id }, 'audio cannot be swept'),
      );
    }
  }

  async eraseExpired(): Promise<void> {
    await this.jobs.eraseExpired();
    await this.sessions.eraseExpired();
  }

  /** Throws unless the database answers. */
  async ping(): Promise<void> {
    await sql`select 1`.execute(this.db);
  }

  /** Throws unless the database and the folders take writes. */
  async check(): Promise<void> {
    // It changes no row, but a database that is read-only refuses it.
    await sql`update webhook_secrets set owner = owner where false`.execute(this.db);
    await this.audio.check();
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}

/** Opens the SQLite file and the audio folder under `dataDir`, and holds them against any other server. */
export async function openEmbeddedStore(dataDir: string, log: Log = console): Promise<Store> {
  const folder = resolve(dataDir);
  const path = join(folder, 'whospoke.db');
  const db: Database = new Kysely({ dialect: sqliteDialect(path) });
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    // SQLite would make the file readable by all. One that exists is left shut: closing it would drop this process's lock.
    await stat(path).catch(() => appendFile(path, '', { mode: 0o600 }));
    await migrate(db, 'blob');
    const [recordings, receipts] = await Promise.all(
      ['audio', 'receipts'].map((name) => AudioFolder.open(join(folder, name))),
    );
    const store = new Store(db, new OwnAudio(recordings, receipts), log);
    // A real write, since SQLite opens a file that it may not change without a word. A full disk is no reason to
    // refuse, because erasing makes room.
    await sql`pragma user_version = 0`.execute(db).catch(unlessDiskFull);
    await store.check().catch(unlessDiskFull);
    // With the lock held no upload is under way, so audio that no job needs was left by a crash.
    await store.sweepAudio(Infinity);
    return store;
  } catch (error) {
    await db.destroy();
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'SQLITE_BUSY') {
      throw new WhospokeError(
        'data_dir_in_use',
        `Another server is using ${folder}. Stop it, or give another --data-dir.`,
      );
    }
    if (!syscall && !code?.startsWith('SQLITE_') && !(error instanceof StoreUnavailable)) throw error;
    const advice = 'The server must be able to write to that folder and to everything in it.';
    const cause = messageOf(error as Error).replace(/\.?$/, '.');
    throw new WhospokeError('invalid_store', `Cannot use the store in ${folder}: ${cause} ${advice}`);
  }
}
