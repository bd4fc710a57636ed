// Times every feature through every interface, and prints a table for each kind. Needs Linux and ffmpeg.
//   npm run bench:speed -- CORPUS [--only PATTERN] [--hours 5] [--preset accurate] [--peer COMMAND]
// With --preset accurate, that preset takes the place of tuned in every row. The peer's command is given a WAV as its
// last argument, and its last line of output says how many seconds of audio it diarizes in a second of CPU time.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, openAsBlob, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { z } from 'zod';
import { Api, connect } from '../src/client/index.js';
import * as library from '../src/index.js';
import { assemble, type Input, RATE, type Talk, talkOfFew, writeInput, writeWav } from './long-recording.js';
import { type Cost, commands, costOf, type Meter, service, thisProcess } from './meter.js';
import { cpuSeconds } from './processes.js';
import { startServer } from './server.js';

const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: '' },
    hours: { type: 'string', default: '5' },
    preset: { type: 'string', default: 'tuned' },
    peer: { type: 'string' },
  },
});
const preset = z.enum(['tuned', 'accurate']).parse(values.preset);
const METHODS = [
  { mode: 'open', preset },
  { mode: 'telephone', preset },
  { mode: 'open', preset: 'paper' },
  { mode: 'telephone', preset: 'paper' },
] as const;
type Method = (typeof METHODS)[number];

const LONGEST_SECONDS = Math.round(3600 * Number(values.hours));
const FORMAT_SECONDS = Math.min(1800, LONGEST_SECONDS);
/** By column: ffmpeg's flags for the file, and then those of `diarize`. The second channel trails by a minute. */
const TWO_CHANNELS = '-af pan=stereo|c0=c0|c1=c0,adelay=0|60000';
const STEREO = `${TWO_CHANNELS} -ar 48000`;
const FORMATS = [
  ['8 kHz', '-ar 8000'],
  ['16 kHz', '-ar 16000'],
  ['44.1 kHz', '-ar 44100'],
  ['48 kHz', '-ar 48000'],
  ['48 kHz stereo', STEREO],
  ['8 kHz stereo, split', `${TWO_CHANNELS} -ar 8000`, '--split-channels'],
];
const STARTS = 5;
const RATIO_ROUNDS = 3;
const CROWD_SECONDS = 600;
const CLIP_SECONDS = 10;
const MESSAGE_SAMPLES = RATE / 10;
const TRAINING_STEPS = 5;
/** Every input opens with a turn this long, from the first minutes, so that a short one has a voice to enrol. */
const OPENING_TURN_SECONDS = 8;
const SPARE_SECONDS = 600;

const only = new RegExp(values.only);
const scratch = mkdtempSync(join(tmpdir(), 'whospoke-speed-'));
const run = promisify(execFile);
const networks = preset === 'accurate' ? await library.loadNetworks() : undefined;
/** Calls into the library, with what its inference processes spend. */
const diarizing: Meter = {
  ...thisProcess,
  seconds: () => thisProcess.seconds() + (networks?.pool.cpuMilliseconds ?? 0) / 1000,
};

const whospoke = (...args: string[]) => run(process.execPath, [CLI, ...args], { maxBuffer: Infinity });
const newServer = () => startServer(['--data-dir', mkdtempSync(join(scratch, 'data-')), '--preset', preset]);
const nameOf = ({ mode, preset }: Method) => `\`${mode}\`, \`${preset}\``;
const flagsOf = ({ mode, preset }: Method) => ['--mode', mode, '--preset', preset];
const whole = (value: number) => Math.round(value).toLocaleString('en');
const timeOf = (seconds: number) =>
  seconds < 0.1 ? `${Number((1000 * seconds).toPrecision(2))} ms` : `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
const printRow = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

function printHead(...names: string[]): void {
  console.log();
  printRow(...names);
  printRow(...names.map(() => '---'));
}

async function timeStarts(clip: Input): Promise<void> {
  /** `start` gives its CPU time, and when it was done. */
  async function row(name: string, start: () => Promise<{ seconds: number; doneAt: number }>): Promise<void> {
    if (!only.test(name)) return;
    const totals = [0, 0];
    for (let run = 0; run < STARTS; run++) {
      const startedAt = performance.now();
      const { seconds, doneAt } = await start();
      totals[0] += seconds;
      totals[1] += (doneAt - startedAt) / 1000;
    }
    printRow(name, ...totals.map((total) => timeOf(total / STARTS)));
  }
  printHead('start', 'CPU', 'by the clock');
  await row('`serve` on an empty folder, until `/readyz`', async () => {
    const { url, pid, stop } = await newServer();
    while (!(await fetch(`${url}/readyz`)).ok);
    const ready = { seconds: cpuSeconds(pid).own, doneAt: performance.now() };
    await stop('SIGKILL');
    return ready;
  });
  for (const method of METHODS) {
    await row(`\`diarize\` of 10 s, ${nameOf(method)}`, async () => {
      const before = cpuSeconds(process.pid).children;
      await whospoke('diarize', clip.wav, ...flagsOf(method));
      return { seconds: cpuSeconds(process.pid).children - before, doneAt: performance.now() };
    });
  }
}

