export const NORMAL_CLOSURE = 1000;

/** The close code that follows each fatal error. Ours are 4000 plus the HTTP status of the same meaning. */
export const closeCodes = {
  shutting_down: 1001,
  message_too_large: 1009,
  internal_error: 1011,
  interrupted: 1011,
  server_full: 1013,
  store_unavailable: 1013,
  invalid_option: 4400,
  unauthorized: 4401,
  forbidden: 4403,
  forbidden_origin: 4403,
  not_found: 4404,
  unknown_session: 4404,
  idle_timeout: 4408,
  resumed_elsewhere: 4409,
  erased: 4410,
  too_long: 4413,
  invalid_audio: 4415,
  rate_limited: 4429,
  slow_reader: 4429,
  too_many_sessions: 4429,
} as const;

/** Any other fault in what the client gave us closes as a bad option does. */
export function closeCodeOf(errorCode: string): number {
  return Reflect.get(closeCodes, errorCode) ?? closeCodes.invalid_option;
}
