import { randomBytes } from 'node:crypto';
import { appendFile, mkdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Kysely, sql } from 'kysely';
import { WhospokeError } from '../errors.js';
import { BUILT_IN_MODELS } from '../models/built-in.js';
import type { ModelFile, Resources } from '../workers/resources.js';
import { AudioFolder, type AudioStore } from './audio-store.js';
import { type GroupKey, Groups, groupKey, pinnedElsewhere } from './groups.js';
import { JobRecords } from './job-records.js';
import { migrate } from './migrations.js';
import { Models } from './models.js';
import { SessionRecords } from './session-records.js';
import { sqliteDialect } from './sqlite-dialect.js';
import { type Database, skip } from './tables.js';
import { TokenRecords } from './token-records.js';
import { isPostgres } from './transactions.js';

/** Everything that outlives the process. */
export class Store {
  readonly jobs: JobRecords;
  readonly sessions: SessionRecords;
  readonly models: Models;
  readonly groups: Groups;
  readonly tokens: TokenRecords;
  /** Whether other nodes write to it too. */
  readonly isShared: boolean;

  constructor(
    readonly db: Database,
    readonly audio: AudioStore,
  ) {
    this.isShared = isPostgres(db);
    this.jobs = new JobRecords(db);
    this.sessions = new SessionRecords(db);
    this.models = new Models(db);
    this.groups = new Groups(db);
    this.tokens = new TokenRecords(db);
  }

  /** Looks up what an owner's options name. `held` is the model that a job was given when it was accepted. */
  async resources(owner: string, options: object, held?: ModelFile): Promise<Resources> {
    const { model: id, group }: { model?: string; group?: string } = options;
    if (group !== undefined) return this.groupResources(groupKey(owner, group), id, held);
    if (held || id === undefined || BUILT_IN_MODELS.includes(id)) return { model: held };
    return { model: await this.#model(owner, id) };
  }

  /** A group's speakers and its model, which for an empty group is the one that an enrolment would pin it to. */
  async groupResources(key: GroupKey, modelId?: string, held?: ModelFile): Promise<Required<Resources>> {
    const group = await this.groups.open(key);
    if (!group) return { known: [], model: held ?? (await this.#model(key.owner, modelId ?? 'tuned')) };
    if (modelId !== undefined && modelId !== group.model.id) throw pinnedElsewhere(key.group, group.model.id);
    return group;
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

  /** Removes the audio of finished jobs, and audio that has no job and was last written before `abandonedAt`. */
  async sweepAudio(abandonedAt: number): Promise<void> {
    const recordings = await this.audio.list();
    const unfinished = await this.jobs.areUnfinished(recordings.map(({ id }) => id));
    for (const { id, writtenAt } of recordings) {
      if (!(unfinished.get(id) ?? writtenAt >= abandonedAt)) await this.audio.remove(id);
    }
    await this.audio.dropAbandonedParts?.();
  }

  /** Throws unless the database answers. */
  async ping(): Promise<void> {
    await sql`select 1`.execute(this.db);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }

  async #model(owner: string, id: string): Promise<ModelFile> {
    const file = await this.models.file(owner, id);
    if (file) return file;
    throw new WhospokeError('invalid_option', `There is no model ${JSON.stringify(id)}. GET /models lists them.`);
  }
}

/** Opens the SQLite file and the audio folder under `dataDir`, and holds them against any other server. */
export async function openEmbeddedStore(dataDir: string): Promise<Store> {
  const folder = resolve(dataDir);
  const path = join(folder, 'whospoke.db');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // SQLite would make the file readable by all. One that exists is left shut: closing it would drop this process's lock.
  await stat(path).catch(() => appendFile(path, '', { mode: 0o600 }));
  const db: Database = new Kysely({ dialect: sqliteDialect(path) });
  try {
    await migrate(db, 'blob');
    const store = new Store(db, await AudioFolder.open(join(folder, 'audio')));
    // With the lock held no upload is under way, so audio that no job needs was left by a crash.
    await store.sweepAudio(Infinity);
    return store;
  } catch (error) {
    await db.destroy();
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'SQLITE_BUSY') {
      throw new WhospokeError(
        'data_dir_in_use',
        `Another server is using ${folder}. Stop it, or give another --data-dir.`,
      );
    }
    throw code?.startsWith('SQLITE_') ? new WhospokeError('invalid_store', `Cannot use ${path}: ${message}.`) : error;
  }
}