async function timeCrowds(talk: Talk): Promise<void> {
  printHead('method', 'cost of 20 speakers against 2');
  for (const method of METHODS.filter((method) => only.test(`crowds, ${nameOf(method)}`))) {
    const costs: number[] = [];
    // Twice over, since the first run also pays for compiling.
    for (const speakers of [20, 2, 20, 2]) {
      const [pcm, wav] = [talkOfFew(talk, speakers, CROWD_SECONDS), join(scratch, 'crowd.wav')];
      writeWav(wav, pcm);
      costs.push((await costOf(diarizing, () => diarizeLive(wav, method))).seconds / pcm.length);
    }
    printRow(nameOf(method), (Math.min(costs[0], costs[2]) / Math.min(costs[1], costs[3])).toFixed(2));
  }
}

function convert({ wav, seconds }: Input, flags: string, path: string): Promise<unknown> {
  return run('ffmpeg', ['-i', wav, ...flags.split(' '), '-t', String(seconds), path]);
}

/** The two sides of a ratio take turns, so that a machine whose pace drifts treats them alike. */
async function timeRatios(input: Input): Promise<void> {
  /** Each side gives its speed. The round with the median ratio is printed. */
  async function row(name: string, sides: (() => Promise<number>)[]): Promise<void> {
    const rounds: number[][] = [];
    while (rounds.length < RATIO_ROUNDS) rounds.push([await sides[0](), await sides[1]()]);
    const [first, second] = rounds.sort((a, b) => a[0] / a[1] - b[0] / b[1])[RATIO_ROUNDS >> 1];
    printRow(name, (first / second).toFixed(2), whole(first), whole(second));
  }
  const speedOf = (meter: Meter, work: () => unknown) => async () =>
    input.seconds / (await costOf(meter, work)).seconds;
  const diarize = (wav: string) => speedOf(commands(), () => whospoke('diarize', wav, ...flagsOf(METHODS[0])));
  if (!only.test('ratios')) return;
  printHead('speed of', 'ratio', 'first, times real time', 'second');
  if (values.peer) {
    const [command, ...args] = values.peer.split(' ');
    // It takes minutes, so it runs only once.
    const peer = Number((await run(command, [...args, input.wav])).stdout.trim().split('\n').at(-1));
    await row('`diarize` against the peer', [diarize(input.wav), async () => peer]);
  }
  const stereo = join(scratch, 'stereo.wav');
  await convert(input, STEREO, stereo);
  await row('48 kHz stereo against 16 kHz mono', [diarize(stereo), diarize(input.wav)]);
  const { url, pid, stop } = await newServer();
  try {
    await row('a WebSocket against the library', [
      speedOf(service(pid), () => streamTo(url, input)),
      speedOf(diarizing, () => diarizeLive(input.wav, METHODS[0])),
    ]);
  } finally {
    await stop();
  }
}

