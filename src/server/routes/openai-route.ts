import { randomUUID } from 'node:crypto';
import { PassThrough, Readable } from 'node:stream';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { WhospokeError } from '../../errors.js';
import { withUpload } from '../../jobs/upload-file.js';
import { parseFields } from '../../protocol/fields.js';
import {
  MAX_KNOWN_SPEAKERS,
  openAiErrorSchema,
  type TranscriptionRequest,
  transcriptionRequestSchema,
  transcriptionSchema,
} from '../../protocol/openai.js';
import type { Result } from '../../protocol/result.js';
import type { Attachment, NewJob } from '../../store/job-records.js';
import { answerOf, eventsOf, openAiErrorOf } from '../../transcription/openai-answers.js';
import { contentResponse, faultOf, withFaultHeaders } from '../http/problems.js';
import { asRecording } from '../http/recording-check.js';
import type { App, Services } from '../http/route-types.js';
import { receiveUpload } from '../http/uploads.js';

/** Ten seconds of 24-bit stereo at 48 kHz, as base64. */
const MAX_REFERENCE_BYTES = 4_000_000;
const FIELD_LIMITS = { each: MAX_REFERENCE_BYTES, all: (MAX_KNOWN_SPEAKERS + 0.1) * MAX_REFERENCE_BYTES };
/** Well within the minute after which proxies drop a silent answer. */
const KEEP_ALIVE_MILLISECONDS = 15_000;
/** Faults of the server that do not pass. The SDKs would otherwise send the whole recording twice more. */
const LASTING_CODES = ['recogniser_failed', 'no_timestamps', 'ffmpeg_missing'];

const refusal = contentResponse('application/json', openAiErrorSchema, "Refused or failed, in OpenAI's shape.");

/** OpenAI's request for a transcript, as a job that is erased before it is answered. */
export function addOpenAiRoute(app: App, services: Services): void {
  const { jobs, store, resolver, limits } = services;
  app.post(
    '/v1/audio/transcriptions',
    {
      config: { tokens: true, upload: "Any audio or video file. OpenAI's parameters are fields of the form." },
      schema: {
        operationId: 'createTranscription',
        summary: "Transcribe and diarize a recording, as OpenAI's API does",
        tags: ['jobs'],
        response: {
          200: {
            description: 'The transcript, in the `response_format`, or as events with `stream`.',
            content: {
              'application/json': { schema: transcriptionSchema },
              'text/plain': { schema: z.string() },
              'text/event-stream': { schema: z.string() },
            },
          },
          '4xx': refusal,
          '5xx': refusal,
        },
      },
      errorHandler: sendError,
    },
    async (request, reply) => {
      jobs.assertCanRun({ transcribe: true });
      if (request.headers['user-agent']?.startsWith('whospoke/')) {
        throw new WhospokeError(
          'invalid_request',
          'WHOSPOKE_ASR_URL names a whospoke server. It must name a speech recogniser.',
        );
      }
      const { owner, grant } = request;
      const id = randomUUID();
      const gone = new AbortController();
      reply.raw.on('close', () => gone.abort(new WhospokeError('invalid_request', 'The client has gone.')));

      async function accept() {
        const save = (bytes: AsyncIterable<Buffer>) => store.audio.put(id, asRecording(bytes));
        const { fields, filename } = await receiveUpload(request, { ...limits, fieldBytes: FIELD_LIMITS }, save);
        const { theirs, ours } = sortFields(fields);
        const { options } = await resolver.job(request, ours);
        const prompt = [theirs.prompt, theirs.keywords.join(', ')].filter(Boolean).join(' ') || undefined;
        const hints = { prompt, temperature: theirs.temperature };
        const known = await enrolReferences(theirs, { owner, options }, gone.signal, services);
        return { theirs, submission: { options, filename, attachment: { known, hints } } };
      }
      const { theirs, submission } = await accept().catch(async (error: unknown) => {
        await store.audio.remove(id).catch(() => {});
        throw error;
      });
      await jobs.submit({ id, owner, tokenId: grant?.id, ...submission });
      const result = jobs.collect(owner, id, gone.signal);
      // The answers are written as text, since which schema holds depends on the request.
      const untyped: FastifyReply = reply;
      if (theirs.stream) return sendEvents(untyped, result, theirs);
      const { mediaType, body } = answerOf(await result, theirs);
      return untyped.type(`${mediaType}; charset=utf-8`).send(Buffer.from(body)) as never;
    },
  );
}

