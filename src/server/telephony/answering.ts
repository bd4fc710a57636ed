import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import { errorCodes, WhospokeError } from '../../errors.js';
import { refusalOf } from '../../store/faults.js';
import { bearerOf } from '../access/api-keys.js';
import type { Services } from '../http/route-types.js';
import { Call } from './call.js';
import { setupOf } from './call-setup.js';
import {
  type CallEvent,
  type CallStart,
  invalidMessage,
  type PhoneSystem,
  type Reader,
  TRACKS,
  type Track,
} from './phone-system.js';

/** A sender's own are under a kilobyte. This one holds 24 seconds of G.711 in base64. */
const MAX_MESSAGE_BYTES = 256 * 1024;
// Until its greeting a caller may have shown no token, so it gets little time and memory.
const START_SECONDS = 10;
const MAX_BYTES_BEFORE_START = 2 * MAX_MESSAGE_BYTES;
/** How long to listen for the tracks of a call whose greeting does not list them, by the clock or in packets of 20 ms. */
const LISTENING = { seconds: 1, packets: 50 };

export interface AnsweringContext extends Pick<Services, 'sessions' | 'access' | 'limits'> {
  system: PhoneSystem;
  /** Whether a token in the address has shown whose call it is. */
  isAdmitted: boolean;
  onRefused(error: WhospokeError): void;
}

/** A phone system takes no message of ours, so the close frame alone gives the reason. */
export function hangUp(socket: WebSocket, { code }: WhospokeError): void {
  socket.close(errorCodes[code].close, code);
}

/** Takes a phone system's socket from its handshake to the start of its session, and then feeds the `Call`. */
export class Answering {
  readonly #read: Reader;
  readonly #closed: Promise<number>;
  readonly #deadline: NodeJS.Timeout;
  #state: 'greeting' | 'opening' | 'refused' | Call = 'greeting';
  /** What has come while the greeting is looked into. */
  readonly #held: (CallEvent | WhospokeError)[] = [];
  #onHeld: (() => void) | undefined;

  constructor(
    private readonly socket: WebSocket,
    private readonly request: FastifyRequest,
    private readonly context: AnsweringContext,
  ) {
    this.#read = context.system.openReader();
    this.#closed = new Promise((resolve) => socket.on('close', resolve));
    const seconds = Math.min(START_SECONDS, context.limits.idleSeconds);
    const late = new WhospokeError('idle_timeout', `No start message came in ${seconds} seconds.`);
    this.#deadline = setTimeout(() => this.#refuse(late), 1000 * seconds);
    request.raw.socket.on('data', this.#limitBytes);
    socket.on('close', () => clearTimeout(this.#deadline));
    socket.on('message', (bytes: Buffer, isBinary) => {
      try {
        for (const event of this.#eventsOf(bytes, isBinary)) this.#take(event);
      } catch (error) {
        this.#refuse(error);
      }
    });
  }

  readonly #limitBytes = (): void => {
    if (this.request.raw.socket.bytesRead > MAX_BYTES_BEFORE_START) this.socket.terminate();
  };

  #eventsOf(bytes: Buffer, isBinary: boolean): (CallEvent | WhospokeError)[] {
    if (bytes.length > MAX_MESSAGE_BYTES) {
      const message = `A message from ${this.context.system.name} may have ${MAX_MESSAGE_BYTES} bytes.`;
      return [new WhospokeError('message_too_large', message)];
    }
    try {
      return this.#read(bytes, isBinary);
    } catch (error) {
      if (error instanceof WhospokeError) return [error];
      throw error;
    }
  }

  #take(event: CallEvent | WhospokeError): void {
    const state = this.#state;
    if (state instanceof Call) {
      state.receive(event);
    } else if (state === 'opening') {
      this.#held.push(event);
      this.#onHeld?.();
    } else if (state === 'greeting') {
      if (event instanceof WhospokeError) throw event;
      if (event.type !== 'start') throw invalidMessage(`${this.context.system.name}'s start message must come first.`);
      clearTimeout(this.#deadline);
      this.#state = 'opening';
      this.socket.pause();
      this.#open(event).catch((error) => this.#refuse(error));
    }
  }

  async #open(start: CallStart): Promise<void> {
    const { socket, request } = this;
    const { sessions, system, limits } = this.context;
    const setup = setupOf(start, request.query as object);
    await this.#identify(setup.token);
    request.raw.socket.off('data', this.#limitBytes);
    const named = setup.tracks === 'unlisted' ? await this.#listenForTracks() : setup.tracks;
    const tracks = named && TRACKS.filter((track) => named.includes(track));
    const plan = await sessions.plan(request, setup.queryFor(tracks));
    const call = new Call(socket, {
      log: request.log,
      idleSeconds: limits.idleSeconds,
      system,
      format: plan.stream.format,
      tracks: tracks ?? [],
      open: (client) => sessions.open(client, plan),
    });
    this.#state = call;
    socket.resume();
    for (const event of this.#held.splice(0)) call.receive(event);
    call.onClosed(await this.#closed);
  }

  async #identify(token: string | undefined): Promise<void> {
    const { access, system, isAdmitted } = this.context;
    if (isAdmitted) return;
    const { headers } = this.request;
    const credential = token ?? bearerOf(headers.authorization) ?? system.credentialOf?.(headers);
    await access.identify(this.request, credential).catch((error: WhospokeError) => {
      if (token || error.code !== 'unauthorized') throw error;
      throw new WhospokeError(error.code, credential ? `${error.message} ${system.accessAdvice}` : system.accessAdvice);
    });
  }

  /** If no audio comes in time it gives both tracks, so that none is lost. */
  async #listenForTracks(): Promise<Track[]> {
    const heard = new Set<Track>();
    const enough = new Promise<void>((resolve) => {
      this.#onHeld = () => {
        const events = this.#held.slice(0, LISTENING.packets);
        for (const event of events) if ('track' in event) heard.add(event.track as Track);
        if (heard.size === TRACKS.length || events.length === LISTENING.packets) resolve();
      };
      this.#onHeld();
    });
    this.socket.resume();
    await Promise.race([enough, this.#closed, sleep(1000 * LISTENING.seconds)]);
    this.#onHeld = undefined;
    this.socket.pause();
    return heard.size > 0 ? [...heard] : [...TRACKS];
  }

  #refuse(cause: unknown): void {
    clearTimeout(this.#deadline);
    this.#state = 'refused';
    // The closing handshake needs the socket to be read.
    this.socket.resume();
    const error = refusalOf(cause);
    if (error) {
      this.context.onRefused(error);
      hangUp(this.socket, error);
    } else {
      this.request.log.error({ err: cause }, 'call failed');
      this.socket.terminate();
    }
  }
}
