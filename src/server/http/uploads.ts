import type { Readable } from 'node:stream';
import multipart from '@fastify/multipart';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { WhospokeError } from '../../errors.js';

/** How long the rest of a refused body is read and dropped, so that a client that is still sending gets the answer. */
const LINGER_MILLISECONDS = 10_000;
const MAX_FIELDS = 64;
const FIELD_BYTES = { each: 8192, all: MAX_FIELDS * 8192 };
const MAX_FILENAME_CHARACTERS = 255;

export interface UploadLimits {
  maxBytes: number;
  /** A client that sends nothing for this long is cut off. */
  idleSeconds: number;
  /** For a form whose fields hold more than options. */
  fieldBytes?: typeof FIELD_BYTES;
}

export interface Upload {
  /** The query's parameters and the form's fields. Those that a form repeats as `name[]` are a list under `name`. */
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
  // Once the body is in, the wait is the disk's.
  const cutOff = setTimeout(() => request.raw.complete || request.raw.destroy(), 1000 * limits.idleSeconds);
  const saveChecked = (stream: Readable) => save(checked(stream, limits.maxBytes, () => cutOff.refresh()));
  try {
    const { fieldBytes = FIELD_BYTES } = limits;
    const formBytes = request.isMultipart() ? fieldBytes.all : 0;
    if (Number(request.headers['content-length']) > limits.maxBytes + formBytes) throw tooLarge(limits.maxBytes);
    if (request.isMultipart()) return await receiveForm(request, fieldBytes, saveChecked);
    await saveChecked(request.raw);
    return { fields: { ...(request.query as object) } };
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
  save: (file: Readable) => Promise<void>,
): Promise<Upload> {
  const fields = new Map<string, unknown>(Object.entries(request.query as object));
  let file: { filename?: string } | undefined;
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
      if (file) throw invalid('The form has more than one file. Send each in a request of its own.');
      file = { filename: part.filename?.slice(0, MAX_FILENAME_CHARACTERS) || undefined };
      await save(part.file);
    } else if (part.valueTruncated) {
      throw invalid(`The form's field ${name} is longer than ${fieldBytes.each} bytes.`);
    } else if (part.fieldname?.endsWith('[]')) {
      const list = part.fieldname.slice(0, -2);
      fields.set(list, [fields.get(list) ?? [], part.value].flat());
    } else if (fields.has(part.fieldname) && fields.get(part.fieldname) !== part.value) {
      throw new WhospokeError('invalid_option', `Option ${name} is given twice, with different values.`);
    } else if (part.value !== '') {
      // A browser sends the boxes that were left empty too.
      fields.set(part.fieldname, part.value);
    }
  }
  if (!file) throw invalid('The form has no field "file".');
  return { ...file, fields: Object.fromEntries(fields) };
}

async function* checked(stream: Readable, maxBytes: number, onBytes: () => void): AsyncGenerator<Buffer> {
  let total = 0;
  // Destroying the request would close the socket before the refusal is sent.
  for await (const bytes of blamingTheClient<Buffer>(stream.iterator({ destroyOnReturn: false }))) {
    total += bytes.length;
    if (total > maxBytes) throw tooLarge(maxBytes);
    onBytes();
    yield bytes;
  }
  if (total === 0) throw invalid('The upload is empty. Send the file as the body, or as the field "file" of a form.');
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
