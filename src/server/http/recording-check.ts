import { type NotARecording, peek } from '../../audio/not-a-recording.js';
import { WhospokeError } from '../../errors.js';

/** Passes an upload on, unless its start shows that it is plainly not a recording. */
export async function* asRecording(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { what, bytes, close } = await peek(source);
  try {
    if (what) throw notARecording(what);
    yield* bytes;
  } finally {
    await close();
  }
}

export function notARecording(what: NotARecording, more = ''): WhospokeError {
  const advice = `Send the file's bytes as the body, or as the field "file" of a form, with options in the query or the form.`;
  return new WhospokeError('invalid_request', `The upload is ${what}, not a recording. ${advice} ${more}`.trim());
}
