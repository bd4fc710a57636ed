import { errorCodes } from '../errors.js';
import { type ErrorMessage, errorMessage } from '../protocol/messages.js';
import type { FinishedSession } from '../store/session-records.js';
import { Replay } from '../workers/replay.js';

/** What a session needs of its client's socket, or of a watcher's. */
export interface Connection {
  /** Bytes sent that the other end has not yet taken. */
  readonly bufferedAmount: number;
  send(text: string, onWritten?: () => void): void;
  pause(): void;
  resume(): void;
  close(code: number, reason?: string): void;
}

const NORMAL_CLOSURE = 1000;

/** After these the labels are of no use, or must not be given. */
const WITHOUT_RESULT = ['invalid_audio', 'message_too_large', 'erased'];
/** The server ended the audio on the client's behalf, so the result is final, and says so. */
const ENDED_FOR_CLIENT = ['shutting_down', 'disconnected'];

export function closeWithError(connection: Connection, error: ErrorMessage): void {
  connection.send(JSON.stringify(error));
  // In a cluster, a newer node may have stored a session with a code that this one does not know.
  connection.close((errorCodes[error.code] ?? errorCodes.internal_error).close, error.code);
}

/** Tells a listener how its session ended, and closes it. */
export function sendEnding(connection: Connection, { info, resultJson }: FinishedSession): void {
  const ended_by = resultJson && ENDED_FOR_CLIENT.find((outcome) => outcome === info.outcome);
  const error = ended_by ? undefined : info.error;
  if (resultJson && !WITHOUT_RESULT.includes(error?.code ?? '')) {
    const head = { type: 'result', final: !error, ended_by };
    // A long call's result is not worth parsing to give it three more fields.
    connection.send(`${JSON.stringify(head).slice(0, -1)},${resultJson.slice(1)}`);
  }
  if (error) closeWithError(connection, errorMessage(error, true));
  else connection.close(NORMAL_CLOSURE);
}

/** For a listener who comes after the end: the speakers, the whole timeline, then the ending. */
export function sendFinished(connection: Connection, finished: FinishedSession): void {
  const past = finished.resultJson ? Replay.ofFinished(JSON.parse(finished.resultJson)) : [];
  for (const message of past) connection.send(JSON.stringify(message));
  sendEnding(connection, finished);
}
