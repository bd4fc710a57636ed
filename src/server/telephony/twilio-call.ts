import type { BaseLogger } from 'pino';
import type { WebSocket } from 'ws';
import { MAX_SKIP_SECONDS, type Piece, TwilioTracks } from '../../audio/twilio-tracks.js';
import { WhospokeError } from '../../errors.js';
import { type ClientMessage, errorMessage } from '../../protocol/messages.js';
import { parseTwilioMessage } from '../../protocol/twilio.js';
import type { Connection } from '../../sessions/connection.js';
import type { Session } from '../../sessions/session.js';
import { roundToMilliseconds } from '../../timeline/segment.js';

/** The close code of a connection that broke, and so brought no close frame. */
const ABNORMAL_CLOSURE = 1006;

interface CallContext {
  log: Pick<BaseLogger, 'warn'>;
  idleSeconds: number;
  /** The track of each channel. */
  tracks: string[];
  open(client: Connection): Session;
}

/** A Twilio socket after its `start`, as a client of a session. */
export class TwilioCall {
  readonly #context: CallContext;
  readonly #tracks: TwilioTracks;
  readonly #client: Connection;
  readonly #session: Session;
  readonly #pings: NodeJS.Timeout;
  #heardAt = performance.now();
  #ignoredMessages = 0;
  #ended = false;

  constructor(socket: WebSocket, context: CallContext) {
    this.#context = context;
    this.#tracks = new TwilioTracks(context.tracks);
    this.#client = {
      // Twilio has no use for our messages, and would log each as a fault.
      bufferedAmount: 0,
      send() {},
      pause: () => socket.pause(),
      resume: () => socket.resume(),
      close: (code, reason) => socket.close(code, reason),
    };
    this.#session = context.open(this.#client);
    // A call on hold may send nothing, and Twilio knows no keepalive, so its pongs stand in for one.
    this.#pings = setInterval(() => socket.ping(), (1000 * context.idleSeconds) / 3);
    socket.on('pong', () => {
      if (performance.now() - this.#heardAt < 1000 * MAX_SKIP_SECONDS) this.#say({ type: 'keepalive' });
    });
  }

  receive(bytes: Buffer): void {
    if (this.#ended) return;
    try {
      const message = parseTwilioMessage(bytes);
      if (message?.event === 'start') throw new WhospokeError('invalid_message', 'The call has already started.');
      if (message?.event === 'stop') this.#end();
      if (message?.event !== 'media') return;
      this.#heardAt = performance.now();
      const { lateSeconds } = this.#tracks;
      this.#pass(this.#tracks.push(message.media));
      if (this.#tracks.lateSeconds > lateSeconds) this.#warnOfLateAudio();
    } catch (error) {
      if (!(error instanceof WhospokeError)) throw error;
      if (error.code !== 'invalid_message') this.#end(error);
      else this.#ignore(error);
    }
  }

  /** Twilio never comes back, so a socket that closes without `stop` ends the call too. */
  onClosed(code: number): void {
    const message = 'The connection broke before Twilio had ended the stream.';
    this.#end(code === ABNORMAL_CLOSURE ? new WhospokeError('disconnected', message) : undefined);
  }

  #warnOfLateAudio(): void {
    const seconds = roundToMilliseconds(this.#tracks.lateSeconds);
    const message = `${seconds} seconds of audio came from Twilio after their time had passed, and were dropped. Speech in them may have no label.`;
    this.#session.warn({ code: 'late_audio', message });
  }

  /** Timestamps keep the rest in place. A fault tends to repeat 50 times a second, so watchers hear only of the first. */
  #ignore(error: WhospokeError): void {
    if (this.#ignoredMessages++ === 0) this.#session.announce(errorMessage(error, false));
    const message = `${this.#ignoredMessages} of Twilio's messages could not be read, and any audio in them counts as silence.`;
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
