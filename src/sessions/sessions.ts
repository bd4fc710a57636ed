import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { performance } from 'node:perf_hooks';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { type Fault, WhospokeError } from '../errors.js';
import type { NetworksOnDemand } from '../pretrained/on-demand.js';
import type { ReadyMessage } from '../protocol/messages.js';
import { groupKey } from '../store/groups.js';
import type { Resolver } from '../store/resolver.js';
import { type Caller, type FinishedSession, reaches } from '../store/session-records.js';
import type { WorkerPool } from '../workers/pool.js';
import { Archive, type ArchiveContext } from './archive.js';
import { Capacity, SAMPLE_SECONDS, signalsOf } from './capacity.js';
import type { Connection } from './connection.js';
import { Directory } from './directory.js';
import { LiveNotes, type LiveNotesContext } from './live-notes.js';
import { Session, type SessionPlan } from './session.js';
import { isOwedRoom, ofLargestHolder, tally } from './shares.js';

/** Drawn at random, so that those who are refused together do not come back together. */
const RETRY_SECONDS = [2, 8] as const;
/** How far past their limit the sessions may go for owners who have less than their share. */
const STRETCH = 1.5;

export interface SessionsContext extends ArchiveContext, LiveNotesContext {
  log: Pick<Logger, 'child' | 'error'>;
  pool: WorkerPool;
  resolver: Resolver;
  networks: NetworksOnDemand;
  /** In a cluster, this node's name. It begins each session's id and secret, for a load balancer to route by. */
  node?: string;
  idleSeconds: number;
  resumeSeconds: number;
  maxLoad: number;
  burstSessions: number;
  /** Throws if a webhook may not be sent there. */
  checkWebhook(url: string): Promise<void>;
  /** `outcome` is `completed`, `disconnected` or the code of an error. */
  onClosed(outcome: string): void;
}

/** Admits sessions, holds the live ones, and drains them at the end. */
export class Sessions {
  readonly capacity: Capacity;
  readonly directory: Directory;
  readonly #context: SessionsContext;
  /** Writes to the store wait for each other, so that an older state of a session never replaces a newer one. */
  readonly #inOrder = pLimit(1);
  readonly #archive: Archive;
  readonly #live = new Map<string, Session>();
  /** Those without a client, longest first. */
  readonly #disconnected = new Set<Session>();
  /** Each session's `ready`, by secret. A closed session leaves its last one, for a client that was cut off before the result. */
  readonly #resumable = new Map<string, ReadyMessage>();
  #sampler: NodeJS.Timeout | undefined;
  #drained: Promise<void> | undefined;
  #onEmpty: (() => void) | undefined;

