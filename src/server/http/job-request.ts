import { createHash, type Hash, randomUUID } from 'node:crypto';
import { unescape as decodePercents } from 'node:querystring';
import type { FastifyRequest } from 'fastify';
import { type NotARecording, peek } from '../../audio/not-a-recording.js';
import { WhospokeError } from '../../errors.js';
import { removeAll } from '../../jobs/upload-file.js';
import { parseFields } from '../../protocol/fields.js';
import { jobQuerySchema, MAX_FILENAME_CHARACTERS } from '../../protocol/jobs.js';
import { forParticipants, MAX_PARTICIPANTS, tooManyParticipants } from '../../protocol/participants.js';
import { parseUrls } from '../../protocol/recording-url.js';
import { readFields } from './body-fields.js';
import { notARecording } from './recording-check.js';
import type { Services } from './route-types.js';
import { receiveFiles } from './uploads.js';

const URL_ADVICE = 'To have it downloaded, give its address as "url".';

type Fields = Record<string, unknown>;

/** Checks each parameter of the query by itself. */
export function parseJobQuery({ url, ...query }: Fields) {
  const stray = Object.keys(query).find((name) => !Object.hasOwn(jobQuerySchema.shape, name));
  if (parseUrls(url).length > 0 && stray !== undefined) {
    // It is not named, since it may be a piece of a secret.
    const message =
      'The query has an unknown option beside url. If that is a part of the address, ' +
      'percent-encode the address, or send it in a JSON body.';
    throw new WhospokeError('invalid_option', message);
  }
  return parseFields(jobQuerySchema, query);
}

/**
 * Reads a request for a job, and stores its files, the first under `id`. If it throws, it leaves none. `digest` tells
 * one request's audio from another's, if `digests` asks for that.
 */
export async function receiveJob(
  request: FastifyRequest,
  { id, digests }: { id: string; digests: boolean },
  { store, resolver, limits }: Services,
) {
  const files: { id: string; filename?: string; digest: Hash }[] = [];
  const query = request.query as Fields;
  const isForm = request.isMultipart();
  let body: { fields?: Fields; what: NotARecording } | undefined;

  async function save(source: AsyncIterable<Buffer>, filename?: string): Promise<void> {
    const { what, bytes, close } = await peek(source);
    try {
      // A browser sends a box for a file that was left empty too.
      if (what === 'empty' && !filename) body = { what };
      else if (!isForm && (what === 'JSON' || what === 'a URL-encoded form'))
        body = { what, fields: await readFields(bytes, what, query) };
      else if (what) throw notARecording(what, what === 'a URL' ? URL_ADVICE : '');
      else await keep(bytes, filename);
    } finally {
      await close();
    }
  }

  async function keep(bytes: AsyncIterable<Buffer>, filename?: string): Promise<void> {
    if (query.url) throw bothSources();
    if (files.length === MAX_PARTICIPANTS) throw tooManyParticipants();
    // The query is all that there is, so a mistake in it need not wait for the upload.
    if (!isForm) await resolver.job(request, withoutUrl(query));
    const file = { id: files.length === 0 ? id : randomUUID(), filename, digest: createHash('sha256') };
    files.push(file);
    await store.audio.put(file.id, digests ? digesting(bytes, file.digest) : bytes);
  }

  try {
    const received = await receiveFiles(request, limits, save);
    const fields = body?.fields ?? received;
    const urls = parseUrls(fields.url);
    if (urls.length > 0 && files.length > 0) throw bothSources();
    if (urls.length + files.length === 0) {
      if (body) throw notARecording(body.what, URL_ADVICE);
      throw new WhospokeError('invalid_request', 'The form has no field "file", and no "url".');
    }
    const { options, ...submission } = await resolver.job(request, withoutUrl(fields));
    const filenames = [...files.map(({ filename }) => filename), ...urls.map(filenameOf)];
    return {
      ...submission,
      ...(filenames.length > 1
        ? { options: forParticipants(options, fields, filenames) }
        : { options, filename: filenames[0] }),
      urls: urls.length > 0 ? urls : undefined,
      audio: files.length > 1 ? files.map(({ id }) => id) : undefined,
      digest: [...files.map(({ digest }) => digest.digest('hex')), ...urls.map(withoutPassword)].join(' '),
    };
  } catch (error) {
    const ids = files.map(({ id }) => id);
    // If this fails too, the audio is swept, and the first error is still the one to tell.
    await removeAll(store.audio, ids).catch(() => {});
    throw error;
  }
}

function withoutUrl({ url: _, ...fields }: Fields): Fields {
  return fields;
}

function filenameOf(url: string): string | undefined {
  // Some servers take a session's id after a semicolon.
  const [last] = new URL(url).pathname.replace(/^.*\//, '').split(';');
  return decodePercents(last).replace(/^.*\//s, '').slice(0, MAX_FILENAME_CHARACTERS) || undefined;
}

/** A hash of the address outlives it, and a password, unlike a signature, could be guessed from that. */
function withoutPassword(url: string): string {
  return Object.assign(new URL(url), { password: '' }).href;
}

function bothSources(): WhospokeError {
  return new WhospokeError('invalid_request', 'The request has both a file and a url. Send only one of them.');
}

async function* digesting(bytes: AsyncIterable<Buffer>, digest: Hash): AsyncGenerator<Buffer> {
  for await (const piece of bytes) {
    digest.update(piece);
    yield piece;
  }
}
