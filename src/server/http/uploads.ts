import type { Readable } from 'node:stream';
import multipart from '@fastify/multipart';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { WhospokeError } from '../../errors.js';
import { MAX_FILENAME_CHARACTERS } from '../../protocol/jobs.js';

/** How long the rest of a refused body is read and dropped, so that a client that is still sending gets the answer. */
const LINGER_MILLISECONDS = 10_000;
export const MAX_FIELDS = 64;
const LIST_FIELD = /^url$|\[\]$/;
export const FIELD_BYTES = { each: 8192, all: MAX_FIELDS * 8192 };

export interface UploadLimits {
  maxBytes: number;
  /** A client that sends nothing for this long is cut off. */
  idleSeconds: number;
  /** For a form whose fields hold more than options. */
  fieldBytes?: typeof FIELD_BYTES;
}

export interface Upload {
  /** The query's parameters and the form's fields. A form makes a list by repeating `url`, or any other as `name[]`. */
  fields: Record<string, unknown>;
  filename?: string;
}

/** Leaves every body unread for `receiveUpload`, whatever its declared type. */
export async function addUploads(app: FastifyInstance): Promise<void> {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  await app.register(multipart);
  app.addHook('onRequest', async (request) => {
    // Fastify refuses a malformed type, such as the `undefined` of a client that could not guess one.
    if (!/^\s*multipart\/form-data/i.test(request.headers['content-type'] ?? ''))
      delete request.headers['content-type'];
  });
  app.addHook('onResponse', async ({ raw, ws }) => {
    if (raw.complete || ws) return;
    const timer = setTimeout(() => raw.complete || raw.destroy(), LINGER_MILLISECONDS).unref();
    raw
      .unpipe()
      .resume()
      .on('close', () => raw.complete && clearTimeout(timer));
  });
}

/** Streams the form's `file`, or else the whole body, to `save`. The stream throws unless the file is whole. */
export async function receiveUpload(
  request: FastifyRequest,
  limits: UploadLimits,
  save: (bytes: AsyncIterable<Buffer>) => Promise<void>,
): Promise<Upload> {
  let file: Pick<Upload, 'filename'> | undefined;
  const fields = await receiveFiles(request, limits, (bytes, filename) => {
    if (file) throw invalid('The form has more than one file. Send each in a request of its own.');
    file = { filename };
    return save(notEmpty(bytes));
  });
  if (!file) throw invalid('The form has no field "file".');
  return { ...file, fields };
}

/** As `receiveUpload`, for any number of files, which may be empty. They share the limit on size. */
export async function receiveFiles(
  request: FastifyRequest,
  limits: UploadLimits,
  save: (bytes: AsyncIterable<Buffer>, filename?: string) => Promise<void>,
): Promise<Upload['fields']> {
  // Once the body is in, the wait is the disk's.
  const cutOff = setTimeout(() => request.raw.complete || request.raw.destroy(), 1000 * limits.idleSeconds);
  let total = 0;
  async function* counted(stream: Readable): AsyncGenerator<Buffer> {
    // Destroying the request would close the socket before the refusal is sent.
    for await (const bytes of blamingTheClient<Buffer>(stream.iterator({ destroyOnReturn: false }))) {
      total += bytes.length;
      if (total > limits.maxBytes) throw tooLarge(limits.maxBytes);
      cutOff.refresh();
      yield bytes;
    }
  }
  try {
    const { fieldBytes = FIELD_BYTES } = limits;
    const formBytes = request.isMultipart() ? fieldBytes.all : 0;
    if (Number(request.headers['content-length']) > limits.maxBytes + formBytes) throw tooLarge(limits.maxBytes);
    if (request.isMultipart()) return await receiveForm(request, fieldBytes, (file, name) => save(counted(file), name));
    await save(counted(request.raw));
    return { ...(request.query as object) };
  } finally {
    clearTimeout(cutOff);
  }
}

/** An upload that is small enough to hold in memory. */
export async function receiveBytes(request: FastifyRequest, limits: UploadLimits): Promise<Upload & { bytes: Buffer }> {
  const pieces: Buffer[] = [];
  const upload = await receiveUpload(request, limits, async (bytes) => {
    for await (const piece of bytes) pieces.push(piece);
  });
  return { ...upload, bytes: Buffer.concat(pieces) };
}

async function receiveForm(
  request: FastifyRequest,
  fieldBytes: typeof FIELD_BYTES,
  save: (file: Readable, filename?: string) => Promise<void>,
): Promise<Upload['fields']> {
  const fields = new Map<string, unknown>(Object.entries(request.query as object));
  let room = fieldBytes.all;
  const parts = request.parts({
    // The file's size is counted as it is read, the same way for a form and for a bare body.
    limits: { fileSize: Infinity, parts: MAX_FIELDS, fieldSize: fieldBytes.each },
    isPartAFile: (name, _type, filename) => name === 'file' || filename !== undefined,
  });
  for await (const part of blamingTheClient(parts)) {
    const name = JSON.stringify(part.fieldname)?.slice(0, 80);
    if (part.type === 'field') room -= String(part.value).length;
    if (room < 0) throw invalid(`The form's fields are longer than ${fieldBytes.all} bytes together.`);
    if (part.type === 'file') {
      if (part.fieldname !== 'file') throw invalid(`The file must be in the form's field "file", not ${name}.`);
      await save(part.file, part.filename?.slice(0, MAX_FILENAME_CHARACTERS) || undefined);
    } else if (part.valueTruncated) {
      throw invalid(`The form's field ${name} is longer than ${fieldBytes.each} bytes.`);
    } else {
      addField(fields, part.fieldname ?? '', part.value);
    }
  }
  return Object.fromEntries(fields);
}

/** Adds a field of a body to those of the query and those before it. */
export function addField(fields: Map<string, unknown>, name: string, value: unknown): void {
  // A browser sends the boxes that were left empty too.
  if (value === '' && !name.endsWith('[]')) return;
  if (LIST_FIELD.test(name)) {
    const list = name.replace(/\[\]$/, '');
    fields.set(list, [fields.get(list) || [], value].flat());
  } else if (fields.has(name) && textOf(fields.get(name)) !== textOf(value)) {
    const quoted = JSON.stringify(name).slice(0, 80);
    throw new WhospokeError('invalid_option', `Option ${quoted} is given twice, with different values.`);
  } else {
    fields.set(name, value);
  }
}

/** A query gives as text what JSON gives as a number or a list. */
function textOf(value: unknown): string {
  return [value]
    .flat()
    .map((item) => (typeof item === 'string' ? item : JSON.stringify(item)))
    .join();
}

async function* notEmpty(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let isEmpty = true;
  for await (const bytes of source) {
    isEmpty = false;
    yield bytes;
  }
  if (isEmpty) throw invalid('The upload is empty. Send the file as the body, or as the field "file" of a form.');
}

async function* blamingTheClient<T>(source: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    for await (const item of source) yield item;
  } catch (error) {
    throw invalid(`The upload is malformed or was cut short (${(error as Error).message}).`);
  }
}

function tooLarge(maxBytes: number): WhospokeError {
  return new WhospokeError('too_large', `The upload is larger than the limit of ${maxBytes} bytes.`);
}

function invalid(message: string): WhospokeError {
  return new WhospokeError('invalid_request', message);
}
