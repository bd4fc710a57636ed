import type { Kysely, OnConflictBuilder } from 'kysely';
import type { Job, JobStatus } from '../protocol/jobs.js';

// Times are milliseconds since 1970. Free text is kept as JSON, which escapes the NUL that databases cut at or refuse.

export interface JobRow {
  id: string;
  owner: string;
  /** The token that made it, if one did. */
  token_id: string | null;
  status: JobStatus;
  progress: number;
  /** Only earlier versions read it, and their nodes run beside this one during an upgrade. */
  crashes: number;
  /** The queue's turn that it runs on, from its first try until it finishes. */
  turn: string | null;
  /** The errors of the tries that failed for a cause that may pass. */
  setbacks_json: string | null;
  created_at: number;
  finished_at: number | null;
  expires_at: number | null;
  idempotency_key: string | null;
  /** A digest of the audio and the options, to tell a retry from a key used twice. */
  fingerprint: string | null;
  /** The stored model that it runs with, held until it finishes. */
  model_sha256: string | null;
  webhook_url: string | null;
  webhook_status: NonNullable<Job['webhook']>['status'] | null;
  webhook_attempts: number;
  webhook_due_at: number | null;
  webhook_error_json: string | null;
  external_id_json: string | null;
  filename_json: string | null;
  /** The ids of its stored files, unless it has one under its own id. */
  audio_json: string | null;
  /** The addresses that it has yet to download, which are secrets. */
  download_json: string | null;
  options_json: string;
  error_json: string | null;
}

export interface TokenRow {
  /** The token's digest. */
  id: string;
  owner: string;
  /** A digest of the token with the key that asked for it. */
  seal: string;
  group_name: string | null;
  max_sessions: number | null;
  expires_at: number;
}

export interface SessionRow
  extends Pick<
    JobRow,
    'id' | 'owner' | 'created_at' | 'external_id_json' | Extract<keyof JobRow, `webhook_${string}`>
  > {
  token_id: string | null;
  status: string;
  expires_at: number;
  /** When its server last wrote it as live. It is cleared when that server writes the end. */
  noted_at: number | null;
  /** All that the API shows but the webhook and the result. */
  info_json: string;
}

export interface ResultRow {
  /** With all its edits made. */
  result_json: string;
  /** These two are set while the result has edits. */
  original_json: string | null;
  steps_json: string | null;
  /** Under `keep_voiceprints`, those of the original's speakers. */
  voiceprints_json: string | null;
}

export interface Tables {
  /** Finished ones, and a note of each live one. */
  sessions: SessionRow;
  session_results: ResultRow & { session_id: string };
  /** A live session's labels, as what changed from each checkpoint to the next. */
  session_checkpoints: { session_id: string; serial: number; checkpoint_json: string };
  jobs: JobRow;
  /** Never less than the count of an owner's unfinished jobs. */
  job_tallies: { owner: string; most_unfinished: number };
  /** Apart from the jobs, so that listing and progress never touch a large row. */
  results: ResultRow & { job_id: string };
  /** A job or a session whose result, edits or checkpoints may call one of a group's people by `name`. */
  result_names: {
    owner: string;
    group_name: string;
    /** What the group calls them now. */
    person: string;
    name: string;
    job_id: string | null;
    session_id: string | null;
  };
  /** Kept while a model, an unfinished job or a voiceprint refers to it. */
  model_files: { sha256: string; bytes: Uint8Array };
  models: { owner: string; id: string; sha256: string; info_json: string };
  voiceprints: {
    owner: string;
    group_name: string;
    name: string;
    model_id: string;
    model_sha256: string;
    direction: Uint8Array;
    seconds: number;
    enrolled_at: number;
    /** A voiceprint of the same recording by a newer file of the model, which waits until the whole group has one. */
    next_sha256: string | null;
    next_direction: Uint8Array | null;
    next_seconds: number | null;
    /** A voiceprint of the same speech by the large speaker model of this id, for the accurate preset. */
    speaker_model: string | null;
    speaker_direction: Uint8Array | null;
    speaker_seconds: number | null;
  };
  tokens: TokenRow;
  webhook_secrets: { owner: string; secret: string };
  /** On PostgreSQL alone. One row, and `marked_at` is when its id was written beside the audio. */
  cluster: { id: string; marked_at: number | null };
  /** On PostgreSQL alone. A digest for each thing that came from an embedded store, so that none comes twice. */
  copied: { digest: string };
}

export type Database = Kysely<Tables>;

/** For `onConflict`: the row that is there stays. */
export const skip = <Table extends keyof Tables>(conflict: OnConflictBuilder<Tables, Table>) => conflict.doNothing();
