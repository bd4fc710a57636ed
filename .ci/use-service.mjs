// Run by check-package with the path of an installed command, in a folder of its own.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const command = process.argv[2];
const server = spawn(command, ['serve', '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'], timeout: 120_000 });
const exited = once(server, 'exit');
process.on('exit', () => server.kill());
let url;
for await (const line of createInterface(server.stdout)) {
  url = /listening at (http:[^"]+)/.exec(line)?.[1];
  if (url) break;
}
assert.ok(url, 'the service did not start');
server.stdout.resume();

async function request(path, init) {
  const response = await fetch(new URL(path, url), init);
  assert.equal(response.status, 200, path);
  return Buffer.from(await response.arrayBuffer());
}

for (const page of ['/', '/docs']) {
  const assets = String(await request(page)).match(/assets\/[\w.-]+/g);
  assert.ok(
    assets?.some((name) => name.endsWith('.js')),
    `${page} has no script`,
  );
  for (const asset of assets) await request(asset);
}
const sample = await request('/assets/sample.wav');
const job = JSON.parse(await request('/jobs?wait=100', { method: 'POST', body: sample }));
writeFileSync('sample.wav', sample);
const live = JSON.parse(execFileSync(command, ['stream', 'sample.wav', '--url', url, '--format', 'json']));
for (const { speakers } of [job.result, live]) assert.ok(speakers.length > 1);

server.kill();
assert.deepEqual(await exited, [0, null]);
console.log('The service runs with its console, a job and a stream.');