async function timeFormats(input: Input): Promise<void> {
  const methods = METHODS.filter((method) => only.test(`formats, ${nameOf(method)}`));
  if (methods.length === 0) return;
  const pathOf = (index: number) => join(scratch, `format-${index}.wav`);
  for (const [index, [, flags]] of FORMATS.entries()) await convert(input, flags, pathOf(index));
  printHead('method', ...FORMATS.map(([name]) => name));
  for (const method of methods) {
    const speeds: string[] = [];
    for (const [index, [, , ...flags]] of FORMATS.entries()) {
      const diarize = () => whospoke('diarize', pathOf(index), ...flagsOf(method), ...flags);
      speeds.push(whole(input.seconds / (await costOf(commands(), diarize, method === METHODS[0] ? 3 : 1)).seconds));
    }
    printRow(nameOf(method), ...speeds);
  }
}

/** A row of the table of lengths. `prepare` does what is not timed, and gives the work, or none for that length. */
async function timeLengths(
  name: string,
  inputs: Input[],
  meter: Meter,
  prepare: (input: Input) => Promise<(() => unknown) | undefined>,
): Promise<void> {
  if (!only.test(name)) return;
  const costs: (Cost | undefined)[] = [];
  for (const input of inputs) {
    const work = await prepare(input);
    // A server's first piece of work starts a process or loads a model, and the library's is compiled.
    if (input === inputs[0]) await work?.();
    costs.push(work && (await costOf(meter, work)));
  }
  const megabytes = costs.at(-1)?.megabytes;
  printRow(name, ...costs.map((cost) => (cost ? timeOf(cost.seconds) : '')), megabytes ? `${whole(megabytes)} MB` : '');
}

function* messagesOf({ pcm }: Input): Generator<Int16Array> {
  for (let at = 0; at < pcm.length; at += MESSAGE_SAMPLES) yield pcm.subarray(at, at + MESSAGE_SAMPLES);
}

async function streamTo(url: string, input: Input): Promise<void> {
  const stream = await connect(url);
  for (const message of messagesOf(input)) await stream.send(message);
  await stream.end();
}

async function diarizeLive(wav: string, method: Method): Promise<void> {
  const diarizer = library.createDiarizer(method, {}, { networks });
  for await (const { samples } of library.readAudioFile(wav)) {
    for (let at = 0; at < samples.length; at += MESSAGE_SAMPLES) {
      diarizer.push(samples.subarray(at, at + MESSAGE_SAMPLES));
      if (diarizer.busy) await library.catchUp(diarizer);
    }
  }
  diarizer.end();
  await library.catchUp(diarizer);
  diarizer.result();
}

/** The input as a folder of clips, and a manifest for them. Their labels are arbitrary, which costs the same. */
function clipsOf({ pcm, wav }: Input): { folder: string; manifest: string } | undefined {
  const [folder, manifest, length] = [`${wav}.clips`, `${wav}.csv`, CLIP_SECONDS * RATE];
  if (pcm.length < length) return undefined;
  if (mkdirSync(folder, { recursive: true })) {
    const rows = Array.from({ length: Math.floor(pcm.length / length) }, (_, index) => {
      const path = join(folder, `${index}.wav`);
      writeWav(path, pcm.subarray(index * length, (index + 1) * length));
      return `${path},${['male', 'female', 'garbage'][index % 3]}`;
    });
    writeFileSync(manifest, ['path,label', ...rows].join('\n'));
  }
  return { folder, manifest };
}

async function timeCommands(inputs: Input[]): Promise<void> {
  const row = (name: string, argsOf: (input: Input) => string[] | undefined) =>
    timeLengths(name, inputs, commands(), async (input) => {
      const args = argsOf(input);
      return args && (() => whospoke(...args));
    });
  for (const method of METHODS)
    await row(`\`diarize\`, ${nameOf(method)}`, ({ wav }) => ['diarize', wav, ...flagsOf(method)]);
  await row('`diarize`, as files of 10 s', (input) => {
    const clips = clipsOf(input);
    return clips && ['diarize', clips.folder, '--out', join(scratch, 'results'), '--preset', preset];
  });
  await row('`label`', ({ rttm, transcript }) => ['label', rttm, transcript]);
  await row('`score`', ({ rttm }) => ['score', rttm, rttm, '--collar', '0.25']);
  for (const flags of ['--preset paper', `--steps ${TRAINING_STEPS}`]) {
    await row(`\`train ${flags}\`, on files of 10 s`, (input) => {
      const clips = clipsOf(input);
      return clips && ['train', clips.manifest, '--out', join(scratch, 'model'), ...flags.split(' ')];
    });
  }
}

