import type { BaseLogger } from 'pino';
import type { WebSocket } from 'ws';
import { CallTracks, MAX_SKIP_SECONDS, type Piece } from '../../audio/call-tracks.js';
import { WhospokeError } from '../../errors.js';
import type { AudioFormat } from '../../protocol/audio-format.js';
import { type ClientMessage, errorMessage } from '../../protocol/messages.js';
import type { Connection } from '../../sessions/connection.js';
import type { Session } from '../../sessions/session.js';
import { roundToMilliseconds } from '../../timeline/segment.js';
import { type CallEvent, invalidMessage, type PhoneSystem } from './phone-system.js';

/** The close code of a connection that broke, and so brought no close frame. */
const ABNORMAL_CLOSURE = 1006;

interface CallContext {
  log: Pick<BaseLogger, 'warn'>;
  idleSeconds: number;
  system: PhoneSystem;
  format: AudioFormat;
  /** The track of each channel, if the audio comes in packets. */
  tracks: string[];
  open(client: Connection): Session;
}

/** A phone system's socket after its greeting, as a client of a session. */
export class Call {
  readonly #context: CallContext;
  readonly #tracks: CallTracks;
  readonly #client: Connection;
  readonly #session: Session;
  readonly #pings: NodeJS.Timeout;
  #heardAt = performance.now();
  #ignoredMessages = 0;
  #ended = false;

  constructor(socket: WebSocket, context: CallContext) {
    this.#context = context;
    this.#tracks = new CallTracks(context.tracks, context.format, context.system.reorderSeconds);
    this.#client = {
      // A phone system has no use for our messages, and would log each as a fault.
      bufferedAmount: 0,
      send() {},
      pause: () => socket.pause(),
      resume: () => socket.resume(),
      close: (code, reason) => socket.close(code, reason),
    };
    this.#session = context.open(this.#client);
    // A call on hold may send nothing, and its sender knows no keepalive, so its pongs stand in for one.
    this.#pings = setInterval(() => socket.ping(), (1000 * context.idleSeconds) / 3);
    socket.on('pong', () => {
      if (performance.now() - this.#heardAt < 1000 * MAX_SKIP_SECONDS) this.#say({ type: 'keepalive' });
    });
  }

  /** Takes what a message meant, or why it could not be read. */
  receive(event: CallEvent | WhospokeError): void {
    if (this.#ended) return;
    try {
      if (event instanceof WhospokeError) throw event;
      if (event.type === 'start') throw invalidMessage('The call has already started.');
      this.#heardAt = performance.now();
      const { lateSeconds } = this.#tracks;
      if (event.type === 'stop') this.#end();
      else this.#pass(event.type === 'audio' ? [event.bytes] : this.#tracks.push(event));
      if (this.#tracks.lateSeconds > lateSeconds) this.#warnOfLateAudio();
    } catch (error) {
      if (!(error instanceof WhospokeError)) throw error;
      if (error.code !== 'invalid_message') this.#end(error);
      else this.#ignore(error);
    }
  }

  /** No phone system resumes a stream, so a socket that closes ends the call. */
  onClosed(code: number): void {
    const message = `The connection broke before ${this.#context.system.name} had ended the stream.`;
    this.#end(code === ABNORMAL_CLOSURE ? new WhospokeError('disconnected', message) : undefined);
  }

  #warnOfLateAudio(): void {
    const seconds = roundToMilliseconds(this.#tracks.lateSeconds);
    const message = `${seconds} seconds of audio came from ${this.#context.system.name} after their time had passed, and were dropped. Speech in them may have no label.`;
    this.#session.warn({ code: 'late_audio', message });
  }

  /** A fault tends to repeat 50 times a second, so watchers hear only of the first. */
  #ignore(error: WhospokeError): void {
    if (this.#ignoredMessages++ === 0) this.#session.announce(errorMessage(error, false));
    const message = `${this.#ignoredMessages} of ${this.#context.system.name}'s messages could not be used, and any audio in them counts as silence. The last: ${error.message}`;
    this.#session.warn({ code: 'ignored_messages', message });
  }

  #end(error?: WhospokeError): void {
    if (this.#ended) return;
    this.#ended = true;
    clearInterval(this.#pings);
    this.#pass(this.#tracks.flush());
    if (error) this.#session.stop(error);
    else this.#say({ type: 'end' });
    const lost = { ignored_messages: this.#ignoredMessages, late_seconds: this.#tracks.lateSeconds };
    if (lost.ignored_messages === 0 && lost.late_seconds === 0) return;
    this.#context.log.warn({ session: this.#session.id, ...lost }, 'some of the call was not used');
  }

  #pass(pieces: Piece[]): void {
    for (const piece of pieces) {
      if (typeof piece === 'number') this.#say({ type: 'gap', seconds: piece });
      else this.#session.receive(this.#client, piece, true);
    }
  }

  #say(message: ClientMessage): void {
    this.#session.receive(this.#client, Buffer.from(JSON.stringify(message)), false);
  }
}
