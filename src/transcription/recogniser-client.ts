import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, FormData, request } from 'undici';
import type { Recogniser } from '../protocol/recogniser.js';
import { oneLine } from '../timeline/labels.js';
import { MAX_TRANSCRIPT_BYTES } from '../timeline/transcript/limits.js';
import { version } from '../version.js';
import { type Answer, readAnswer } from './answer.js';
import { RecogniserFault } from './faults.js';

/** The seconds to pause before each further try at a piece, unless the recogniser names a time. */
const PAUSES = [1, 2, 4];
const LONGEST_PAUSE_SECONDS = 60;
const QUOTED_CHARACTERS = 300;

const KEY_ADVICE = 'Check WHOSPOKE_ASR_KEY.';
const ADVICE: Record<number, string> = {
  400: 'WHOSPOKE_ASR_MODEL must name a model that gives timestamps with response_format=verbose_json.',
  401: KEY_ADVICE,
  403: KEY_ADVICE,
  404: 'Check WHOSPOKE_ASR_URL, which usually ends in /v1, and WHOSPOKE_ASR_MODEL.',
  413: 'Lower WHOSPOKE_ASR_PIECE_SECONDS.',
};

/** What a recogniser is told beside the audio. */
export interface Hints {
  language?: string;
  prompt?: string;
  temperature?: number;
}

interface Reply {
  status: number;
  body: string;
  retryAfter?: number;
}

/** Asks an OpenAI-compatible server for the words of one recording's pieces. No error of it holds the key or the URL. */
export class RecogniserClient {
  readonly #agent: Agent;
  #timesWords = true;

  constructor(
    private readonly recogniser: Recogniser,
    private readonly hints: Hints,
    private readonly signal: AbortSignal,
  ) {
    const timeout = Math.ceil(1000 * recogniser.timeoutSeconds);
    this.#agent = new Agent({ headersTimeout: timeout, bodyTimeout: timeout, maxResponseSize: MAX_TRANSCRIPT_BYTES });
  }

  async transcribe(wav: Blob): Promise<Answer> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.#ask(wav);
      } catch (error) {
        const mayPass = error instanceof RecogniserFault && error.code === 'recogniser_unavailable';
        if (!mayPass || tries === PAUSES.length) throw error;
        const seconds = Math.min(error.retryAfter ?? PAUSES[tries], LONGEST_PAUSE_SECONDS);
        await sleep(1000 * seconds, undefined, { signal: this.signal });
      }
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #ask(wav: Blob): Promise<Answer> {
    const timesWords = this.#timesWords;
    const reply = await this.#post(wav, timesWords ? ['word', 'segment'] : ['segment']);
    if (reply.status < 300) return readAnswer(reply.body);
    // A server that times only segments may refuse to be asked for more.
    if (!timesWords || ![400, 422, 501].includes(reply.status)) throw this.#refusal(reply);
    this.#timesWords = false;
    return this.#ask(wav);
  }

  async #post(wav: Blob, granularities: string[]): Promise<Reply> {
    const { endpoint, key, model, timeoutSeconds } = this.recogniser;
    const form = new FormData();
    for (const [name, value] of Object.entries({ model, response_format: 'verbose_json', ...this.hints })) {
      if (value !== undefined) form.append(name, String(value));
    }
    for (const granularity of granularities) form.append('timestamp_granularities[]', granularity);
    form.append('file', wav, 'audio.wav');
    try {
      const { statusCode, headers, body } = await request(endpoint, {
        method: 'POST',
        body: form,
        headers: { 'user-agent': `whospoke/${version}`, ...(key && { authorization: `Bearer ${key}` }) },
        dispatcher: this.#agent,
        signal: this.signal,
      });
      const retryAfter = Number(headers['retry-after']);
      return { status: statusCode, body: await body.text(), retryAfter: retryAfter >= 0 ? retryAfter : undefined };
    } catch (error) {
      this.signal.throwIfAborted();
      const { code, name } = error as NodeJS.ErrnoException;
      const message = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code ?? '')
        ? `The recogniser did not answer within ${timeoutSeconds} seconds, which WHOSPOKE_ASR_TIMEOUT sets.`
        : `The request to the recogniser at WHOSPOKE_ASR_URL failed (${code ?? name}).`;
      throw new RecogniserFault('recogniser_unavailable', message);
    }
  }

  #refusal({ status, body, retryAfter }: Reply): RecogniserFault {
    const { key } = this.recogniser;
    const advice = ADVICE[status];
    // A refusal of a key often repeats a part of it.
    const said = advice === KEY_ADVICE ? '' : reasonIn(body);
    const quoted = oneLine(key ? said.replaceAll(key, '[key]') : said).slice(0, QUOTED_CHARACTERS);
    const message = `The recogniser answered ${status}${quoted && ` (${quoted})`}. ${advice ?? ''}`.trim();
    const mayPass = status >= 500 || [408, 409, 429].includes(status);
    return new RecogniserFault(mayPass ? 'recogniser_unavailable' : 'recogniser_failed', message, retryAfter);
  }
}

/** The words of an error as OpenAI, FastAPI or whisper.cpp writes it. A proxy's page says nothing beyond its status. */
function reasonIn(body: string): string {
  try {
    const { error, detail, message } = JSON.parse(body);
    return [error?.message, error, detail, message].find((reason) => typeof reason === 'string') ?? '';
  } catch {
    return body.trimStart().startsWith('<') ? '' : body;
  }
}
