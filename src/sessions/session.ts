import { WhospokeError } from '../errors.js';
import { errorMessage, parseClientMessage, type ReadyMessage, type ServerMessage } from '../protocol/messages.js';
import type { Warning } from '../protocol/result.js';
import type { SessionInfo } from '../protocol/sessions.js';
import type { Caller, FinishedSession } from '../store/session-records.js';
import { type Outcome, type Question, type StreamPlan, WINDOW_COST } from '../workers/commands.js';
import { cutShort } from '../workers/label-journal.js';
import { Audience, MAX_UNREAD_BYTES } from './audience.js';
import { signalsOf } from './capacity.js';
import { type Connection, closeWithError } from './connection.js';
import { Exchange, type ExchangeContext, type News } from './exchange.js';

export interface SessionPlan {
  opener: Caller;
  stream: StreamPlan;
  webhookUrl?: string;
}

export interface SessionContext extends ExchangeContext {
  id: string;
  secret: string;
  idleSeconds: number;
  resumeSeconds: number;
  retentionSeconds: number;
  /** The client has gone, or has come back. */
  onPresence(isPresent: boolean): void;
  onClosed(finished: FinishedSession): void;
}

type Fault = NonNullable<SessionInfo['error']>;
type Ending = Pick<SessionInfo, 'status' | 'outcome' | 'error'>;

/**
 * One stream, on the main thread. In any state but the last it may be without a client, which can then resume.
 *
 *     streaming  takes messages          end, finish, stop → ending
 *     slowed     leaves the socket unread until the worker or the client catches up, then is streaming again
 *     ending     waits for the worker's last reply
 *     closed     reached from any state by that reply or a fatal error
 */
export class Session {
  state: 'streaming' | 'slowed' | 'ending' | 'closed' = 'streaming';
  readonly id: string;
  readonly opener: Caller;
  /** Whoever has it may take the session over. */
  readonly secret: string;
  /** How many sessions it counts as. */
  readonly signals: number;
  /** Audio messages taken, for the measure of load. */
  audioMessages = 0;
  isOpus = false;
  readonly #context: SessionContext;
  readonly #facts: Pick<SessionInfo, 'external_id' | 'options' | 'created_at' | 'webhook'>;
  readonly #exchange: Exchange;
  readonly #audience = new Audience(() => this.#catchUp());
  #client: Connection | undefined;
  /** The idle timeout while there is a client, and the resume window while there is none. */
  #timer: NodeJS.Timeout;
  /** What had already been read from the socket when it was paused. It counts as received once it is taken. */
  readonly #held: [bytes: Uint8Array, isAudio: boolean][] = [];
  #receivedBytes = 0;
  #receivedTexts = 0;
  #ending: Ending | undefined;
  /** The latest of each code, which the thread is told when it next has to know. */
  readonly #warnings = new Map<string, Warning>();
  /** Set by `end`, until the client has been told that its later audio is ignored. */
  #warnOfLateAudio = false;

