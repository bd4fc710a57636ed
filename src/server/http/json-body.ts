import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { peek } from '../../audio/not-a-recording.js';
import { type ErrorCode, WhospokeError } from '../../errors.js';
import { receiveBytes, type UploadLimits } from './uploads.js';

/** Reads the body as JSON, whatever type it declares, since `curl -d` declares a form. */
export async function receiveJson<Schema extends z.ZodType>(
  request: FastifyRequest,
  limits: UploadLimits,
  schema: Schema,
  code: ErrorCode = 'invalid_request',
): Promise<z.output<Schema>> {
  const { 'content-length': length = '0', 'transfer-encoding': encoding } = request.headers;
  if (request.isMultipart() || (length === '0' && !encoding))
    throw new WhospokeError(code, 'The request needs a JSON object as its body.');
  return parseJson((await receiveBytes(request, limits)).bytes, schema, code);
}

/** Throws an error that names the first bad field. */
export function parseJson<Schema extends z.ZodType>(
  bytes: Uint8Array,
  schema: Schema,
  code: ErrorCode = 'invalid_request',
): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw new WhospokeError(code, `The body is not JSON in UTF-8 (${(error as Error).message}).`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const path = issue.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  const subject = path ? `The field ${path.slice(1)}` : 'The body';
  if (issue.code === 'unrecognized_keys')
    throw new WhospokeError(code, `${subject} has the unknown field ${JSON.stringify(issue.keys[0].slice(0, 80))}.`);
  const isNoObject = issue.code === 'invalid_type' && issue.expected === 'object';
  throw new WhospokeError(code, `${subject} ${isNoObject ? 'must be a JSON object' : issue.message}.`);
}

/**
 * For a body that is either a file or a JSON object. It hands a file to `save`, and returns the bytes of an object.
 */
export async function jsonOrSave(
  body: AsyncIterable<Buffer>,
  maxJsonBytes: number,
  save: (bytes: AsyncIterable<Buffer>) => Promise<void>,
): Promise<Buffer | undefined> {
  const { head, bytes, close } = await peek(body, maxJsonBytes + 1);
  if (head.length <= maxJsonBytes && /^\s*\{/.test(head.toString())) return head;
  await save(bytes).finally(close);
  return undefined;
}
