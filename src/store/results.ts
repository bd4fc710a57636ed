import { createHash } from 'node:crypto';
import { WhospokeError } from '../errors.js';
import type { SpeakerVoiceprints, Voiceprint } from '../models/resources.js';
import { combine } from '../models/voiceprints.js';
import { MAX_EDITS_OF_RESULT } from '../protocol/edits.js';
import type { Result } from '../protocol/result.js';
import { type Edit, heirOf } from '../timeline/edits.js';
import { LEAST_SHARE, sourcesOf } from '../timeline/sources.js';
import { groupOf, noteNames } from './result-names.js';
import {
  editsOf,
  type History,
  holdResult,
  type ResultKey,
  readHistory,
  replayed,
  resultRow,
  writeHistory,
} from './result-tables.js';
import type { Database } from './tables.js';
import { inSnapshot } from './transactions.js';

/** Stands for a result's content, so it changes with each edit that changes anything. */
export function versionOf(result: Result): string {
  return createHash('sha256').update(JSON.stringify(result)).digest('hex').slice(0, 32);
}

/** The stored results of jobs and sessions, once they are there. The caller has checked whose they are. */
export class Results {
  constructor(private readonly db: Database) {}

  async history(key: ResultKey): Promise<History> {
    return found(key, await readHistory(this.db, key));
  }

  /** Makes the edits as one step. With `versions`, it does so only if the result is still one of those. */
  edit(key: ResultKey, edits: Edit[], versions?: string[]): Promise<Result> {
    return this.#change(key, versions, async ({ original, steps }, db, owner) => {
      if (editsOf(steps).length + edits.length > MAX_EDITS_OF_RESULT)
        throw new WhospokeError(
          'limit_reached',
          `A result may have at most ${MAX_EDITS_OF_RESULT} edits. Undo some first.`,
        );
      const history = replayed(original, steps, { edits, made_at: new Date().toISOString() });
      const group = groupOf(original.produced_by.options);
      const names = edits.flatMap((edit) => (edit.op === 'name' && edit.name) || []);
      if (group) await noteNames(db, key, { owner, group }, names);
      return history;
    });
  }

  /** Takes back the last `count` steps. */
  undo(key: ResultKey, count: number | 'all', versions?: string[]): Promise<Result> {
    return this.#change(key, versions, async ({ original, steps }) => {
      if (count === 'all') return replayed(original, []);
      if (count <= steps.length) return replayed(original, steps.slice(0, -count));
      const message = steps.length ? `Only ${steps.length} of the steps can be undone.` : 'The result has no edits.';
      throw new WhospokeError('nothing_to_undo', message);
    });
  }

  /** The voiceprint of one of a result's speakers as the edits have left them. */
  voiceprint(key: ResultKey, id: string): Promise<Voiceprint> {
    return inSnapshot(this.db, async (db) => {
      const { original, steps, result } = found(key, await readHistory(db, key));
      const { voiceprints_json } = await resultRow(db, key).select('voiceprints_json').executeTakeFirstOrThrow();
      if (!voiceprints_json) {
        const cause = result.produced_by.options.keep_voiceprints
          ? 'was cut short'
          : 'ran without keep_voiceprints=true';
        const message = `That ${key.kind} ${cause}, so it has no voiceprints. Enrol from a recording.`;
        throw new WhospokeError('no_voiceprint', message);
      }
      const edits = editsOf(steps);
      const speaker = heirOf(id, edits);
      if (!result.speakers.some((each) => each.id === speaker))
        throw new WhospokeError('unknown_speaker', `There is no speaker ${JSON.stringify(id)} in that ${key.kind}.`);
      const sources = sourcesOf(speaker, original, edits, result);
      if (sources.length === 0) {
        const message = `No kept voiceprint fits ${speaker} after the edits, since one fits only a speaker who has ${100 * LEAST_SHARE} % of the speech that it was made from. Enrol from a recording.`;
        throw new WhospokeError('no_voiceprint', message);
      }
      const kept = unpackVoiceprints(voiceprints_json);
      const parts = sources.flatMap((source) => kept[source] ?? []);
      if (parts.length === 0) throw new WhospokeError('too_little_speech', `${speaker} has no clear speech.`);
      return combine(parts);
    });
  }

  #change(
    key: ResultKey,
    versions: string[] | undefined,
    change: (history: History, db: Database, owner: string) => Promise<History>,
  ): Promise<Result> {
    return this.db.transaction().execute(async (db) => {
      const owner = found(key, await holdResult(db, key));
      const before = found(key, await readHistory(db, key));
      if (versions && !versions.includes(versionOf(before.result))) {
        const message =
          'The result has changed since you read it. Read it again, and see whether your change still fits.';
        throw new WhospokeError('result_changed', message);
      }
      const after = await change(before, db, owner);
      await writeHistory(db, key, after);
      return after.result;
    });
  }
}

export function packVoiceprints(voiceprints: SpeakerVoiceprints | undefined): string | undefined {
  return JSON.stringify(voiceprints, (key, value) => (key === 'direction' ? [...value] : value));
}

function unpackVoiceprints(json: string): Partial<SpeakerVoiceprints> {
  return JSON.parse(json, (key, value) => (key === 'direction' ? Float32Array.from(value) : value));
}

function found<T>({ kind, id }: ResultKey, value: T | undefined): T {
  if (value !== undefined) return value;
  throw new WhospokeError(
    'not_found',
    `There is no ${kind} ${JSON.stringify(id)}. It may have expired or been erased.`,
  );
}
