import { type JobError, UNFINISHED } from '../protocol/jobs.js';
import type { Database, JobRow } from './tables.js';

/** The turn of a job whose audio is not all here yet. No queue hands it out, so the job cannot start. */
export const DOWNLOAD_TURN = 'download';

/** Where a new job's audio is. With neither, it is one file that is stored under the job's id. */
export interface JobSources {
  /** The ids of its stored files. */
  audio?: string[];
  /** The addresses to download them from. */
  urls?: string[];
}

interface Download {
  /** Those that are left. */
  urls: string[];
  /** The size of the files so far. */
  bytes: number;
}

export interface PendingDownload extends Download {
  audio: string[];
  setbacks: JobError[];
}

export function sourceColumns({ audio, urls }: JobSources): Partial<JobRow> {
  if (!urls) return { audio_json: JSON.stringify(audio) };
  return { audio_json: '[]', download_json: JSON.stringify({ urls, bytes: 0 }), turn: DOWNLOAD_TURN };
}

/** The ids of a job's stored files. */
export function audioOf({ id, audio_json }: Pick<JobRow, 'id' | 'audio_json'>): string[] {
  return audio_json ? JSON.parse(audio_json) : [id];
}

/** The queries on which files a job has, and on those that it has yet to download. */
export class JobAudio {
  constructor(private readonly db: Database) {}

  /** For a job that is gone, the one file that it may have left under its own id. */
  async of(id: string): Promise<string[]> {
    const row = await this.db.selectFrom('jobs').select('audio_json').where('id', '=', id).executeTakeFirst();
    return audioOf({ id, audio_json: row?.audio_json ?? null });
  }

  /** The files that unfinished jobs list. */
  async inUse(): Promise<string[]> {
    const unfinished = this.db.selectFrom('jobs').where('status', 'in', UNFINISHED);
    return (await unfinished.select(['id', 'audio_json']).where('audio_json', 'is not', null).execute()).flatMap(
      audioOf,
    );
  }

  /** The oldest first. */
  downloadsDue(limit: number): Promise<{ id: string }[]> {
    const downloading = this.db.selectFrom('jobs').select('id').where('turn', '=', DOWNLOAD_TURN);
    return downloading.orderBy('created_at').limit(limit).execute();
  }

  async pendingDownload(id: string): Promise<PendingDownload | undefined> {
    const row = await this.db.selectFrom('jobs').selectAll().where('id', '=', id).executeTakeFirst();
    if (!row?.download_json) return undefined;
    return { ...JSON.parse(row.download_json), audio: audioOf(row), setbacks: JSON.parse(row.setbacks_json ?? '[]') };
  }

  /** Puts a file in the place of its address. Returns false if the job has finished, gone or moved on meanwhile. */
  recordDownload(id: string, before: PendingDownload, audioId: string, bytes: number): Promise<boolean> {
    const rest: Download = { urls: before.urls.slice(1), bytes: before.bytes + bytes };
    const change = this.#downloading(id)
      .where('audio_json', '=', JSON.stringify(before.audio))
      .set({
        audio_json: JSON.stringify([...before.audio, audioId]),
        setbacks_json: null,
        ...(rest.urls.length > 0 ? { download_json: JSON.stringify(rest) } : { download_json: null, turn: null }),
      });
    return change.executeTakeFirst().then(({ numUpdatedRows }) => numUpdatedRows > 0);
  }

  /** Returns whether the job still has something to download. */
  async recordSetbacks(id: string, setbacks: JobError[]): Promise<boolean> {
    const change = this.#downloading(id).set({ setbacks_json: JSON.stringify(setbacks) });
    return (await change.executeTakeFirst()).numUpdatedRows > 0;
  }

  #downloading(id: string) {
    return this.db.updateTable('jobs').where('id', '=', id).where('download_json', 'is not', null);
  }
}
