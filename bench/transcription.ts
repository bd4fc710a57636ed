// What --transcribe adds to the recogniser's own time: npm run bench:transcription -- RECORDING [SPEED]
// With SPEED, a stand-in answers that many times as fast as real time. Without it, WHOSPOKE_ASR_URL does.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { request as send } from 'undici';
import { recogniserOf, recogniserVariables, required } from '../src/protocol/recogniser.js';

const WORD_SECONDS = 0.4;
const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";

const [recording, speed] = process.argv.slice(2);

async function standIn(body: Buffer): Promise<string> {
  const seconds = body.length / 32000;
  await sleep((1000 * seconds) / Number(speed));
  const words = Array.from({ length: seconds / WORD_SECONDS }, (_, index) => ({
    word: index % 10 === 9 ? ' word.' : ' word',
    start: index * WORD_SECONDS,
    end: (index + 1) * WORD_SECONDS,
  }));
  return JSON.stringify({ words });
}

async function relay(body: Buffer, type = ''): Promise<string> {
  const { endpoint, key } = required(recogniserOf(recogniserVariables(process.env)));
  const headers = { 'content-type': type, ...(key && { authorization: `Bearer ${key}` }) };
  return (await send(endpoint, { method: 'POST', headers, body, headersTimeout: 0 })).body.text();
}

const oneAtATime = pLimit(1);
let busy = 0;
const server = createServer(async (request, response) => {
  const body = await buffer(request);
  await oneAtATime(async () => {
    const startedAt = performance.now();
    response.end(await (speed ? standIn(body) : relay(body, request.headers['content-type'])));
    busy += (performance.now() - startedAt) / 1000;
  });
}).listen(0, '127.0.0.1');
await once(server, 'listening');

const command = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
const args = ['--import', REPORT_USAGE, command, 'diarize', recording, '--transcribe', '--asr-url', url];
const startedAt = performance.now();
const { stderr } = await promisify(execFile)(process.execPath, args, { maxBuffer: Infinity });
const whole = (performance.now() - startedAt) / 1000;
server.close();
const usage: NodeJS.ResourceUsage = JSON.parse(stderr.slice(stderr.lastIndexOf('{')));
console.table({
  "the recogniser's seconds": busy.toFixed(1),
  "the command's seconds": whole.toFixed(1),
  added: `${(100 * (whole / busy - 1)).toFixed(1)} %`,
  "the command's CPU seconds": ((usage.userCPUTime + usage.systemCPUTime) / 1e6).toFixed(1),
  'its peak memory': `${Math.round(usage.maxRSS / 1000)} MB`,
});
