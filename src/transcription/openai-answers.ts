import { errorCodes, type Fault } from '../errors.js';
import type { Diarized, OpenAiError, TranscriptionRequest, Verbose } from '../protocol/openai.js';
import type { Result } from '../protocol/result.js';
import { exportTypes } from '../timeline/export.js';
import { following } from '../timeline/join/words.js';
import { formatCues, linesOfTurns } from '../timeline/lines.js';

/** The codes for which OpenAI has names of its own. */
const THEIR_CODES: Record<string, string> = { unauthorized: 'invalid_api_key', rate_limited: 'rate_limit_exceeded' };

/** OpenAI's schema requires these of a segment. Our segments are not the recogniser's, so they have no such figures. */
const NO_STATISTICS = { seek: 0, tokens: [], temperature: 0, avg_logprob: 0, compression_ratio: 0, no_speech_prob: 0 };

/** A result in the format that a request asks for. */
export function answerOf(result: Result, request: TranscriptionRequest): { mediaType: string; body: string } {
  const format = request.response_format;
  if (format === 'srt' || format === 'vtt') {
    const body = formatCues(linesOfTurns(result.utterances ?? []), new Map(), format);
    return { mediaType: exportTypes.text.mediaType, body };
  }
  const diarized = diarizedOf(result);
  const { text, usage } = diarized;
  if (format === 'text') return { mediaType: exportTypes.text.mediaType, body: `${text}\n` };
  const json = format === 'verbose_json' ? verboseOf(result, diarized, request) : diarized;
  return { mediaType: exportTypes.json.mediaType, body: JSON.stringify(format === 'json' ? { text, usage } : json) };
}

/** A result as the events of a stream. The deltas add up to the whole text. */
export function eventsOf(result: Result, { response_format }: TranscriptionRequest): object[] {
  const { segments, text } = diarizedOf(result);
  const deltas = deltasOf(segments);
  const events = segments.flatMap((segment, index): object[] => {
    const delta = { type: 'transcript.text.delta', delta: deltas[index] };
    return response_format === 'diarized_json' ? [{ ...delta, segment_id: segment.id }, segment] : [delta];
  });
  return [...events, { type: 'transcript.text.done', text }];
}

export function openAiErrorOf({ code, message }: Fault): OpenAiError {
  const { status } = errorCodes[code];
  const type = status >= 500 ? 'server_error' : status === 429 ? 'rate_limit_error' : 'invalid_request_error';
  const param = /^(?:Option |Unknown option ")(\w+)/.exec(message)?.[1] ?? null;
  return { error: { message, type, param, code: THEIR_CODES[code] ?? code } };
}

function diarizedOf(result: Result): Diarized {
  const { duration, utterances = [] } = result;
  const labelOf = labeller(result);
  const segments = utterances.map(({ start, end, text, speaker }, index) => ({
    type: 'transcript.text.segment' as const,
    id: `seg_${index}`,
    start,
    end,
    text,
    speaker: labelOf(speaker),
  }));
  const usage = { type: 'duration' as const, seconds: Math.ceil(duration) };
  return { task: 'transcribe', duration, text: deltasOf(segments).join(''), segments, usage };
}

function verboseOf(result: Result, { segments: turns, ...whole }: Diarized, request: TranscriptionRequest): Verbose {
  const utterances = (result.utterances ?? []).map((turn, index) => ({ ...turn, speaker: turns[index].speaker }));
  const asked = request.timestamp_granularities;
  const verbose: Verbose = { ...whole, language: result.language ?? 'unknown' };
  if (asked.length === 0 || asked.includes('segment')) {
    verbose.segments = linesOfTurns(utterances).map((line, id) => ({
      id,
      ...line,
      speaker: String(line.speaker),
      ...NO_STATISTICS,
    }));
  }
  if (asked.includes('word')) {
    verbose.words = utterances.flatMap(({ words, speaker }) =>
      words.map(({ word, start, end }) => ({ word: word.trim(), start, end, speaker })),
    );
  }
  return verbose;
}

function deltasOf(segments: readonly { text: string }[]): string[] {
  return segments.map(({ text }, index) => (index === 0 ? text : following(segments[index - 1].text, text)));
}

/** Gives each speaker their name, or else the next capital letter that is nobody's name. */
function labeller({ speakers }: Result): (id: string | null) => string {
  const labels = new Map<string | null, string | undefined>(speakers.map(({ id, name }) => [id, name]));
  const names = new Set(labels.values());
  let count = 0;
  return (id) => {
    let label = labels.get(id);
    while (!label) {
      const next = letters(count++);
      if (!names.has(next)) label = next;
    }
    labels.set(id, label);
    return label;
  };
}

/** A to Z, then AA. */
function letters(index: number): string {
  return (index >= 26 ? letters(Math.floor(index / 26) - 1) : '') + String.fromCharCode(65 + (index % 26));
}
