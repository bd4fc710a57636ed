import type { Duplex } from 'node:stream';
import WebSocket from 'ws';
import { errorCodes, WhospokeError } from '../../errors.js';
import { MAX_AUDIO_MESSAGE_BYTES } from '../../protocol/limits.js';
import { errorMessage } from '../../protocol/messages.js';

export const messageTooLarge = new WhospokeError(
  'message_too_large',
  `A message is larger than the limit of ${MAX_AUDIO_MESSAGE_BYTES} bytes. Send the audio in smaller pieces.`,
);

/** The server's end of a WebSocket. */
export class StreamSocket extends WebSocket {
  /** The connection under it. With this, the messages that are sent in one go share a system call. */
  wire: Duplex | undefined;

  override send(...args: unknown[]): void {
    if (this.wire?.writableCorked === 0) {
      this.wire.cork();
      process.nextTick(uncork, this.wire);
    }
    super.send(...(args as Parameters<WebSocket['send']>));
  }

  /**
   * ws refuses an oversized message from its header, before buffering it, but has closed the socket by the time it
   * reports the error. Its call to `close` is the last moment at which the client can be told why.
   */
  override close(code?: number, reason?: string | Buffer): void {
    // When ws only echoes the client's own close frame, it passes a reason.
    if (code === errorCodes.message_too_large.close && reason === undefined && this.readyState === this.OPEN) {
      this.send(JSON.stringify(errorMessage(messageTooLarge, true)));
      super.close(code, messageTooLarge.code);
    } else {
      super.close(code, reason);
    }
  }
}

function uncork(wire: Duplex): void {
  wire.uncork();
}