  constructor(context: SessionsContext) {
    this.#context = context;
    this.capacity = new Capacity(context);
    this.#archive = new Archive(context, this.#inOrder);
    this.directory = new Directory(context, this.#live, this.#archive);
  }

  get live(): Session[] {
    return [...this.#live.values()];
  }

  get draining(): boolean {
    return this.#drained !== undefined;
  }

  /** The finished sessions that are not in the store. After `close` they are lost. */
  get unstored(): number {
    return this.#archive.unwritten.length;
  }

  /** Why a new session would be refused now, if it would. A full server may still have room for some `owner`. */
  refusal(owner?: string): WhospokeError | undefined {
    const { maxSessions } = this.#context;
    const retryAfter = randomInt(...RETRY_SECONDS);
    if (this.draining) return new WhospokeError('shutting_down', 'The server is shutting down.', retryAfter);
    const isAtLimit = this.#live.size - this.#disconnected.size >= maxSessions && !(owner && this.#owesRoomTo(owner));
    const isLoaded = this.capacity.isFull && !(owner && this.capacity.owesRoomTo(owner));
    if (!isAtLimit && !isLoaded) return undefined;
    const cause = isAtLimit
      ? `is at its limit of ${maxSessions} sessions`
      : 'has all the live audio that it can keep up with';
    return new WhospokeError('server_full', `The server ${cause}. Try again in ${retryAfter} seconds.`, retryAfter);
  }

  start(): void {
    const { pool, networks } = this.#context;
    const notes = new LiveNotes(this.#context, this.#inOrder);
    let before = performance.eventLoopUtilization();
    this.#sampler = setInterval(() => {
      const now = performance.eventLoopUtilization();
      const main = performance.eventLoopUtilization(now, before).utilization;
      before = now;
      this.capacity.sample({ main, workers: pool.sampleLoad(), inference: networks.running?.pool.sampleLoad() });
      notes.update(this.live);
    }, 1000 * SAMPLE_SECONDS);
  }

  /** Checks a query and looks up what it names, or throws an error that says what is wrong. */
  async plan({ owner, grant }: Caller, query: object): Promise<SessionPlan> {
    // Asked here as well as in `open`, so that a full server spends little on those whom it turns away.
    const refusal = this.refusal(owner);
    if (refusal) throw refusal;
    const opener = { owner, grant };
    const plan = await this.#context.resolver.stream(opener, { ...query });
    if (plan.webhookUrl) await this.#context.checkWebhook(plan.webhookUrl);
    if (plan.stream.options.preset === 'accurate') {
      await this.#context.networks.filesSoon();
      await this.#context.networks.start();
    }
    return { opener, ...plan };
  }

  /** Starts a session, or throws an error that says why not. */
  open(client: Connection, plan: SessionPlan): Session {
    const refusal = this.#tokenRefusal(plan) ?? this.refusal(plan.opener.owner);
    if (refusal) throw refusal;
    const { log, node, store } = this.#context;
    const prefix = node ? `${node}.` : '';
    const id = prefix + randomUUID();
    const { stream } = plan;
    const { owner } = plan.opener;
    const { model } = stream.resources;
    const group = 'group' in stream.options && stream.options.group ? groupKey(owner, stream.options.group) : undefined;
    const session: Session = new Session(client, plan, {
      ...this.#context,
      id,
      secret: prefix + randomBytes(24).toString('base64url'),
      log: log.child({ session: id, owner }),
      enrol: group && model && ((speaker) => store.groups.enrol(group, speaker, model)),
      onPresence: (isPresent) => this.#onPresence(session, isPresent),
      onClosed: (finished) => this.#onClosed(session, finished),
    });
    this.#live.set(id, session);
    this.#resumable.set(session.secret, session.ready);
    this.capacity.add(session, stream, owner);
    return session;
  }

  /**
   * Finds the session of a secret, which `caller` must reach if one is given. Gives a function that hands it to a new
   * client; that returns nothing if the session is over, having sent the result.
   */
  async planResume(secret: unknown, caller?: Caller): Promise<(client: Connection) => Session | undefined> {
    const message = `No session can be resumed with that secret. A session ends when its client has been gone for ${this.#context.resumeSeconds} seconds.`;
    const unknown = new WhospokeError('unknown_session', message);
    const ready = this.#resumable.get(String(secret));
    const subject = ready && (await this.directory.find(ready.session));
    if (!subject || (caller && !reaches(caller, subject.opener))) throw unknown;
    return (client) => {
      if (subject instanceof Session && subject.state !== 'closed') {
        subject.resume(client);
        return subject;
      }
      client.send(JSON.stringify(subject instanceof Session ? subject.ready : ready));
      this.directory.sendFinished(client, ready.session);
      return undefined;
    };
  }

  /** Admits no more, lets the sessions run for a while, then cuts those that are left. */
  drain(graceSeconds: number): Promise<void> {
    this.#drained ??= this.#drain(graceSeconds);
    return this.#drained;
  }

  /** Ends what a drain has not yet finished, and stores the results. */
  async close(): Promise<void> {
    const error: Fault = {
      code: 'shutting_down',
      message: 'The server stopped before it had worked through the audio.',
    };
    for (const session of this.live) session.abort(error);
    clearInterval(this.#sampler);
    await this.#archive.close();
  }

  async #drain(graceSeconds: number): Promise<void> {
    if (this.#live.size === 0) return;
    if (graceSeconds > 0)
      for (const session of this.live) session.announce({ type: 'draining', seconds: graceSeconds });
    const deadline = setTimeout(() => {
      const error: Fault = { code: 'shutting_down', message: 'The server stopped before the audio had ended.' };
      for (const session of this.live) session.stop(error);
    }, 1000 * graceSeconds);
    await new Promise<void>((resolve) => (this.#onEmpty = resolve));
    clearTimeout(deadline);
  }

  #owesRoomTo(owner: string): boolean {
    const connected = this.live.filter((session) => !this.#disconnected.has(session));
    return isOwedRoom(
      tally(connected.map(({ opener }) => [opener.owner, 1])),
      owner,
      this.#context.maxSessions,
      STRETCH,
    );
  }

  /** Those that were cut off count too, since a resume is never refused. */
  #tokenRefusal({ opener, stream }: SessionPlan): WhospokeError | undefined {
    const limit = opener.grant?.maxSessions;
    if (limit === undefined) return undefined;
    const held = this.live.filter((session) => reaches(opener, session.opener));
    if (held.reduce((sum, { signals }) => sum + signals, signalsOf(stream)) <= limit) return undefined;
    const advice = 'Each split channel counts as one. POST /tokens takes a higher max_sessions.';
    return new WhospokeError('too_many_sessions', `This token may have ${limit} sessions at once. ${advice}`);
  }

  #onPresence(session: Session, isPresent: boolean): void {
    if (isPresent) this.#disconnected.delete(session);
    else this.#disconnected.add(session);
    if (!isPresent) this.capacity.onDisconnected(session);
    if (this.#disconnected.size <= this.#context.maxSessions) return;
    // Clients that keep leaving must not fill the memory, nor cost anyone else a call.
    const waiting = [...this.#disconnected].filter(({ takesAudio }) => takesAudio);
    if (waiting.length <= this.#context.maxSessions) return;
    const ofOwner = ofLargestHolder(waiting, ({ opener }) => opener.owner);
    const [oldest] = ofLargestHolder(ofOwner, ({ opener }) => opener.grant?.id ?? '');
    oldest.finish('disconnected');
  }

  #onClosed(session: Session, finished: FinishedSession): void {
    const { outcome = '' } = finished.info;
    this.#live.delete(session.id);
    this.capacity.remove(session);
    this.#disconnected.delete(session);
    this.#resumable.delete(session.secret);
    if (outcome !== 'erased') this.#archive.add(finished);
    if (outcome !== 'erased' && outcome !== 'disconnected') this.#keepResumable(session.ready);
    this.#context.onClosed(outcome);
    if (this.#live.size === 0) this.#onEmpty?.();
  }

  #keepResumable(ready: ReadyMessage): void {
    this.#resumable.set(ready.resume, ready);
    setTimeout(() => this.#resumable.delete(ready.resume), 1000 * this.#context.resumeSeconds).unref();
  }
}