function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const fault = faultOf(error, request);
  if (LASTING_CODES.includes(fault.code)) reply.header('x-should-retry', 'false');
  withFaultHeaders(reply, fault).type('application/json').send(openAiErrorOf(fault));
}

/** Parts OpenAI's parameters from our own options, which the SDKs can send beside them. */
function sortFields(fields: Record<string, unknown>): { theirs: TranscriptionRequest; ours: Record<string, unknown> } {
  const theirs = parseFields(transcriptionRequestSchema, fields);
  // An object's parts come as `chunking_strategy[type]`.
  const isOurs = ([name]: [string, unknown]) => !Object.hasOwn(transcriptionRequestSchema.shape, name.split('[')[0]);
  const ours = Object.fromEntries(Object.entries(fields).filter(isOurs));
  if (theirs.languages.length === 1) ours.language ??= theirs.languages[0];
  const stray = ['wait', 'webhook_url', 'transcribe'].find((name) => name in ours);
  if (stray) throw new WhospokeError('invalid_option', `Option ${stray} applies only to POST /jobs.`);
  const { known_speaker_names: names, known_speaker_references: references } = theirs;
  if (names.length !== references.length || new Set(names).size < names.length) {
    const message = 'Option known_speaker_names must have a different name for each of known_speaker_references.';
    throw new WhospokeError('invalid_option', message);
  }
  return { theirs, ours: { ...ours, transcribe: true } };
}

/** Makes a voiceprint of each reference, whose audio is removed at once. */
async function enrolReferences(
  { known_speaker_names: names, known_speaker_references: references }: TranscriptionRequest,
  { owner, options }: Pick<NewJob, 'owner' | 'options'>,
  signal: AbortSignal,
  { store, resolver, runner }: Services,
): Promise<Attachment['known']> {
  if (names.length === 0) return [];
  if (options.preset === 'paper') {
    throw new WhospokeError('invalid_option', 'Option known_speaker_references does not apply to preset=paper.');
  }
  const { known: _, ...resources } = await resolver.forTask(owner, options, undefined, signal);
  const known: Attachment['known'] = [];
  for (const [index, name] of names.entries()) {
    const id = randomUUID();
    const url = references[index];
    try {
      await store.audio.put(id, Readable.from([Buffer.from(url.slice(url.indexOf(',') + 1), 'base64')]));
      const { direction, seconds, model } = await withUpload(store.audio, id, (path) =>
        runner.run('voiceprint', { path, resources }, { owner, signal }),
      );
      known.push({ name, direction: [...direction], seconds, model });
    } catch (error) {
      if (!(error instanceof WhospokeError)) throw error;
      const message = `Option known_speaker_references has no usable sample of ${name}. ${error.message}`;
      throw new WhospokeError(error.code, message);
    } finally {
      await store.audio.remove(id);
    }
  }
  return known;
}

/** Speakers are known only once the whole recording is heard. Until then, comments keep the connection open. */
function sendEvents(reply: FastifyReply, result: Promise<Result>, request: TranscriptionRequest): never {
  const events = new PassThrough();
  const keepAlive = () => events.write(': working\n\n');
  const timer = setInterval(keepAlive, KEEP_ALIVE_MILLISECONDS);
  keepAlive();
  void result
    .then(
      (done) => eventsOf(done, request),
      (error: unknown) => [openAiErrorOf(faultOf(error as FastifyError, reply.request))],
    )
    .then((all) => {
      clearInterval(timer);
      events.end(`${all.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')}data: [DONE]\n\n`);
    });
  return reply.type('text/event-stream').header('cache-control', 'no-store').send(events) as never;
}
