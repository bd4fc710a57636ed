import { WhospokeError } from '../errors.js';
import type { Defaults } from '../protocol/defaults.js';
import type { EditStep } from '../protocol/edits.js';
import type { Job, JobFilter } from '../protocol/jobs.js';
import type { ModelInfo } from '../protocol/models.js';
import type { FileOptionsInput } from '../protocol/options.js';
import type { Result } from '../protocol/result.js';
import type { SessionFilter, SessionInfo } from '../protocol/sessions.js';
import type { EnrolledSpeaker, Enrolment, GroupInfo, VoiceSource } from '../protocol/speakers.js';
import type { Token, TokenRequest } from '../protocol/tokens.js';
import type { Edit } from '../timeline/edits.js';
import type { ExportFormat } from '../timeline/export.js';
import type { TranscriptFormat } from '../timeline/transcript/formats.js';
import { type Call, Http, type Upload } from './http.js';
import { type JobAudio, jobCall } from './job-audio.js';

/** How long the server holds each request for a job that is not finished. Proxies cut off much longer ones. */
const WAIT_SECONDS = 30;
const WAIT_SECONDS_FOR_PROGRESS = 1;

export type JobOptions = FileOptionsInput & { wait?: number; webhook_url?: string };

export interface JobSettings {
  signal?: AbortSignal;
  /** Gets the job once it is accepted, and about every second until it is finished. */
  onProgress?: (job: Job) => void;
}

/** Whose result is meant, by id. */
export type ResultOf = { job: string } | { session: string };

export interface TaggedResult {
  result: Result;
  /** Pass it as `ifMatch` with the next change, which then fails with `result_changed` if someone else came between. */
  etag: string;
}

export interface EnrolOptions {
  model?: string;
  preset?: 'tuned' | 'accurate';
}

/** The REST routes of one server. Every refusal is a `WhospokeError` with the server's code and words. */
export class Api {
  readonly #http: Http;

  constructor(url: string | URL, { key }: { key?: string } = {}) {
    this.#http = new Http(url, key);
  }

  /** Makes a job of a recording and waits for its result. */
  async diarize(audio: JobAudio, options: JobOptions = {}, settings: JobSettings = {}): Promise<Result> {
    const job = await this.createJob(audio, options, settings);
    settings.onProgress?.(job);
    return this.waitForResult(job.id, settings);
  }

  createJob(
    audio: JobAudio,
    options: JobOptions = {},
    { signal, idempotencyKey }: { signal?: AbortSignal; idempotencyKey?: string } = {},
  ): Promise<Job> {
    const headers = idempotencyKey ? { 'idempotency-key': idempotencyKey } : undefined;
    return this.#http.json('POST', ['jobs'], { ...jobCall(audio, options), headers, signal });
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

  getResult(of: ResultOf): Promise<TaggedResult> {
    return this.#result('GET', resultPath(of));
  }

  /** Makes all the edits or none, as one step. */
  editResult(of: ResultOf, edits: readonly Edit[], { ifMatch }: { ifMatch?: string } = {}): Promise<TaggedResult> {
    return this.#result('PATCH', resultPath(of), { json: { edits } }, ifMatch);
  }

  /** Takes back the last step, or so many, or all. */
  undoEdits(
    of: ResultOf,
    { steps, ifMatch }: { steps?: number | 'all'; ifMatch?: string } = {},
  ): Promise<TaggedResult> {
    return this.#result('POST', [...resultPath(of), 'undo'], { query: { steps } }, ifMatch);
  }

  /** The steps that can be undone, oldest first. */
  async listEdits(of: ResultOf): Promise<EditStep[]> {
    return (await this.#http.json<{ steps: EditStep[] }>('GET', [...resultPath(of), 'edits'])).steps;
  }

  /** The server's default preset, and whether it can transcribe. */
  getDefaults(): Promise<Defaults> {
    return this.#http.json('GET', ['defaults']);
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

  /**
   * Enrols from a recording, or from a result that kept its voiceprints. With `replace: false`, a name that is in use
   * fails with `already_enrolled`.
   */
  enrolSpeaker(
    group: string,
    name: string,
    voice: Upload | VoiceSource,
    { replace = true, ...query }: EnrolOptions & { replace?: boolean } = {},
  ): Promise<Enrolment> {
    const headers = replace ? undefined : { 'if-none-match': '*' };
    return this.#http.json('PUT', ['groups', group, 'speakers', name], { query, headers, ...voiceBody(voice) });
  }

  /** Adds more speech to someone who is enrolled. */
  addSpeech(group: string, name: string, voice: Upload | VoiceSource, query: EnrolOptions = {}): Promise<Enrolment> {
    return this.#http.json('POST', ['groups', group, 'speakers', name], { query, ...voiceBody(voice) });
  }

  renameSpeaker(group: string, name: string, newName: string): Promise<EnrolledSpeaker> {
    return this.#http.json('PATCH', ['groups', group, 'speakers', name], { json: { name: newName } });
  }

  /** In order of name, fetched a page at a time. */
  listGroups(): AsyncGenerator<GroupInfo, void> {
    return this.#list('groups', {});
  }

  async listSpeakers(group: string): Promise<EnrolledSpeaker[]> {
    return (await this.#http.json<{ speakers: EnrolledSpeaker[] }>('GET', ['groups', group, 'speakers'])).speakers;
  }

  /** Also takes their name out of stored results. */
  async eraseSpeaker(group: string, name: string): Promise<void> {
    await this.#http.send('DELETE', ['groups', group, 'speakers', name]);
  }

  /** A short-lived stand-in for the key, to hand to a browser. */
  createToken(request: Partial<TokenRequest> = {}): Promise<Token> {
    return this.#http.json('POST', ['tokens'], { query: request });
  }

  async #result(method: string, path: string[], call: Call = {}, ifMatch?: string): Promise<TaggedResult> {
    const headers = ifMatch === undefined ? undefined : { 'if-match': ifMatch };
    const { value, etag } = await this.#http.tagged<Result>(method, path, { ...call, headers });
    return { result: value, etag };
  }

  async *#list<Item>(route: 'jobs' | 'sessions' | 'groups', filter: { cursor?: string }): AsyncGenerator<Item, void> {
    type Page = Record<typeof route, Item[]> & { next_cursor: string | null };
    for (let cursor: string | undefined | null = filter.cursor; cursor !== null; ) {
      const page: Page = await this.#http.json('GET', [route], { query: { ...filter, cursor } });
      yield* page[route];
      cursor = page.next_cursor;
    }
  }
}

function resultPath(of: ResultOf): string[] {
  return 'job' in of ? ['jobs', of.job, 'result'] : ['sessions', of.session, 'result'];
}

function voiceBody(voice: Upload | VoiceSource): Call {
  return 'speaker' in Object(voice) ? { json: voice } : { file: voice as Upload };
}

function fileOf(transcript: Upload | string): Upload {
  return typeof transcript === 'string' ? new TextEncoder().encode(transcript) : transcript;
}
