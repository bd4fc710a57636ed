// How well a flush labels the last half second, against the final result: npx tsx bench/flush.ts FOLDER…
import { createDiarizer } from '../src/diarizers/create.js';
import { catchUp } from '../src/diarizers/diarizer.js';
import { Timeline } from '../src/timeline/timeline.js';
import { readMono } from '../src/training/recordings.js';
import { listRecordings } from './corpus.js';

const RATE = 16_000;
const RECORDINGS_PER_FOLDER = 3;
const SECONDS = 100;
/** No multiple of a block, so that flushes fall all over one. */
const FLUSH_SAMPLES = 1.37 * RATE;
/** The instants that are compared, in seconds before a flush. */
const INSTANTS = Array.from({ length: 10 }, (_, index) => 0.025 + 0.05 * index);

const speakersAt = (timeline: Timeline, time: number) =>
  timeline.segments(time, time + 0.001).map(({ speaker }) => speaker);
const compared: { flushed: string[]; final: string[] }[] = [];

for (const folder of process.argv.slice(2)) {
  for (const { path } of (await listRecordings(folder)).slice(0, RECORDINGS_PER_FOLDER)) {
    const samples: number[] = [];
    for await (const piece of readMono(path, RATE)) {
      for (const sample of piece) samples.push(sample);
      if (samples.length >= SECONDS * RATE) break;
    }
    const [diarizer, timeline] = [createDiarizer(), new Timeline()];
    const seen: { time: number; flushed: string[] }[] = [];
    for (let at = 0; at < Math.min(samples.length, SECONDS * RATE); at += FLUSH_SAMPLES) {
      const events = [...diarizer.push(Float32Array.from(samples.slice(at, at + FLUSH_SAMPLES))), ...diarizer.flush()];
      for (const event of [...events, ...(await catchUp(diarizer))])
        if (event.type === 'segments') timeline.replace(event.from, event.to, event.segments);
      const times = INSTANTS.map((before) => diarizer.duration - before);
      seen.push(...times.map((time) => ({ time, flushed: speakersAt(timeline, time) })));
    }
    diarizer.end();
    await catchUp(diarizer);
    timeline.replace(0, Infinity, diarizer.result().segments);
    compared.push(...seen.map(({ time, flushed }) => ({ flushed, final: speakersAt(timeline, time) })));
  }
}

const [speech, silence] = [true, false].map((spoken) => compared.filter(({ final }) => final.length > 0 === spoken));
const percent = (of: typeof compared, holds: (one: (typeof compared)[number]) => boolean) =>
  Math.round((100 * of.filter(holds).length) / of.length);
console.log({
  flushes: compared.length / INSTANTS.length,
  speechLabelled: percent(speech, ({ flushed }) => flushed.length > 0),
  sameSpeaker: percent(speech, ({ flushed, final }) => flushed.some((speaker) => final.includes(speaker))),
  silenceLabelled: percent(silence, ({ flushed }) => flushed.length > 0),
});
