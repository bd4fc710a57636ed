const HEAD_BYTES = 512;

/** What is sent by mistake in place of a file's content. No format of sound or video begins like these. */
const MISTAKES = [
  ['JSON', /^(\{|\[\s*[[\]{"\d]|"|(null|undefined)\s*$)/],
  ['the name of a JavaScript object', /^\[object /],
  ['text that begins with a comment or a code fence', /^(\/[/*]\s|```)/],
  ['HTML or XML', /^<[!?a-z]/i],
  ['a URL', /^([a-z][a-z\d+]*:\/\/|data:|blob:)/i],
  ['a URL-encoded form', /^\w+=/],
  ['a form that is not declared as multipart/form-data', /^--.*\r\ncontent-/i],
  ["a file's name", /^[^\n]+\.[a-z][a-z\d]{1,4}\s*$/i],
  ['base64', /^[a-z\d+/\r\n]{256}/i],
  ['blank', /^$/],
] as const;

export type NotARecording = (typeof MISTAKES)[number][0] | 'empty';

interface Peeked {
  /** What the bytes are, if they are plainly not a recording. */
  what: NotARecording | undefined;
  /** At least as many as were asked for, unless there are no more. */
  head: Buffer;
  /** All of them, from the start. */
  bytes: AsyncIterable<Buffer>;
  /** Lets go of the source, however much of it was read. */
  close(): Promise<unknown>;
}

/** Reads the start of some bytes, to judge them before they are used. */
export async function peek(source: AsyncIterable<Buffer>, count = HEAD_BYTES): Promise<Peeked> {
  const pieces = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < count) {
    const { done, value } = await pieces.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  async function* whole(): AsyncGenerator<Buffer> {
    yield head;
    yield* { [Symbol.asyncIterator]: () => pieces };
  }
  return { what: judge(head.subarray(0, HEAD_BYTES)), head, bytes: whole(), close: async () => pieces.return?.() };
}

function judge(head: Buffer): NotARecording | undefined {
  if (head.length === 0) return 'empty';
  const text = head.toString().trimStart();
  // A form may go on with a file's bytes, and a long text may be cut within a character.
  if (!text.startsWith('--') && /[^\P{Cc}\s]|\ufffd./u.test(text)) return undefined;
  return MISTAKES.find(([, opening]) => opening.test(text))?.[0];
}
