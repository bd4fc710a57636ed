import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { caller } from '../../support/jobs.js';
import { sessionOf, speech } from '../../support/phone.js';
import { modelDir, pretrainedSettings } from '../../support/pretrained.js';
import { openSocket, startService } from '../../support/service.js';

const api_keys = 'ada:first-secret';
const BOTH = ['inbound', 'outbound'];

/** Connects and starts a call as Twilio does. */
async function dial(url, customParameters = {}, tracks = ['inbound'], headers = {}) {
  const client = await openSocket(`${url}/stream/twilio`, { headers });
  onTestFinished(() => client.socket.terminate());
  const mediaFormat = { encoding: 'audio/x-mulaw', sampleRate: 8000, channels: 1 };
  client.send({ event: 'connected', protocol: 'Call', version: '1.0.0' });
  client.send({ event: 'start', start: { accountSid: 'AC1', callSid: 'CA1', tracks, mediaFormat, customParameters } });
  return {
    ...client,
    play(audios, fromSeconds = 0) {
      for (let at = 0; at < audios[0].length; at += 160) {
        for (const [i, audio] of audios.entries()) {
          const payload = audio.subarray(at, at + 160).toString('base64');
          const timestamp = String(1000 * fromSeconds + at / 8 + 5);
          client.send({ event: 'media', media: { track: tracks[i], chunk: String(at / 160 + 1), timestamp, payload } });
        }
      }
    },
    stop() {
      client.send({ event: 'stop', stop: { callSid: 'CA1' } });
      return client.closed;
    },
  };
}

test('two tracks give what /stream gives for two named channels, to a watcher and a webhook too', async () => {
  const { url, run, logs } = await startService({
    api_keys,
    webhook_allowed_addresses: '127.0.0.1',
    log_level: 'debug',
  });
  const hooks = [];
  const receiver = createServer(async (request, response) => response.end(void hooks.push(await json(request))));
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => receiver.close());
  const owner = caller(url, 'first-secret');
  const { token } = (await owner('POST /tokens')).body;
  const webhook_url = `http://127.0.0.1:${receiver.address().port}/`;
  const call = await dial(url, { token, webhook_url, mode: 'telephone', FirstName: 'Ada' }, BOTH);
  const watcher = await openSocket(`${url}/sessions/${(await sessionOf(owner, Boolean)).id}/events?token=${token}`);
  const audios = [speech(0, 20), speech(20, 20)];
  call.play(audios);
  call.send({ event: 'dtmf', dtmf: { track: 'inbound_track', digit: '1' } });
  expect(await call.stop()).toMatchObject({ code: 1000, messages: [] });

  const stereo = Buffer.alloc(2 * audios[0].length).map((_, i) => audios[i % 2][i >> 1]);
  const query = `token=${token}&mode=telephone&encoding=mulaw&sample_rate=8000&channels=2&channel_names=${BOTH}`;
  const { speakers, segments, duration } = (await run(stereo, { query })).last;
  expect(new Set(speakers.map(({ name }) => name))).toEqual(new Set(BOTH));
  await vi.waitUntil(() => hooks.length, 30_000);
  for (const result of [(await sessionOf(owner)).result, (await watcher.closed).last, hooks[0].data.result]) {
    expect(result).toMatchObject({ speakers, segments, duration });
  }
  expect(JSON.stringify([logs, hooks])).not.toContain(token);
});

test.runIf(modelDir)("a call gets the server's preset, and the labels that /stream gives under it", async () => {
  const { url, run } = await startService({
    preset: 'accurate',
    model_dir: modelDir,
    speaker_model: pretrainedSettings().speakerModel,
  });
  const call = await dial(url);
  call.play([speech(0, 12)]);
  await call.stop();
  const { result } = await sessionOf(caller(url));
  const { segments } = (await run(speech(0, 12), { query: 'encoding=mulaw&sample_rate=8000' })).last;
  expect(result).toMatchObject({ segments, produced_by: { options: { preset: 'accurate' } } });
});

test('skipped audio and bad messages shift nothing, and a socket that drops still ends the call', async () => {
  const { url, run, logs } = await startService();
  const call = await dial(url);
  call.play([speech(0, 5)]);
  call.send('not JSON');
  call.play([speech(5, 5)], 35);
  call.socket.close();
  const { status, result } = await sessionOf(caller(url));
  const whole = Buffer.concat([speech(0, 5), Buffer.alloc(30 * 8000 + 40, 255), speech(5, 5)]);
  const { segments } = (await run(whole, { query: 'encoding=mulaw&sample_rate=8000' })).last;
  expect([status, result.duration, result.segments]).toEqual(['finished', 40.005, segments]);
  expect(segments.at(-1).end).toBeGreaterThan(38);
  expect(logs).toContainEqual(expect.objectContaining({ ignored_messages: 1 }));
});

test('the result says how much late audio was dropped', async () => {
  const { url } = await startService();
  const call = await dial(url, {}, BOTH);
  const media = (track, payload) => ({ event: 'media', media: { track, timestamp: '0', payload } });
  call.play([speech(0, 6)]);
  call.send(media('outbound', speech(20, 2).toString('base64')));
  await call.stop();
  expect((await sessionOf(caller(url))).result.warnings).toEqual([
    { code: 'late_audio', message: expect.stringMatching(/^2 seconds/) },
  ]);
});

