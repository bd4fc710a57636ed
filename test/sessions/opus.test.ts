import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { inChromium, openPage } from '../support/browser.js';
import { derOf } from '../support/diarize.js';
import { ffmpeg } from '../support/ffmpeg.js';
import { needs } from '../support/needs.js';
import { sampleOpus } from '../support/opus.js';
import { samplePcm, startService } from '../support/service.js';

describe.runIf(needs('ffmpeg')).each(['webm', 'ogg'])('%s', (container) => {
  test('gives about the labels of its PCM, and the same ones however it is cut, flushed and resumed', async () => {
    const { open, run } = await startService();
    const bytes = sampleOpus(container, 30);
    const { last } = await run(bytes, { query: 'sample_rate=8000&encoding=mulaw', messageBytes: bytes.length });
    expect(derOf((await run(samplePcm(30))).last.segments, last.segments)).toBeLessThan(0.05);
    expect([Math.round(last.duration), last.warnings]).toEqual([30, undefined]);

    const first = await open();
    for (const message of [bytes.subarray(0, 1), { type: 'flush' }, bytes.subarray(1, 30), { type: 'flush' }])
      first.send(message);
    for (let at = 30; at < 50_000; at += 997) first.send(bytes.subarray(at, at + 997));
    first.send({ type: 'flush', id: 3 });
    while ((await first.next('flushed')).id !== 3);
    expect(first.messages.at(-1).to).toBeGreaterThan(2);
    first.socket.terminate();
    const second = await open(`resume=${first.messages[0].resume}`);
    second.send(bytes.subarray((await second.next('ready')).received_bytes));
    expect((await second.end()).last).toEqual(last);
  });

  test('counts a gap before its header and after its audio, and warns of damage', async () => {
    const client = await (await startService()).open();
    const bytes = sampleOpus(container, 5).fill(0, 9000, 12_000);
    const gap = { type: 'gap', seconds: 10 };
    for (const message of [bytes.subarray(0, 2), gap, bytes.subarray(2, 20), gap, bytes.subarray(20), gap])
      client.send(message);
    const { duration, segments, warnings } = (await client.end()).last;
    expect([Math.round(duration), Math.floor(segments[0].start)]).toEqual([35, 20]);
    expect(warnings).toMatchObject([{ code: 'damaged_audio' }]);
  });
});

inChromium("Chromium's own recorder", () => {
  test.runIf(needs('ffmpeg'))('streams through the client', async () => {
    const { url, run } = await startService();
    const page = await openPage(`${url}/healthz`, { permissions: ['microphone'] });
    const entryPoints = [fileURLToPath(new URL('../../src/client/index.ts', import.meta.url))];
    const { outputFiles } = await build({ entryPoints, bundle: true, write: false, globalName: 'whospoke' });
    const { result, flushedTo, recordings } = await page.evaluate(`(async () => {
    ${outputFiles[0].text}
    const stream = await whospoke.connect(location.origin);
    const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
    const recordings = [];
    // Two presses of a push-to-talk button, each with a recorder of its own.
    for (const count of [40, 10]) {
      const recorder = new MediaRecorder(microphone);
      const chunks = [];
      recorder.ondataavailable = ({ data }) => {
        stream.send(data);
        if (chunks.push(data) === count) recorder.stop();
      };
      recorder.start(100);
      await new Promise((resolve) => (recorder.onstop = resolve));
      recordings.push([...new Uint8Array(await new Blob(chunks).arrayBuffer())]);
    }
    return { flushedTo: await stream.flush(), result: await stream.end(), recordings };
  })()`);
    const files = recordings.map((bytes) => Buffer.from(bytes));
    const seconds = files.reduce((sum, file) => sum + ffmpeg(['-i - -f u8 -ac 1 -ar 8000 -'], file).length / 8000, 0);
    // On a busy machine the recorder may leave holes, which ffmpeg closes.
    expect(result.duration).toBeGreaterThan(seconds - 0.01);
    expect(flushedTo).toBeGreaterThan(result.duration - 0.1);
    expect(result.segments).not.toEqual([]);
    expect(result.warnings).toBeUndefined();
    expect((await run(Buffer.concat(files), { messageBytes: 7 })).last).toMatchObject(result);
  });
});
