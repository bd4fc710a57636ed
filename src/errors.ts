const badInput = { status: 400, close: 4400 } as const;
const ourFault = { status: 500, close: 1011 } as const;

/** Every error's code, with the status that answers an HTTP request and the code that closes a WebSocket. */
export const errorCodes = {
  invalid_option: badInput,
  invalid_request: badInput,
  invalid_message: badInput,
  invalid_timestamp: badInput,
  invalid_model: badInput,
  invalid_result: badInput,
  invalid_transcript: badInput,
  invalid_edit: badInput,
  unknown_speaker: badInput,
  too_little_speech: badInput,
  not_supported: badInput,
  ended: badInput,
  disconnected: badInput,
  too_long: { status: 400, close: 4413 },
  invalid_audio: { status: 400, close: 4415 },
  unauthorized: { status: 401, close: 4401 },
  forbidden: { status: 403, close: 4403 },
  forbidden_origin: { status: 403, close: 4403 },
  not_found: { status: 404, close: 4404 },
  unknown_session: { status: 404, close: 4404 },
  method_not_allowed: { status: 405, close: 4400 },
  idle_timeout: { status: 408, close: 4408 },
  built_in_model: { status: 409, close: 4400 },
  group_model: { status: 409, close: 4400 },
  limit_reached: { status: 409, close: 4400 },
  no_result: { status: 409, close: 4400 },
  no_voiceprint: { status: 409, close: 4400 },
  nothing_to_undo: { status: 409, close: 4400 },
  name_taken: { status: 409, close: 4400 },
  still_live: { status: 409, close: 4400 },
  resumed_elsewhere: { status: 409, close: 4409 },
  erased: { status: 410, close: 4410 },
  already_enrolled: { status: 412, close: 4400 },
  result_changed: { status: 412, close: 4400 },
  too_large: { status: 413, close: 4400 },
  message_too_large: { status: 413, close: 1009 },
  idempotency_key_reused: { status: 422, close: 4400 },
  upgrade_required: { status: 426, close: 4400 },
  queue_full: { status: 429, close: 4400 },
  rate_limited: { status: 429, close: 4429 },
  slow_reader: { status: 429, close: 4429 },
  too_many_sessions: { status: 429, close: 4429 },
  internal_error: ourFault,
  interrupted: ourFault,
  worker_died: ourFault,
  ffmpeg_missing: { status: 501, close: 1011 },
  runtime_missing: { status: 501, close: 1011 },
  invalid_speaker_model: ourFault,
  model_changed: ourFault,
  model_unavailable: { status: 503, close: 1013 },
  recogniser_unavailable: { status: 503, close: 1011 },
  recogniser_failed: { status: 502, close: 1011 },
  no_timestamps: { status: 502, close: 1011 },
  url_unavailable: { status: 503, close: 1011 },
  url_failed: { status: 502, close: 1011 },
  decoder_failed: { status: 503, close: 1011 },
  decoder_stalled: { status: 503, close: 1011 },
  no_workers: { status: 503, close: 1011 },
  shutting_down: { status: 503, close: 1001 },
  server_full: { status: 503, close: 1013 },
  store_unavailable: { status: 503, close: 1013 },
  disk_full: { status: 507, close: 1011 },
  // The rest arise in commands and in the client. If a request ever met one, the fault would be ours.
  invalid_annotation: ourFault,
  invalid_manifest: ourFault,
  too_many_speakers: ourFault,
  invalid_store: ourFault,
  newer_store: ourFault,
  data_dir_in_use: ourFault,
  results_lost: ourFault,
  connection_failed: ourFault,
  connection_lost: ourFault,
  http_error: ourFault,
  no_microphone: ourFault,
  canceled: ourFault,
  closed: ourFault,
} as const;

export type ErrorCode = keyof typeof errorCodes;

/** An error as plain data, which can be sent or stored. */
export type Fault = Pick<WhospokeError, 'code' | 'message' | 'retryAfter'>;

/** A fault in what the user gave us. The message names the cause; the code is stable, for programs. */
export class WhospokeError extends Error {
  override readonly name = 'WhospokeError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** Seconds after which the same request may succeed. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

/** The user's mistakes and the system's refusals need no stack trace; our own faults do. */
export function isUserError(error: unknown): error is Error {
  return error instanceof WhospokeError || (error instanceof Error && 'syscall' in error);
}
