import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { family } from '../../bench/processes.js';
import { catchUp, createDiarizer, diarizeFile, loadNetworks, voiceprintOfFile } from '../../src/index.js';
import { obtainModels } from '../../src/pretrained/model-files.js';
import { inCluster } from '../support/back-end.js';
import { cliPath, listeningUrl, runCli } from '../support/cli.js';
import { caller, clip } from '../support/jobs.js';
import { modelDir, pretrainedSettings } from '../support/pretrained.js';
import { ended } from '../support/processes.js';
import { sampleTurns } from '../support/sample.js';
import { scratchFolder } from '../support/scratch.js';
import { BYTES_PER_SECOND, samplePath, samplePcm, sampleWav, startService } from '../support/service.js';
import { sampleAudio, tinySpeakerModel } from '../support/tiny-speaker-model.js';
import { wavFile } from '../support/wav.js';

const networksNamed = {
  segmentation: 'pyannote-segmentation-3.0@057ee5647530',
  speaker: expect.stringMatching(/^custom@/),
};
const namesIn = ({ speakers }) => speakers.flatMap(({ name }) => name ?? []);
/** All that the sample's first speaker says. */
const solo = wavFile(
  Float32Array.from(
    sampleTurns
      .filter(({ speaker }) => speaker === sampleTurns[0].speaker)
      .flatMap(({ start, end }) => [...sampleAudio(start, end)]),
  ),
);

function stubEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

async function start(settings = {}, { modelDir, speakerModel } = pretrainedSettings()) {
  const service = await startService({ model_dir: modelDir, speaker_model: speakerModel, ...settings });
  const call = caller(service.url);
  const job = async (query, audio = sampleWav) => (await call(`POST /jobs?wait=50&${query}`, audio)).body;
  return { ...service, call, job };
}

