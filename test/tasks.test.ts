import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { cliPath } from './support/cli.js';
import { blocksOf, readPage, root } from './support/manual.js';
import { needs } from './support/needs.js';
import { startRecogniser } from './support/recogniser.js';
import { scratchFolder } from './support/scratch.js';
import { startService } from './support/service.js';

const SERVER = '127.0.0.1:8080';

/** The clone is already built, and a server that an example leaves running stops with the shell. */
const PRELUDE = `
set -eo pipefail
npm() { :; }
npx() {
  shift
  if [ "$1" = serve ]; then exec node "$CLI" "$@"; else node "$CLI" "$@"; fi
}
trap 'for job in $(jobs -p); do kill $job; done; wait' EXIT
`;

function task(title: string, page = 'docs/tasks.md'): string {
  return readPage(page)
    .split(/^## /m)
    .find((section) => section.startsWith(`${title}\n`));
}

/** Saves a section's scripts in a folder that is like a clone, and types its commands into one shell. */
async function follow(section: string, replacements: Record<string, string> = {}, env = {}) {
  const adapted = Object.entries(replacements).reduce((page, [from, to]) => page.replaceAll(from, to), section);
  const scripts = blocksOf(adapted, 'js').map(({ code }) => [code.match(/^\/\/ (\S+)/)[1], code]);
  const folder = scratchFolder(Object.fromEntries(scripts));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/whospoke'));
  for (const name of ['samples', 'node_modules/ws']) symlinkSync(join(root, name), join(folder, name));
  const commands = blocksOf(adapted, 'sh').map(({ code }) => code);
  const shell = spawn('bash', ['-c', PRELUDE + commands.join('')], {
    cwd: folder,
    env: { ...process.env, CLI: cliPath, no_proxy: '127.0.0.1', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr, [status]] = await Promise.all([text(shell.stdout), text(shell.stderr), once(shell, 'close')]);
  expect(status, stderr).toBe(0);
  return { stdout, folder, read: (name) => readFileSync(join(folder, name), 'utf8') };
}

async function followWithServer(title: string, replacements = {}, settings = {}) {
  const service = await startService(settings);
  const { host } = new URL(service.url);
  return {
    service,
    ...(await follow(task(title), { [SERVER]: host, ...replacements }, { WHOSPOKE_URL: `ws://${host}` })),
  };
}

/** Who has each turn of the text format. */
function speakersOf(output: string): string[] {
  return output.match(/(?<=^\[[\d:]+\] )\w+/gm);
}

const SAMPLE_TURNS = ['s001', 's002', 's003', 's001', 's002', 's003', 's002', 's001'];

describe.runIf(['bash', 'curl', 'openssl', 'ffmpeg'].every(needs))('the examples of the manual', () => {
  test("the README's first commands print the transcript that it shows", async () => {
    const [firstScreen] = readPage('README.md').split(/^## /m);
    const { stdout } = await follow(firstScreen);
    const [{ code: shown }] = blocksOf(firstScreen, 'text');
    expect(stdout.slice(0, shown.length)).toBe(shown);
    expect(speakersOf(stdout)).toEqual(SAMPLE_TURNS);
  });

  test("a meeting's transcript", async () => {
    const { asr_url } = await startRecogniser();
    const { stdout, read } = await followWithServer(
      "A meeting's transcript",
      { 'http://127.0.0.1:8000/v1': asr_url },
      { asr_url },
    );
    expect(speakersOf(stdout)).toEqual(SAMPLE_TURNS);
    expect(stdout).toContain('s001: w0 w1');
    expect(read('meeting.vtt')).toMatch(/^WEBVTT.*<v Ada>w0 w1.*<v s002>/s);
  });

  test('a batch of calls', async () => {
    const { stdout, folder, read } = await followWithServer('A batch of calls', {
      'node batch.mjs': 'touch empty.wav; node batch.mjs empty.wav',
    });
    expect(stdout).toContain('empty.wav was refused: The upload is empty');
    expect(readdirSync(join(folder, 'results'))).toEqual(['monday.csv', 'tuesday.csv']);
    expect(new Set(read('results/monday.csv').match(/s00\d/g))).toEqual(new Set(SAMPLE_TURNS));
    expect(stdout.match(/^calls\/\w+\.wav s001 [\d.]+ s 3 turns$/gm)).toHaveLength(2);
  });

  test('live captions', async () => {
    const { stdout } = await followWithServer('Live captions', { 'sleep(1000)': 'sleep(20)' });
    const lastScreen = stdout.trimEnd().split('\n').slice(-SAMPLE_TURNS.length);
    expect(lastScreen.map((line) => line.split(':')[0])).toEqual(SAMPLE_TURNS);
    expect(lastScreen[3]).toBe('s001: That would be lovely. What about the broken fence behind the shed?');
  });

  test('a phone system', async () => {
    const { stdout } = await followWithServer('A phone system');
    expect(speakersOf(stdout).slice(0, 2)).toEqual(['s001', 's002']);
  });

  test('known speakers', async () => {
    const { stdout, service } = await followWithServer('Known speakers');
    expect(speakersOf(stdout)).toEqual(SAMPLE_TURNS.map((id) => (id === 's001' ? 'Ada' : id)));
    expect((await service.app.inject('/groups/team/speakers')).json().speakers).toEqual([]);
  });

  test('adapting a model', async () => {
    const { stdout, read } = await follow(task('Adapting a model', 'docs/models.md'), { '--steps 20': '--steps 2' });
    expect(new Set(read('mine.rttm').match(/s00\d/g))).toEqual(new Set(SAMPLE_TURNS));
    expect(stdout).toMatch(/^conversation +\d/m);
  });

  test('production', async () => {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    await once(probe.close(), 'close');
    const { stdout } = await follow(task('Production'), { [SERVER]: `127.0.0.1:${port}` }, { WHOSPOKE_PORT: port });
    expect(stdout).toContain('"status":"succeeded"');
    expect(stdout).toContain('whospoke_jobs_finished_total{status="succeeded"} 1');
  });
});
