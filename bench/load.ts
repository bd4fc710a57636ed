// Loads a server that it starts on loopback: npm run bench:load -- SCENARIO FOLDER… [flags] [-- server's flags]
//   live   [--streams 1000] [--seconds 600] [--telephone | --opus] [--ramp 10] [--cut 0] [--trace]   calls in real time
//   churn  [--sessions 10000]   memory as short sessions come and go
//   hours  [--hours 5]   the cost of each hour of one session
// It plays --recordings (8) of the folders' recordings. --query 'latency=2' gives the sessions options, and
// --preset accurate their preset. CPU time includes the inference processes, but memory is the server's own.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import pMap from 'p-map';
import { Caller } from './caller.js';
import { listRecordings } from './corpus.js';
import { benchmarkStreams, readUsage, runAlone, withServer } from './streams.js';
import { readTape, sources, type Tape } from './tape.js';

const CHURN = { seconds: 3, atOnce: 20, readings: 10 };
/** Each hour plays the same ten minutes of each of six recordings, so that only the session's age differs. */
const HOUR_PARTS = 6;

const args = process.argv.slice(2);
const serverFlags = args.includes('--') ? args.splice(args.indexOf('--')).slice(1) : [];
const {
  positionals: [scenario, ...folders],
  values,
} = parseArgs({
  args,
  allowPositionals: true,
  options: {
    streams: { type: 'string', default: '1000' },
    seconds: { type: 'string', default: '600' },
    telephone: { type: 'boolean', default: false },
    opus: { type: 'boolean', default: false },
    ramp: { type: 'string' },
    cut: { type: 'string', default: '0' },
    trace: { type: 'boolean', default: false },
    sessions: { type: 'string', default: '10000' },
    hours: { type: 'string', default: '5' },
    recordings: { type: 'string', default: '8' },
    preset: { type: 'string' },
    query: { type: 'string', default: '' },
  },
});

const all = (await Promise.all(folders.map(listRecordings))).flat();
const count = Math.min(all.length, Number(values.recordings));
const paths = Array.from({ length: count }, (_, index) => all[Math.floor((index * all.length) / count)].path);
const source = values.telephone ? sources.telephone : values.opus ? sources.opus : sources.wideband;
const parameters = new URLSearchParams(values.query);
if (values.preset) parameters.set('preset', values.preset);
const options = Object.fromEntries(parameters);
const query = { ...options, sample_rate: source.sample_rate, encoding: source.encoding };

async function live(): Promise<void> {
  const [streams, seconds, cuts] = [values.streams, values.seconds, values.cut].map(Number);
  const rampSeconds = values.ramp === undefined ? undefined : Number(values.ramp);
  const load = { streams, seconds, cuts, rampSeconds, source, options, serverFlags, trace: values.trace };
  console.log(await benchmarkStreams(paths, load));
}

async function churn(): Promise<void> {
  const tapes = await pMap(paths, (path) => readTape(path, CHURN.seconds, source), { concurrency: 1 });
  const round = Array.from({ length: Number(values.sessions) / CHURN.readings }, (_, i) => tapes[i % tapes.length]);
  await withServer(serverFlags, async (url) => {
    for (let reading = 1; reading <= CHURN.readings; reading++) {
      await pMap(round, (tape) => runAlone(url, tape, query), { concurrency: CHURN.atOnce });
      const { residentBytes } = await readUsage(url);
      console.log({ sessions: reading * round.length, residentMegabytes: Math.round(residentBytes / 1e6) });
    }
  });
}

async function hours(): Promise<void> {
  const parts: Tape[] = [];
  for (let i = 0; i < HOUR_PARTS; i++) parts.push(await readTape(paths[i % paths.length], 3600 / HOUR_PARTS, source));
  const hour = parts.flatMap(({ frames }) => frames);
  const count = Number(values.hours);
  // One frame more, so that the work of the final result falls in no hour.
  const frames = [...Array.from({ length: count }, () => hour).flat(), hour[0]];
  await withServer(serverFlags, async (url) => {
    // Or the first hour would also pay for compiling.
    await runAlone(url, parts[0], query);
    const caller = new Caller(url, { ...parts[0], frames });
    await caller.connect(query);
    let before = await readUsage(url);
    let firstCost: number | undefined;
    for (let index = 1; index <= count; index++) {
      await caller.rushTo(index * hour.length);
      let [previous, after] = [before, await readUsage(url)];
      // The socket's buffers hold minutes of audio.
      while (after.audioSeconds > previous.audioSeconds) {
        await sleep(300);
        [previous, after] = [after, await readUsage(url)];
      }
      const cost = (after.serverSeconds - before.serverSeconds) / (after.audioSeconds - before.audioSeconds);
      firstCost ??= cost;
      const [millisecondsPerSecond, ratio] = [1000 * cost, cost / firstCost].map((value) => Number(value.toFixed(3)));
      console.log(
        `hour ${index}: ${millisecondsPerSecond} ms a second, ${ratio} of the first, ${Math.round(after.residentBytes / 1e6)} MB`,
      );
      before = after;
    }
  });
}

const run = new Map(Object.entries({ live, churn, hours })).get(scenario);
if (!run || paths.length === 0) throw new Error('Give live, churn or hours, then folders of recordings.');
await run();
