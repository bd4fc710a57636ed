import { WhospokeError } from '../../errors.js';

const HEAD_BYTES = 512;

/** What clients send by mistake in place of a file's content. No format of sound or video begins like these. */
const MISTAKES: [what: string, opening: RegExp][] = [
  ['JSON', /^(\{\s*["}]|\[\s*[[\]{"\d]|"|(null|undefined)\s*$)/],
  ['the name of a JavaScript object', /^\[object /],
  ['HTML or XML', /^<[!?a-z]/i],
  ['a URL', /^([a-z][a-z\d+]*:\/\/|data:|blob:)/i],
  ['a URL-encoded form', /^\w+=/],
  ['a form that is not declared as multipart/form-data', /^--.*\r\ncontent-/i],
  ["a file's name", /^[^\n]+\.[a-z][a-z\d]{1,4}\s*$/i],
  ['base64', /^[a-z\d+/\r\n]{256}/i],
  ['blank', /^$/],
];

/** Passes an upload on, unless its start shows that it is plainly not a recording. */
export async function* asRecording(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head = Buffer.alloc(0);
  for await (const piece of bytes) {
    if (head.length < HEAD_BYTES) {
      head = Buffer.concat([head, piece.subarray(0, HEAD_BYTES - head.length)]);
      if (head.length === HEAD_BYTES) check(head);
    }
    yield piece;
  }
  if (head.length < HEAD_BYTES) check(head);
}

function check(head: Buffer): void {
  const text = head.toString().trimStart();
  // A form may go on with a file's bytes, and a long text may be cut within a character.
  if (!text.startsWith('--') && /[^\P{Cc}\s]|\ufffd./u.test(text)) return;
  const mistake = MISTAKES.find(([, opening]) => opening.test(text));
  if (!mistake) return;
  const advice = `Send the file's bytes as the body, or as the field "file" of a form, with options in the query or the form.`;
  throw new WhospokeError('invalid_request', `The upload is ${mistake[0]}, not a recording. ${advice}`);
}