test.each([
  ['shutting_down', (_, app) => app.drain()],
  ['disconnected', (call) => call.socket.terminate()],
])('a call that is cut short (%s) does not look complete', async (outcome, cut) => {
  const { app, url } = await startService({ shutdown_grace: 0 });
  const call = await dial(url);
  call.play([speech(0, 5)]);
  await sessionOf(caller(url), ({ received_bytes }) => received_bytes === 5 * 8000);
  await cut(call, app);
  expect(await sessionOf(caller(url))).toMatchObject({
    status: 'failed',
    outcome,
    error: { code: outcome },
    result: { duration: 5, warnings: [{ code: 'cut_short' }] },
  });
});

test('a handshake that is refused is sent no message', async () => {
  const client = await openSocket(`${(await startService()).url}/stream/twilio?latency=2`);
  expect(await client.closed).toMatchObject({ code: 4400, messages: [] });
});

test('an absurd jump ends the call with an error, and keeps the labels so far', async () => {
  const { url } = await startService();
  const call = await dial(url);
  call.play([speech(0, 5)]);
  call.play([speech(5, 1)], 1_800_000_000);
  expect((await call.closed).code).toBe(4400);
  expect(await sessionOf(caller(url))).toMatchObject({ error: { code: 'invalid_timestamp' }, result: { duration: 5 } });
});

test('a call on hold outlasts the idle timeout, and a socket that never starts does not', async () => {
  const { url } = await startService({ idle_timeout: 1 });
  const [call, mute] = [await dial(url), await openSocket(`${url}/stream/twilio`)];
  for (let i = 0; i < 5; i++) await once(call.socket, 'ping');
  expect((await call.stop()).code).toBe(1000);
  expect((await mute.closed).code).toBe(4408);
});

test.each([
  [() => ({}), 4401, /<Parameter name="token"/],
  [(token) => ({ token: `${token}x` }), 4401, /expired or is not known/],
  [(token) => ({ token, group: 'board' }), 4403, /group/],
  [(token) => ({ token, latency: 'soon' }), 4400, /latency/],
  [(token) => ({ whospoke_token: token, whospoke_latncy: '2' }), 4400, /Unknown option "latncy"/],
  [(token) => ({ token, webhook_url: 'http://127.0.0.1:1/' }), 4400, /WHOSPOKE_WEBHOOK_ALLOWED_ADDRESSES/],
])('refusal %# closes the socket, and the log says why', async (parameters, code, cause) => {
  const { url, logs } = await startService({ api_keys });
  const owner = caller(url, 'first-secret');
  const { token } = (await owner('POST /tokens')).body;
  const call = await dial(url, parameters(token));
  call.play([speech(0, 1)]);
  const [, reason] = await once(call.socket, 'close');
  expect(await call.closed).toMatchObject({ code, messages: [] });
  expect(logs.find(({ msg }) => msg === 'call refused').reason).toMatch(cause);
  expect((await owner('GET /metrics')).body).toContain(`sessions_refused_total{code="${reason}"} 1`);
  expect(JSON.stringify(logs)).not.toContain(token);
});

test("Twilio's signature admits a call for the owner who lists it, and no other signature does", async () => {
  // What twilio-node's getExpectedTwilioSignature gives for the URL in the docs and a made-up auth token.
  const signature = 'c9VvtT4UrlWZkgQRqLWN9lysLwE=';
  const { url, logs } = await startService({ api_keys: `${api_keys},ada:${signature}` });
  const signed = (value, parameters = {}) => dial(url, parameters, ['inbound'], { 'X-Twilio-Signature': value });
  const call = await signed(signature);
  call.play([speech(0, 2)]);
  expect((await call.stop()).code).toBe(1000);
  expect((await sessionOf(caller(url, 'first-secret'))).status).toBe('finished');
  expect(await (await signed(signature.toLowerCase())).closed).toMatchObject({ code: 4401, messages: [] });
  expect(logs.find(({ msg }) => msg === 'call refused').reason).toMatch(/signature/);
  const { id } = await sessionOf(caller(url, 'first-secret'));
  for (const route of ['GET /sessions', `DELETE /sessions/${id}`, 'POST /tokens', 'GET /jobs', 'GET /metrics']) {
    expect((await caller(url, signature)(route)).status, route).toBe(403);
  }
  const stream = await openSocket(`${url}/stream`, { headers: { authorization: `Bearer ${signature}` } });
  expect((await stream.closed).code).toBe(4403);
  expect((await (await signed(signature, { token: 'wstok_old' })).closed).code).toBe(4401);
  expect((await (await signed('unlisted', { token: 'first-secret' })).stop()).code).toBe(1000);
  expect(JSON.stringify(logs)).not.toContain(signature);
});

test('a caller who has not started may not send much', async () => {
  const { url } = await startService({ api_keys });
  const client = await openSocket(`${url}/stream/twilio`);
  client.socket.on('error', () => {});
  client.socket.send(Buffer.alloc(1e6), { fin: false });
  expect((await client.closed).code).toBe(1006);
});
