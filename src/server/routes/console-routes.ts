import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import send from '@fastify/send';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { WhospokeError } from '../../errors.js';

/** By paths that are the same from src/ and from dist/. */
const PAGES = new URL('../../../dist/web/', import.meta.url);
const SAMPLES = new URL('../../../samples/', import.meta.url);

/** These hold nobody's data, and a browser cannot send a key when it opens a page. */
const route = { config: { access: 'public' }, schema: { hide: true } } as const;

/** The console at `/`, and the API reference at `/docs`. */
export function addConsoleRoutes(app: FastifyInstance): void {
  app.get('/', route, (_request, reply) => sendPage(reply, 'index.html'));
  app.get('/docs', route, (_request, reply) => sendPage(reply, 'reference.html'));
  app.get('/docs/', route, (_request, reply) => reply.redirect('../docs'));
  app.get('/docs/openapi.json', route, () => app.swagger());
  app.get('/assets/sample.wav', route, (request, reply) => sendFile(request, reply, SAMPLES, 'conversation.wav'));
  app.get<{ Params: { name: string } }>('/assets/:name', route, (request, reply) =>
    sendFile(request, reply, new URL('assets/', PAGES), request.params.name),
  );
}

async function sendPage(reply: FastifyReply, name: string): Promise<FastifyReply> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "media-src 'self' blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  const page = await readFile(new URL(name, PAGES), 'utf8');
  return reply
    .headers({ 'content-security-policy': policy.join('; '), 'cache-control': 'no-store' })
    .type('text/html; charset=utf-8')
    .send(page);
}

async function sendFile(request: FastifyRequest, reply: FastifyReply, root: URL, name: string): Promise<FastifyReply> {
  const settings = { root: fileURLToPath(root), index: false };
  const { statusCode, headers, stream, type } = await send(request.raw, encodeURIComponent(name), settings);
  if (type !== 'file') throw new WhospokeError('not_found', 'The console has no such file.');
  return reply.code(statusCode).headers(headers).header('x-content-type-options', 'nosniff').send(stream);
}