  constructor(client: Connection, { opener, stream, webhookUrl }: SessionPlan, context: SessionContext) {
    this.id = context.id;
    this.secret = context.secret;
    this.opener = opener;
    this.signals = signalsOf(stream);
    this.#context = context;
    this.#facts = {
      external_id: stream.options.external_id,
      options: { ...stream.format, ...stream.options },
      created_at: new Date().toISOString(),
      webhook: webhookUrl ? { url: webhookUrl, status: 'pending', attempts: 0 } : undefined,
    };
    this.#exchange = new Exchange(context, (news) => this.#onNews(news));
    this.#exchange.send({ type: 'open', ...stream });
    this.#timer = this.#attach(client, true);
    context.log.info({ options: this.#facts.options }, 'session opened');
  }

  get status(): 'live' | 'disconnected' {
    return this.#client ? 'live' : 'disconnected';
  }

  get info(): SessionInfo {
    return { id: this.id, status: this.status, received_bytes: this.#receivedBytes, ...this.#facts };
  }

  get takesAudio(): boolean {
    return this.state === 'streaming' || this.state === 'slowed';
  }

  get ready(): ReadyMessage {
    return {
      type: 'ready',
      session: this.id,
      resume: this.secret,
      resume_seconds: this.#context.resumeSeconds,
      ...this.#received,
      options: this.#facts.options,
    };
  }

  /** Takes a message, unless its sender has been replaced. */
  receive(sender: Connection, bytes: Uint8Array, isAudio: boolean): void {
    if (sender === this.#client) this.#receive(bytes, isAudio);
  }

  /** Makes `client` the sender, in place of any other. */
  resume(client: Connection): void {
    const old = this.#client;
    if (old) {
      this.#audience.remove(old);
      // The closing handshake needs the socket to be read.
      old.resume();
      const message = 'Another connection has resumed this session.';
      closeWithError(old, errorMessage({ code: 'resumed_elsewhere', message }, true));
    }
    // The new client sends these again.
    this.#held.length = 0;
    clearTimeout(this.#timer);
    this.#timer = this.#attach(client, false);
    if (this.state === 'slowed') client.pause();
    this.#sendPast(client);
    this.#catchUp();
    this.#context.onPresence(true);
    this.#context.log.info(this.#received, 'session resumed');
  }

  watch(watcher: Connection): void {
    this.#audience.add(watcher, 'watcher', false);
    this.#sendPast(watcher);
  }

  /** The client's or a watcher's connection is gone. */
  leave(connection: Connection): void {
    this.#audience.remove(connection);
    if (connection !== this.#client || this.state === 'closed') return;
    this.#client = undefined;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.finish('disconnected'), this.#context.resumeSeconds * 1000);
    this.#context.log.info(this.#received, 'session disconnected');
    this.#catchUp();
    this.#context.onPresence(false);
  }

  /** The thread's answer as JSON, or undefined if the session closes first. */
  ask(about: Question['about']): Promise<string[] | undefined> {
    this.#sendWarnings();
    return new Promise((resolve) => this.#exchange.ask(about, resolve));
  }

  /** Puts a warning in the result, in place of an earlier one with the same code. */
  warn(warning: Warning): void {
    this.#warnings.set(warning.code, warning);
  }

  announce(message: ServerMessage): void {
    this.#audience.tell(JSON.stringify(message));
  }

  /** Ends the audio for a client that has stopped sending it. With an error, the result is followed by that. */
  finish(outcome: string, error?: Fault): void {
    this.#end({ status: 'finished', outcome, error });
  }

  /** Cuts the audio short, because of an error that is not in it. The labels so far are kept. */
  stop({ code, message }: Fault): void {
    this.#end({ status: 'failed', outcome: code, error: { code, message } });
  }

  /** Closes the session at once, with no result. */
  abort(error: Fault): void {
    this.#conclude({ error });
  }

  get #received(): Pick<ReadyMessage, 'received_bytes' | 'received_texts'> {
    return { received_bytes: this.#receivedBytes, received_texts: this.#receivedTexts };
  }

  get #mustWait(): boolean {
    return this.#exchange.isFull || (this.#client?.bufferedAmount ?? 0) > MAX_UNREAD_BYTES;
  }

  #sendWarnings(): void {
    for (const warning of this.#warnings.values()) this.#exchange.send({ type: 'warning', ...warning });
    this.#warnings.clear();
  }

  #end(ending: Ending): void {
    if (!this.takesAudio) return;
    this.state = 'ending';
    this.#ending = ending;
    this.#held.length = 0;
    if (ending.status === 'failed') this.warn(cutShort);
    this.#sendWarnings();
    this.#exchange.send({ type: 'end' });
  }

  #attach(client: Connection, hasPast: boolean): NodeJS.Timeout {
    this.#client = client;
    this.#audience.add(client, 'client', hasPast);
    client.send(JSON.stringify(this.ready));
    return setTimeout(() => this.#onIdle(), this.#context.idleSeconds * 1000);
  }

  #sendPast(connection: Connection): void {
    this.#exchange.ask('past', (past) => past && this.#audience.givePast(connection, past));
  }

  #receive(bytes: Uint8Array, isAudio: boolean): void {
    if (this.state === 'slowed') {
      this.#held.push([bytes, isAudio]);
    } else if (this.state === 'streaming') {
      if (this.#client) this.#timer.refresh();
      if (isAudio) this.#takeAudio(bytes);
      else this.#takeText(bytes);
      if (this.state !== 'streaming' || !this.#mustWait) return;
      this.state = 'slowed';
      this.#client?.pause();
    } else if (this.state === 'ending' && this.#warnOfLateAudio && isAudio && bytes.length > 0) {
      this.#warnOfLateAudio = false;
      const message = 'Audio that comes after the end message is ignored.';
      this.#client?.send(JSON.stringify(errorMessage({ code: 'invalid_message', message }, false)));
    }
  }

  #takeAudio(bytes: Uint8Array): void {
    // Handing over a huge message at once would hold this thread. A piece fills the window, so the rest waits.
    const piece = bytes.length > WINDOW_COST ? bytes.subarray(0, WINDOW_COST) : bytes;
    if (piece !== bytes) this.#held.push([bytes.subarray(WINDOW_COST), true]);
    this.#receivedBytes += piece.length;
    this.audioMessages++;
    if (piece.length > 0) this.#exchange.send({ type: 'audio', bytes: piece });
  }

  #takeText(bytes: Uint8Array): void {
    this.#receivedTexts++;
    try {
      const message = parseClientMessage(bytes);
      if (message.type === 'enrol' && !this.#context.enrol) {
        throw new WhospokeError('invalid_message', 'Enrolling needs a session that was opened with the option group.');
      }
      if (message.type === 'ack') this.#client?.send(JSON.stringify({ ...message, ...this.#received }), this.#catchUp);
      else if (message.type === 'end') this.finish('completed');
      else if (message.type !== 'keepalive') this.#exchange.send(message);
      this.#warnOfLateAudio = message.type === 'end';
    } catch (error) {
      if (error instanceof WhospokeError) this.#exchange.send(errorMessage(error, false));
      else this.#fail(error);
    }
  }

  readonly #catchUp = (): void => {
    if (this.state !== 'slowed' || this.#mustWait) return;
    this.state = 'streaming';
    if (this.#client) this.#timer.refresh();
    this.#client?.resume();
    for (const [bytes, isAudio] of this.#held.splice(0)) this.#receive(bytes, isAudio);
  };

  #onIdle(): void {
    const { idleSeconds } = this.#context;
    if (this.state === 'streaming') {
      const advice = 'Send {"type":"keepalive"} to hold a session open, or {"type":"end"} to finish it.';
      const error: Fault = { code: 'idle_timeout', message: `No message came for ${idleSeconds} seconds. ${advice}` };
      this.finish(error.code, error);
    } else if (this.#exchange.isFull) {
      // The wait is ours, not the client's.
      this.#timer.refresh();
    } else {
      const message = `The client left over ${MAX_UNREAD_BYTES} bytes of messages unread for ${idleSeconds} seconds.`;
      this.stop({ code: 'slow_reader', message });
    }
  }

  #onNews(news: News): void {
    if (news.type === 'message') this.#audience.tell(news.json);
    else if (news.type === 'done') this.#catchUp();
    else if (news.type === 'opus') this.isOpus = true;
    else if (news.type === 'ended') this.#conclude(news);
    else this.#fail(news.cause);
  }

  #fail(cause: unknown): void {
    this.#context.log.error({ err: cause }, 'session failed');
    this.abort({ code: 'internal_error', message: 'The server failed. Its log gives the cause.' });
  }

  #conclude({ resultJson, voiceprints, error }: Outcome): void {
    if (this.state === 'closed') return;
    const { log, retentionSeconds, onClosed } = this.#context;
    this.state = 'closed';
    clearTimeout(this.#timer);
    const now = Date.now();
    const info: FinishedSession['info'] = {
      ...this.info,
      ...(error ? { status: 'failed', outcome: error.code, error } : this.#ending),
      finished_at: new Date(now).toISOString(),
      expires_at: new Date(now + 1000 * retentionSeconds).toISOString(),
    };
    const finished = { opener: this.opener, info, resultJson, voiceprints };
    log.info({ outcome: info.outcome, received_bytes: info.received_bytes }, 'session closed');
    onClosed(finished);
    this.#exchange.close();
    // The closing handshake needs the socket to be read.
    this.#client?.resume();
    this.#audience.dismiss(finished);
  }
}
