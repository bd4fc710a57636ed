import { z } from 'zod';
import { WhospokeError } from '../errors.js';
import { numberField, parseFields, textField } from './fields.js';

/** This much 16-bit audio at 16 kHz is just within OpenAI's limit of 25 MB. */
const MAX_PIECE_SECONDS = 780;

/** The settings that name a speech recogniser. The secrets are checked later, since an error here repeats the value. */
export const recogniserSettingsSchema = z.object({
  asr_url: z.string().optional().describe('An OpenAI-compatible recogniser, such as http://127.0.0.1:8000/v1.'),
  asr_key: z.string().optional().describe("The recogniser's key. It is safer to set the variable."),
  asr_model: textField(256).default('whisper-1').describe('The model to ask the recogniser for.'),
  asr_piece_seconds: numberField(10, MAX_PIECE_SECONDS)
    .default(300)
    .describe('The most audio in one request to the recogniser.'),
  asr_timeout: numberField(0.1, 86400).default(600).describe('Seconds to wait for an answer from the recogniser.'),
});

export type RecogniserSettings = z.input<typeof recogniserSettingsSchema>;

export interface Recogniser {
  endpoint: string;
  key?: string;
  model: string;
  pieceSeconds: number;
  timeoutSeconds: number;
}

/** The recogniser that some settings name, if they name one. */
export function recogniserOf(settings: RecogniserSettings): Recogniser | undefined {
  const { asr_url, asr_key, ...rest } = parseFields(recogniserSettingsSchema, settings);
  if (!asr_url) return undefined;
  const url = URL.canParse(asr_url) ? new URL(asr_url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const message = 'WHOSPOKE_ASR_URL must be an http or https URL with no password, such as http://127.0.0.1:8000/v1.';
    throw new WhospokeError('invalid_option', message);
  }
  const key = asr_key?.trim() || undefined;
  if (key && !/^[!-~]+$/.test(key)) {
    throw new WhospokeError('invalid_option', 'WHOSPOKE_ASR_KEY must be ASCII text with no spaces.');
  }
  url.pathname = `${url.pathname.replace(/(\/audio\/transcriptions)?\/?$/, '')}/audio/transcriptions`;
  const { asr_model: model, asr_piece_seconds: pieceSeconds, asr_timeout: timeoutSeconds } = rest;
  return { endpoint: url.href, key, model, pieceSeconds, timeoutSeconds };
}

/** The settings in the `WHOSPOKE_ASR_*` variables. An empty variable is unset. */
export function recogniserVariables(env: Record<string, string | undefined>): RecogniserSettings {
  const names = Object.keys(recogniserSettingsSchema.shape);
  return Object.fromEntries(names.map((name) => [name, env[`WHOSPOKE_${name.toUpperCase()}`] || undefined]));
}

export function required(recogniser: Recogniser | undefined): Recogniser {
  if (recogniser) return recogniser;
  const message =
    'Transcribing needs a speech recogniser, and none is set. Set WHOSPOKE_ASR_URL to an OpenAI-compatible ' +
    'server, such as http://127.0.0.1:8000/v1, and WHOSPOKE_ASR_KEY and WHOSPOKE_ASR_MODEL if it needs them.';
  throw new WhospokeError('invalid_option', message);
}