async function timeStreams(inputs: Input[]): Promise<void> {
  const { url, pid, stop } = await newServer();
  try {
    await timeLengths('WebSocket', inputs, service(pid), async (input) => () => streamTo(url, input));
    await timeLengths('`stream`, the client alone', inputs, commands(), async ({ wav }) => {
      // The cheapest method keeps the wait short, and the client's work is the same.
      return () => whospoke('stream', wav, '--url', url, ...flagsOf(METHODS[3]));
    });
  } finally {
    await stop();
  }
}

async function timeJobs(inputs: Input[], enrolments: Input[]): Promise<void> {
  const { url, pid, stop } = await newServer();
  const api = new Api(url);
  const row = (name: string, prepare: Parameters<typeof timeLengths>[3]) =>
    timeLengths(name, inputs, service(pid), prepare);
  const jobs = new Map<Input, { id: string; result: library.Result }>();
  async function submit(input: Input): Promise<{ id: string; result: library.Result }> {
    const { id } = await api.createJob(await openAsBlob(input.wav));
    const job = { id, result: await api.waitForResult(id) };
    jobs.set(input, job);
    return job;
  }
  const jobOf = async (input: Input) => jobs.get(input) ?? submit(input);
  try {
    await row('REST job', async (input) => () => submit(input));
    await row('REST, all six exports', async (input) => {
      const { id } = await jobOf(input);
      return () => Promise.all(library.exportFormats.map((format) => api.exportResult(id, format)));
    });
    await row('REST transcript', async (input) => {
      const [{ id }, transcript] = [await jobOf(input), readFileSync(input.transcript)];
      return () => api.labelTranscript(id, transcript);
    });
    // Five hours are over the limit of an enrolment.
    await timeLengths('REST enrolment, from 10 s', enrolments, service(pid), async (input) =>
      input === inputs.at(-1) ? undefined : async () => api.enrolSpeaker('team', 'Ada', await openAsBlob(input.wav)),
    );
    await timeLengths('library, all six exports', inputs, thisProcess, async (input) => {
      const { result } = await jobOf(input);
      return () => library.exportFormats.map((format) => library.exportResult(result, format, 'talk'));
    });
    await timeLengths('library transcript', inputs, thisProcess, async (input) => {
      const [{ result }, transcript] = [await jobOf(input), readFileSync(input.transcript, 'utf8')];
      return () => library.labelTranscript(result, transcript);
    });
  } finally {
    await stop();
  }
}

try {
  const talk = await assemble(positionals[0], SPARE_SECONDS + LONGEST_SECONDS);
  const from = Math.floor(talk.turns.find(({ start, end }) => end - start > OPENING_TURN_SECONDS)?.start ?? 0);
  const excerpt = (seconds: number) => writeInput(talk, from, seconds, join(scratch, `${seconds}`));
  const clip = excerpt(CLIP_SECONDS);
  await timeStarts(clip);
  const medium = excerpt(FORMAT_SECONDS);
  await timeRatios(medium);
  await timeFormats(medium);

  const inputs = [5, 300, LONGEST_SECONDS].map(excerpt);
  // Five seconds may hold too little clear speech to enrol.
  const enrolments = inputs.with(0, clip);
  printHead('feature', '5 s', '5 min', `${values.hours} h`, `memory at ${values.hours} h`);
  await timeCommands(inputs);
  await timeStreams(inputs);
  await timeJobs(inputs, enrolments);
  for (const method of METHODS)
    await timeLengths(
      `library live, ${nameOf(method)}`,
      inputs,
      diarizing,
      async (input) => () => diarizeLive(input.wav, method),
    );
  await timeLengths(
    'library enrolment, from 10 s',
    enrolments,
    diarizing,
    async (input) => () => library.voiceprintOfFile(input.wav, { networks }),
  );
  await timeCrowds(talk);
} finally {
  rmSync(scratch, { recursive: true });
}
