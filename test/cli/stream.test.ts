import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath, runCli } from '../support/cli.js';
import { ffmpeg } from '../support/ffmpeg.js';
import { needs } from '../support/needs.js';
import { made } from '../support/recordings.js';
import { scratchFolder } from '../support/scratch.js';
import { samplePath, samplePcm, sampleWav, startService } from '../support/service.js';

test.each(['json', 'rttm'])('prints the %s that diarize prints', async (format) => {
  const { url } = await startService();
  const flags = [samplePath, '--format', format, '--preset', 'paper', '--max-segment', '1.5'];
  const streamed = await runCli(['stream', ...flags, '--url', url]);
  expect(streamed).toEqual({ status: 0, stdout: expect.stringContaining('s001'), stderr: '' });
  expect(streamed.stdout).toBe((await runCli(['diarize', ...flags])).stdout);
});

test('reads raw PCM or WAV from standard input, and raw PCM from a file', async () => {
  const { url } = await startService();
  const stream = async (args, input) =>
    (await runCli(['stream', ...args], { input, env: { WHOSPOKE_URL: url } })).stdout;
  const expected = await stream([samplePath]);
  expect(JSON.parse(expected).segments).not.toEqual([]);
  expect(await stream(['-'], samplePcm())).toBe(expected);
  expect(await stream(['-'], sampleWav)).toBe(expected);
  const raw = join(scratchFolder({ 'call.pcm': samplePcm() }), 'call.pcm');
  expect(await stream([raw, '--sample-rate', '16000'])).toBe(expected);
  expect(JSON.parse(await stream(['-', '--encoding', 'mulaw', '--sample-rate', '8000'], samplePcm(1))).duration).toBe(
    4,
  );
  expect(JSON.parse(await stream(['-'], '')).duration).toBe(0);
});

test.runIf(needs('ffmpeg'))('decodes other formats first', async () => {
  const { url } = await startService();
  const path = join(scratchFolder(), 'call.flac');
  ffmpeg(['-i', [samplePath], '-t 10 -ar 44100 -ac 2', [path]]);
  const { stdout } = await runCli(['stream', path, '--preset', 'paper', '--url', url]);
  expect(JSON.parse(stdout).duration).toBe(10);
  expect(stdout).toBe((await runCli(['diarize', path, '--preset', 'paper'])).stdout);
});

test.runIf(needs('ffmpeg'))('warns of the file and of the result as diarize does', async () => {
  const { url } = await startService();
  const bytes = readFileSync(made('a.m4a', '-t 10 -ac 2', `-i ${samplePath}`)).fill(0, 30_000, 40_000);
  const cwd = scratchFolder({ 'a.m4a': bytes });
  const warningsOf = async (...args) =>
    (await runCli([...args, 'a.m4a', '--split-channels'], { cwd })).stderr.trim().split('\n').sort();
  const streamed = await warningsOf('stream', '--url', url);
  expect(streamed).toEqual([
    expect.stringMatching(/^warning: a\.m4a is damaged/),
    expect.stringMatching(/^warning: a\.m4a: Every channel/),
  ]);
  expect(streamed).toEqual(await warningsOf('diarize'));
});

test('--realtime sends 100 ms at a time, no sooner than it would play', async () => {
  const { app, url, logs } = await startService();
  const sizes = [];
  app.websocketServer.on('connection', (socket) =>
    socket.on('message', (bytes, isBinary) => isBinary && sizes.push(bytes.length)),
  );
  await runCli(['stream', '-', '--realtime', '--url', url], { input: samplePcm(0.5) });
  expect(sizes).toEqual(Array(5).fill(1600 * 2));
  const [opened, closed] = logs.filter(({ session }) => session);
  expect(closed.time - opened.time).toBeGreaterThan(450);
});

test('reports a failure of the session while standard input is still open', async () => {
  const { url } = await startService({ idle_timeout: 0.1 });
  const child = spawn(process.execPath, [cliPath, 'stream', '-', '--url', url]);
  onTestFinished(() => child.kill());
  child.stdin.write(samplePcm(1));
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: No message came/)]);
});

test('names a missing file, a bad option and an absent server', async () => {
  const { app, url } = await startService();
  const failure = (pattern) => ({ status: 1, stdout: '', stderr: expect.stringMatching(pattern) });
  const stream = (...args) => runCli(['stream', ...args, '--url', url]);
  expect(await stream('nope.wav')).toEqual(failure(/^error: nope.wav does not exist/));
  expect(await stream(samplePath, '--model', 'nope')).toEqual(failure(/^error: .*nope/));
  await app.close();
  expect(await stream(samplePath)).toEqual(failure(/^error: Cannot connect to ws:.*ECONNREFUSED/));
});
