import { type ErrorCode, WhospokeError } from '../src/client/index.js';

const UNREACHABLE = 'The service cannot be reached. Check your connection, and try again.';

/** The service words its errors for programmers. These are the ones that someone at the console needs put otherwise. */
const MESSAGES: Partial<Record<ErrorCode, string>> = {
  connection_failed: UNREACHABLE,
  connection_lost: 'The connection to the service was lost, and did not come back in time.',
  unknown_session: 'The service no longer has this session. It was restarted, or the connection was lost for too long.',
  resumed_elsewhere: 'The session was taken over from somewhere else.',
  shutting_down: 'The service is shutting down.',
  erased: 'The session was erased from the service.',
  idle_timeout: 'The service ended the session because no sound reached it.',
  http_error: 'Something between you and the service, such as a proxy, refused the request.',
  not_found: 'The service no longer has that. It may have expired or been erased.',
  no_result: 'The service has no labels for that.',
  group_model: 'The people in this group were enrolled with another model. Choose that one, or another group.',
  no_voiceprint:
    'No voiceprint is kept for this speaker, and this tab does not have the sound. ' +
    'Enrol them from a recording on the Speakers and models page.',
  unknown_speaker: 'That speaker is no longer in this result.',
  already_enrolled: 'Someone has just been enrolled under that name. Try again.',
  name_taken:
    'Someone in this group already has that name. If they are one person, erase one of the two. If not, choose another name.',
};

const CONTROLS: Record<string, string> = {
  speakers: 'The number of speakers',
  group: "The group's name",
  name: "The speaker's name",
  id: "The model's name",
  language: 'The language',
};

/** What went wrong, in terms of what the user did. */
export function explain(error: unknown): string {
  if (!(error instanceof WhospokeError)) return (error as Error).message;
  return (
    MESSAGES[error.code] ??
    error.message
      .replace(/^Option (\w+)/, (whole, option) => CONTROLS[option] ?? whole)
      .replace(/^The server ended the session .*\(too_long\)/, 'The session has lasted as long as this service allows')
      .replace(/^The server ended the session .*\)/, 'The service ended the session early')
      .replace(/^Edit \d+ cannot be made/, 'That change cannot be made')
      .replace(/^The upload/, 'The file')
      .replace(/\b(\d{6,}) bytes/, (_, bytes) => `${Math.round(bytes / 1e5) / 10} MB`)
      .replace(/ (GET|POST) \/[^.]*\./, '')
  );
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof WhospokeError && codes.includes(error.code);
}
