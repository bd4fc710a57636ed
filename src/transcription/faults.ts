import { type ErrorCode, WhospokeError } from '../errors.js';
import type { Result } from '../protocol/result.js';

const CODES = ['recogniser_unavailable', 'recogniser_failed', 'no_timestamps'] as const satisfies ErrorCode[];
type Code = (typeof CODES)[number];

/** The recogniser gave no words that we can use. Only `recogniser_unavailable` may pass by itself. */
export class RecogniserFault extends WhospokeError {
  /** The speakers, which were found all the same. `diarizeFile` sets it. */
  result?: Result;

  constructor(code: Code, message: string, retryAfter?: number) {
    super(code, message, retryAfter);
  }
}

/** Why a result lacks the words that were asked for, if it does. */
export function missingWords({ warnings = [] }: Result): { code: Code; message: string } | undefined {
  return warnings.find((warning): warning is { code: Code; message: string } =>
    CODES.some((code) => code === warning.code),
  );
}
