import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { editedSpeakerSchema, segmentSchema } from '../protocol/result.js';
import type { ResultLike } from '../timeline/labels.js';
import { parseRttm } from '../timeline/rttm.js';
import { readText } from './annotation-files.js';

const resultSchema = z.object({
  duration: z.number().optional(),
  speakers: z.array(editedSpeakerSchema).optional(),
  segments: z.array(segmentSchema),
});

/** Reads a result's JSON, a job's JSON or the RTTM of one recording, told apart by content. */
export async function readResult(path: string): Promise<ResultLike> {
  const refusal = (reason: string) => new WhospokeError('invalid_result', `${path} ${reason}.`);
  const text = readText(path);
  if (!/^\s*\{/.test(text)) {
    const recordings = [...parseRttm(text, path).values()];
    if (recordings.length > 1) throw refusal(`holds ${recordings.length} recordings, and a transcript is of one`);
    return { segments: recordings[0] ?? [] };
  }
  let document: { status?: unknown; result?: unknown; segments?: unknown };
  try {
    document = JSON.parse(text);
  } catch (error) {
    throw refusal(`is not valid JSON (${(error as Error).message})`);
  }
  if (document.status && !document.result) throw refusal(`is a job with no result: its status is ${document.status}`);
  const parsed = resultSchema.safeParse(document.segments ? document : (document.result ?? document));
  if (parsed.success) return parsed.data;
  const [{ path: place, message }] = parsed.error.issues;
  throw refusal(`is not a result (${place.join('.')}: ${message}). The result comes first, then the transcript`);
}
