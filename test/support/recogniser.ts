import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { onTestFinished } from 'vitest';

const WORD_SAMPLES = 4000;

/** As OpenAI gives them: a word without punctuation for each loud quarter of a second, and a segment for every four. */
export function transcriptOf(wav: Buffer) {
  const words = [];
  for (let at = 44; at + 2 * WORD_SAMPLES <= wav.length; at += 2 * WORD_SAMPLES) {
    let sum = 0;
    for (let i = 0; i < WORD_SAMPLES; i++) sum += wav.readInt16LE(at + 2 * i) ** 2;
    const start = (at - 44) / 32000;
    if (Math.sqrt(sum / WORD_SAMPLES) > 300) words.push({ word: `w${words.length}`, start, end: start + 0.25 });
  }
  const segments = [];
  for (let at = 0; at < words.length; at += 4) {
    const own = words.slice(at, at + 4);
    segments.push({ start: own[0].start, end: own.at(-1).end, text: ` ${own.map(({ word }) => word).join(' ')}.` });
  }
  return { language: 'english', text: segments.map(({ text }) => text).join(''), segments, words };
}

/**
 * A stand-in for an OpenAI-compatible recogniser. `answer` gets each request and its number, and returns a document or
 * a `Response`, or a promise of one.
 */
export async function startRecogniser(answer = ({ wav }, _index) => transcriptOf(wav)) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const { headers, url } = incoming;
    const form = await new Response(Readable.toWeb(incoming), { headers }).formData().catch(() => undefined);
    if (!form) return;
    const request = { url, headers, form, wav: Buffer.from(await form.get('file').arrayBuffer()), outgoing };
    const given = await answer(request, requests.push(request) - 1);
    const response = given instanceof Response ? given : Response.json(given);
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, asr_url: `http://127.0.0.1:${server.address().port}/v1` };
}

/** A refusal that may be tried again at once. */
export function refusal(status: number, message = 'Not now.') {
  return Response.json({ error: { message } }, { status, headers: { 'retry-after': '0' } });
}
