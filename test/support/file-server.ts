import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A server on loopback for jobs to download from. `answer` gets each response, its request and its number. */
export async function startFileServer(answer, host = '127.0.0.1') {
  const requests = [];
  const server = createServer((request, response) => answer(response, request, requests.push(request) - 1));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, origin: `http://${host}:${server.address().port}` };
}
