import { WhospokeError } from '../errors.js';
import type { Job, JobFilter } from '../protocol/jobs.js';
import type { ModelInfo } from '../protocol/models.js';
import type { FileOptionsInput } from '../protocol/options.js';
import type { Result } from '../protocol/result.js';
import type { SessionFilter, SessionInfo } from '../protocol/sessions.js';
import type { EnrolledSpeaker } from '../protocol/speakers.js';
import type { Token, TokenRequest } from '../protocol/tokens.js';
import type { ExportFormat } from '../timeline/export.js';
import type { TranscriptFormat } from '../timeline/transcript/formats.js';
import { Http, type Upload } from './http.js';

/** How long the server holds each request for a job that is not finished. Proxies cut off much longer ones. */
const WAIT_SECONDS = 30;
const WAIT_SECONDS_FOR_PROGRESS = 1;

export type JobOptions = FileOptionsInput & { wait?: number; webhook_url?: string };

export interface JobSettings {
  signal?: AbortSignal;
  /** Gets the job once it is accepted, and about every second until it is finished. */
  onProgress?: (job: Job) => void;
}

/** The REST routes of one server. Every refusal is a `WhospokeError` with the server's code and words. */
export class Api {
  readonly #http: Http;

  constructor(url: string | URL, { key }: { key?: string } = {}) {
    this.#http = new Http(url, key);
  }

  /** Uploads a recording and waits for its result. */
  async diarize(file: Upload, options: JobOptions = {}, settings: JobSettings = {}): Promise<Result> {
    const job = await this.createJob(file, options, settings);
    settings.onProgress?.(job);
    return this.waitForResult(job.id, settings);
  }

  createJob(
    file: Upload,
    options: JobOptions = {},
    { signal, idempotencyKey }: { signal?: AbortSignal; idempotencyKey?: string } = {},
  ): Promise<Job> {
    const headers = idempotencyKey ? { 'idempotency-key': idempotencyKey } : undefined;
    return this.#http.json('POST', ['jobs'], { query: options, file, headers, signal });
  }

  getJob(id: string, { wait, signal }: { wait?: number; signal?: AbortSignal } = {}): Promise<Job> {
    return this.#http.json('GET', ['jobs', id], { query: { wait }, signal });
  }

  /** Throws the job's own error if it fails. */
  async waitForResult(id: string, { signal, onProgress }: JobSettings = {}): Promise<Result> {
    for (;;) {
      const job = await this.getJob(id, { wait: onProgress ? WAIT_SECONDS_FOR_PROGRESS : WAIT_SECONDS, signal });
      onProgress?.(job);
      if (job.result) return job.result;
      if (job.error) throw new WhospokeError(job.error.code, job.error.message);
      if (job.status === 'canceled') throw new WhospokeError('canceled', `Job ${id} was canceled.`);
    }
  }

  /** Newest first, fetched a page at a time. */
  listJobs(filter: Partial<JobFilter> = {}): AsyncGenerator<Job, void> {
    return this.#list('jobs', filter);
  }

  cancelJob(id: string): Promise<Job> {
    return this.#http.json('POST', ['jobs', id, 'cancel']);
  }

  async deleteJob(id: string): Promise<void> {
    await this.#http.send('DELETE', ['jobs', id]);
  }

  /** The text of the result's file. */
  exportResult(id: string, format: ExportFormat): Promise<string> {
    return this.#http.text('GET', ['jobs', id, 'result'], { query: { format } });
  }

  /** The transcript with a speaker on each word or cue, by default in the format that it came in. */
  labelTranscript(id: string, transcript: Upload | string, format?: TranscriptFormat): Promise<string> {
    return this.#http.text('POST', ['jobs', id, 'transcript'], { query: { format }, file: fileOf(transcript) });
  }

  /** Live and recently finished ones, newest first, fetched a page at a time. */
  listSessions(filter: Partial<SessionFilter> = {}): AsyncGenerator<SessionInfo, void> {
    return this.#list('sessions', filter);
  }

  /** Its `result` holds the labels so far. */
  getSession(id: string): Promise<SessionInfo> {
    return this.#http.json('GET', ['sessions', id]);
  }

  /** Ends it if it is live, and erases it. */
  async deleteSession(id: string): Promise<void> {
    await this.#http.send('DELETE', ['sessions', id]);
  }

  /** As `exportResult`, on a session's labels so far. */
  exportSessionResult(id: string, format: ExportFormat): Promise<string> {
    return this.#http.text('GET', ['sessions', id, 'result'], { query: { format } });
  }

  /** As `labelTranscript`, on a session's labels so far. */
  labelSessionTranscript(id: string, transcript: Upload | string, format?: TranscriptFormat): Promise<string> {
    return this.#http.text('POST', ['sessions', id, 'transcript'], { query: { format }, file: fileOf(transcript) });
  }

  async listModels(): Promise<ModelInfo[]> {
    return (await this.#http.json<{ models: ModelInfo[] }>('GET', ['models'])).models;
  }

  getModel(id: string): Promise<ModelInfo> {
    return this.#http.json('GET', ['models', id]);
  }

  downloadModel(id: string): Promise<Blob> {
    return this.#http.send('GET', ['models', id, 'file']);
  }

  importModel(id: string, file: Upload): Promise<ModelInfo> {
    return this.#http.json('PUT', ['models', id], { file });
  }

  async deleteModel(id: string): Promise<void> {
    await this.#http.send('DELETE', ['models', id]);
  }

  enrolSpeaker(group: string, name: string, file: Upload, options: { model?: string } = {}): Promise<EnrolledSpeaker> {
    return this.#http.json('PUT', ['groups', group, 'speakers', name], { query: options, file });
  }

  async listSpeakers(group: string): Promise<EnrolledSpeaker[]> {
    return (await this.#http.json<{ speakers: EnrolledSpeaker[] }>('GET', ['groups', group, 'speakers'])).speakers;
  }

  async eraseSpeaker(group: string, name: string): Promise<void> {
    await this.#http.send('DELETE', ['groups', group, 'speakers', name]);
  }

  /** A short-lived stand-in for the key, to hand to a browser. */
  createToken(request: Partial<TokenRequest> = {}): Promise<Token> {
    return this.#http.json('POST', ['tokens'], { query: request });
  }

  async *#list<Item>(route: 'jobs' | 'sessions', filter: { cursor?: string }): AsyncGenerator<Item, void> {
    type Page = Record<typeof route, Item[]> & { next_cursor: string | null };
    for (let cursor: string | undefined | null = filter.cursor; cursor !== null; ) {
      const page: Page = await this.#http.json('GET', [route], { query: { ...filter, cursor } });
      yield* page[route];
      cursor = page.next_cursor;
    }
  }
}

function fileOf(transcript: Upload | string): Upload {
  return typeof transcript === 'string' ? new TextEncoder().encode(transcript) : transcript;
}