/** A hub on loopback, and the settings of a server that has yet to download from it. */
async function startHub(answer) {
  const hub = { answer, requests: 0, settings: { model_dir: scratchFolder(), speaker_model: 'none' } };
  const server = createServer((_request, response) => {
    hub.requests++;
    hub.answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  stubEnv({ HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`, HF_HUB_OFFLINE: '', no_proxy: '127.0.0.1' });
  return hub;
}

test('a server asks the hub only for accurate, and passes on its refusal to a job, a stream and its own start', async () => {
  const hub = await startHub((response) => response.writeHead(403).end());
  const { job, open, call } = await start(hub.settings, {});
  expect((await call('GET /defaults')).body).toEqual({ preset: 'tuned', can_transcribe: false });
  expect((await call('PUT /groups/team/speakers/Ada', solo)).body.speaker_model).toBe(null);
  expect((await job('', clip(2))).result.produced_by).not.toHaveProperty('networks');
  for (const name of ['model_dir', 'speaker_model'])
    expect((await job(`${name}=x`, clip(1))).code).toBe('invalid_option');
  expect(hub.requests).toBe(0);
  const refusal = { code: 'model_unavailable', message: expect.stringMatching(/status 403.*whospoke pull/) };
  expect(await job('preset=accurate', clip(2))).toMatchObject({ status: 'failed', error: refusal });
  expect(await (await open('preset=accurate')).closed).toMatchObject({ code: 1013, last: refusal });
  await expect(start({ ...hub.settings, preset: 'accurate' }, {})).rejects.toMatchObject(refusal);
});

test('a download that hangs sends a stream away with a time to come back, and does not hold up a shutdown', async () => {
  const hub = await startHub(() => {});
  const { app, call, open, run } = await start(hub.settings, {});
  await call('POST /jobs?preset=accurate', clip(2));
  const [slow, cheap] = await Promise.all([open('preset=accurate'), run(samplePcm(2))]);
  expect(cheap.code).toBe(1000);
  expect((await slow.closed).last).toMatchObject({ code: 'model_unavailable', retry_after: 5 });
  await app.close();
});

describe.runIf(modelDir)('with the networks', () => {
  test('a job outlasts a fault of the hub, and the log follows the download', async () => {
    const { segmentation } = await obtainModels({ modelDir, speakerModel: 'none' });
    const hub = await startHub((response) =>
      hub.requests === 1 ? response.writeHead(503).end() : response.end(readFileSync(segmentation.path)),
    );
    const { job, logs } = await start(hub.settings, {});
    expect((await job('preset=accurate', clip(5))).result.produced_by.networks).toEqual({
      ...networksNamed,
      speaker: null,
    });
    expect(logs.filter(({ msg }) => msg.startsWith('Downloading')).at(-1).percent).toBe(100);
    expect([hub.requests, readdirSync(hub.settings.model_dir).length]).toEqual([2, 1]);
  });

  test('a job, the command and the library agree, and the default preset yields to a paper model', async () => {
    const pretrained = pretrainedSettings();
    const { job, call } = await start({ preset: 'accurate' }, pretrained);
    expect((await call('GET /defaults')).body).toEqual({ preset: 'accurate', can_transcribe: false });
    const { result } = await job('');
    expect(result.produced_by).toMatchObject({
      model: 'tuned',
      networks: networksNamed,
      options: { preset: 'accurate' },
    });
    expect(result.speakers).toHaveLength(new Set(sampleTurns.map(({ speaker }) => speaker)).size);
    for (const [query, preset] of [
      ['model=open-wideband', 'paper'],
      ['model=tuned', 'accurate'],
      ['preset=tuned', 'tuned'],
    ])
      expect((await job(query, clip(2))).result.produced_by.options.preset).toBe(preset);
    if (inCluster) return;

    const flags = ['--preset', 'accurate', '--model-dir', modelDir, '--speaker-model', pretrained.speakerModel];
    const out = scratchFolder({ 'in/a.wav': sampleWav, 'in/b.wav': clip(2) });
    expect(JSON.parse((await runCli(['diarize', samplePath, ...flags])).stdout)).toEqual(result);
    await runCli(['diarize', join(out, 'in'), '--out', out, ...flags]);
    expect(JSON.parse(readFileSync(join(out, 'a.json'), 'utf8'))).toEqual(result);
    stubEnv({ WHOSPOKE_MODEL_DIR: modelDir, WHOSPOKE_SPEAKER_MODEL: pretrained.speakerModel });
    expect(await diarizeFile(samplePath, { preset: 'accurate' })).toEqual(result);
  });

  if (!inCluster)
    test('sessions give what the library does, however their audio is cut', async () => {
      const pretrained = pretrainedSettings();
      const { run, metric } = await start({}, pretrained);
      const networks = await loadNetworks(pretrained);
      onTestFinished(() => networks.close());
      const diarizer = createDiarizer({ preset: 'accurate' }, {}, { networks });
      diarizer.push(sampleAudio(0, 20));
      diarizer.end();
      await catchUp(diarizer);
      const sessions = [641, BYTES_PER_SECOND, 20 * BYTES_PER_SECOND].map((messageBytes) =>
        run(samplePcm(20), { query: 'preset=accurate', messageBytes }),
      );
      for (const { last } of await Promise.all(sessions))
        expect(last).toEqual({ type: 'result', final: true, ...diarizer.result() });
      expect(await metric('inference_cpu_seconds_total')).toBeGreaterThan(0);
    });

  test('a group may hold people who are known by either embedding', async () => {
    const { call, job } = await start();
    await call('PUT /groups/old/speakers/Bo?preset=tuned', solo);
    const kept = await job('group=old&preset=accurate&keep_voiceprints=true');
    expect(namesIn(kept.result)).toEqual(['Bo']);
    const stranger = kept.result.speakers.filter(({ name }) => !name).sort((a, b) => b.seconds - a.seconds)[0];
    const source = JSON.stringify({ job: kept.id, speaker: stranger.id });
    expect((await call('PUT /groups/old/speakers/Cy', source)).body.speaker_model).toEqual(networksNamed.speaker);
    expect(namesIn((await job('group=old&preset=accurate')).result).sort()).toEqual(['Bo', 'Cy']);
  });

  test('any enrolment serves both presets, even after the speaker model changes', async () => {
    const first = await start();
    const { speaker_model } = (await first.call('PUT /groups/team/speakers/Ada', solo)).body;
    expect(speaker_model).toEqual(networksNamed.speaker);
    const session = await first.open('group=live&preset=accurate');
    session.send(solo);
    session.send({ type: 'enrol', speaker: 's001', name: 'Ada' });
    await session.end();
    for (const group of ['team', 'live'])
      for (const preset of ['tuned', 'accurate'])
        expect(namesIn((await first.job(`group=${group}&preset=${preset}`)).result)).toEqual(['Ada']);

    await first.app.close();

    const other = join(scratchFolder({ 'other.onnx': tinySpeakerModel({ names: ['y', 'z'] }) }), 'other.onnx');
    const { job, call } = await start({ data_dir: first.dataDir, speaker_model: other });
    expect(namesIn((await job('group=team&preset=accurate')).result)).toEqual(['Ada']);
    expect((await call('PUT /groups/team/speakers/Ada', solo)).body.speaker_model).not.toBe(speaker_model);
    expect(namesIn((await job('group=team&preset=accurate')).result)).toEqual(['Ada']);
  });

  if (!inCluster)
    test("the library's voiceprints of either preset serve both", async () => {
      const { speakerModel } = pretrainedSettings();
      stubEnv({ WHOSPOKE_MODEL_DIR: modelDir, WHOSPOKE_SPEAKER_MODEL: speakerModel });
      const path = join(scratchFolder({ 'ada.wav': solo }), 'ada.wav');
      const voiceprint = await voiceprintOfFile(path, { preset: 'accurate' });
      expect(voiceprint).toMatchObject({
        model: networksNamed.speaker,
        own: { model: expect.stringMatching(/^whospoke@/) },
      });
      const hear = (preset, voiceprint) =>
        diarizeFile(samplePath, { preset }, { known: [{ name: 'Ada', voiceprint }] });
      for (const preset of ['tuned', 'accurate']) expect(namesIn(await hear(preset, voiceprint))).toEqual(['Ada']);
      expect(namesIn(await hear('accurate', voiceprint.own))).toEqual(['Ada']);
    });

  if (!inCluster)
    test.runIf(existsSync('/proc/self/stat'))('inference processes die with their job and their server', async () => {
      const { speakerModel } = pretrainedSettings();
      const flags = [
        '--port',
        '0',
        '--data-dir',
        scratchFolder(),
        '--model-dir',
        modelDir,
        '--speaker-model',
        speakerModel,
      ];
      const server = spawn(process.execPath, [cliPath, 'serve', '--preset', 'accurate', ...flags]);
      onTestFinished(() => void server.kill('SIGKILL'));
      const call = caller(await listeningUrl(server));
      const ofSessions = family(server.pid);
      expect(ofSessions).toHaveLength(2);
      async function startJob() {
        const { id } = (await call('POST /jobs', clip(20, 30))).body;
        const ofJob = () => family(server.pid).filter((pid) => !ofSessions.includes(pid));
        await vi.waitUntil(() => ofJob().length > 1, 30_000);
        return { id, pids: ofJob() };
      }
      const { id, pids } = await startJob();
      await call(`DELETE /jobs/${id}`);
      await ended(...pids);
      const next = await startJob();
      server.kill('SIGKILL');
      await ended(...ofSessions, ...next.pids);
    });
});
