import { describe, expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { caller } from '../../support/jobs.js';
import { sessionOf, speech } from '../../support/phone.js';
import { openSocket, samplePcm, startService } from '../../support/service.js';

const KEY = 'first-secret';
const api_keys = `ada:${KEY}`;
const pcm = samplePcm(8);
const [near, far] = [speech(0, 8), speech(20, 8)];
const MULAW = 'encoding=mulaw&sample_rate=8000';

const framesOf = (audio, size) =>
  Array.from({ length: audio.length / size }, (_, i) => audio.subarray(i * size, (i + 1) * size));
const basic = (password) => ({ authorization: `Basic ${Buffer.from(`pbx:${password}`).toString('base64')}` });
const vonageGreeting = (headers) => ({
  event: 'websocket:connected',
  'content-type': 'audio/l16;rate=16000',
  ...headers,
});

/** What Telnyx sends for these tracks. Now and then a packet overtakes another. */
function telnyxMessages(encoding, tracks, custom_parameters = {}) {
  const [sample_rate, size] = encoding === 'L16' ? [16000, 640] : [8000, 160];
  const media = framesOf(Object.values(tracks)[0], size).flatMap((_, index) =>
    Object.entries(tracks).map(([track, audio]) => {
      const chunk = index % 50 < 2 ? index ^ 1 : index;
      const payload = audio.subarray(chunk * size, (chunk + 1) * size).toString('base64');
      return { event: 'media', media: { track, chunk: String(chunk + 1), timestamp: String(20 * chunk), payload } };
    }),
  );
  const start = { call_control_id: 'CA1', custom_parameters, media_format: { encoding, sample_rate, channels: 1 } };
  return [
    { event: 'connected', version: '1.0.0' },
    { event: 'start', sequence_number: '1', start },
    ...media,
    { event: 'stop' },
  ];
}

const telnyx = (secret, messages) => ({
  path: 'telnyx',
  headers: { 'x-telnyx-streaming-auth-token': secret },
  messages,
});

/** Each call as its sender makes it with a key or a token, and the same audio as a client of /stream would send it. */
const CALLS = [
  {
    name: 'Telnyx with one track',
    dial: (secret) => telnyx(secret, telnyxMessages('PCMU', { inbound: near })),
    audio: near,
    query: MULAW,
  },
  {
    name: 'Telnyx with both tracks',
    dial: (token) => ({
      path: 'telnyx?latency=2',
      messages: telnyxMessages('PCMU', { outbound: far, inbound: near }, { token }),
    }),
    audio: Buffer.alloc(2 * near.length).map((_, i) => [near, far][i % 2][i >> 1]),
    query: `${MULAW}&latency=2&channels=2&channel_names=inbound,outbound`,
  },
  { name: 'Telnyx in little-endian L16', dial: (secret) => telnyx(secret, telnyxMessages('L16', { inbound: pcm })) },
  {
    name: 'Telnyx in big-endian L16',
    dial: (secret) => telnyx(secret, telnyxMessages('L16', { inbound: Buffer.from(pcm).swap16() })),
  },
  {
    name: 'Vonage',
    dial: (token) => ({
      path: 'vonage',
      messages: [
        vonageGreeting({ token, external_id: 'CA1', campaign: 'spring' }),
        ...framesOf(pcm, 640),
        { event: 'websocket:dtmf', digit: '5' },
      ],
    }),
  },
  {
    name: 'Asterisk in plain text',
    dial: (secret) => ({
      path: 'asterisk?mode=telephone',
      headers: basic(secret),
      messages: [
        'MEDIA_START connection_id:a channel:WebSocket/a/0x7f channel_id:CA1 format:ulaw optimal_frame_size:160 ptime:20',
        ...framesOf(near, 160),
        'DTMF_END digit:5',
      ],
    }),
    audio: near,
    query: `${MULAW}&mode=telephone`,
  },
  {
    name: 'Asterisk in JSON',
    dial: (secret) => ({
      path: 'asterisk',
      headers: basic(secret),
      messages: [
        { event: 'MEDIA_START', channel_id: 'CA1', format: 'slin16', channel_variables: { whospoke_latency: '2' } },
        ...framesOf(pcm, 640),
      ],
    }),
    query: 'latency=2',
  },
  {
    name: 'FreeSWITCH with metadata',
    dial: (secret) => ({
      path: 'freeswitch?sample_rate=16000',
      headers: { authorization: `Bearer ${secret}` },
      messages: [{ external_id: 'CA1' }, ...framesOf(pcm, 640), 'goodbye'],
    }),
  },
  {
    name: 'FreeSWITCH in stereo, without metadata',
    dial: (token) => ({ path: `freeswitch?channels=2&external_id=CA1&token=${token}`, messages: framesOf(pcm, 640) }),
    query: 'sample_rate=8000&channels=2&channel_names=inbound,outbound',
  },
];

async function place(url, { path, headers, messages }) {
  const client = await openSocket(`${url}/stream/${path}`, { headers });
  onTestFinished(() => client.socket.terminate());
  for (const message of messages) client.send(message);
  return client;
}

describe.each(CALLS)('$name', ({ dial, audio = pcm, query = '' }) => {
  test('gives what /stream gives as soon as it hangs up, and is refused with a wrong secret', async () => {
    const { url, run, logs } = await startService({ api_keys, resume_window: 3600, log_level: 'debug' });
    const owner = caller(url, KEY);
    const { token } = (await owner('POST /tokens')).body;
    const call = await place(url, dial(token));
    call.socket.close(1000);
    const session = await sessionOf(owner);
    const { speakers, segments, duration, warnings } = (await run(audio, { query: `${query}&token=${token}` })).last;
    expect(segments).not.toEqual([]);
    expect(session).toMatchObject({ outcome: 'completed', result: { speakers, segments, duration } });
    expect([session.result.warnings, call.messages]).toEqual([warnings, []]);

    expect(await (await place(url, dial(`${token}x`))).closed).toMatchObject({ code: 4401, messages: [] });
    expect(JSON.stringify([logs, session])).not.toContain(token);
  });
});

test.each([
  [{ path: 'telnyx', messages: telnyxMessages('PCMU', { inbound: near }).slice(0, 2) }, 4401, /stream_auth_token/],
  [{ path: 'vonage', messages: [vonageGreeting()] }, 4401, /NCCO/],
  [{ path: 'asterisk', messages: ['MEDIA_START format:slin'] }, 4401, /password/],
  [{ path: 'freeswitch', messages: [pcm.subarray(0, 320)] }, 4401, /STREAM_EXTRA_HEADERS/],
  [{ path: `freeswitch?token=${KEY}`, messages: [] }, 4401, /never a key/],
  [{ path: 'asterisk?latncy=2', headers: basic(KEY), messages: ['MEDIA_START format:slin'] }, 4400, /latncy/],
  [{ path: 'asterisk', headers: basic(KEY), messages: [pcm.subarray(0, 320)] }, 4400, /must come first/],
  [
    { path: 'vonage', messages: [vonageGreeting({ token: KEY, 'content-type': 'audio/l16;rate=1' })] },
    4400,
    /sample_rate/,
  ],
])('refusal %# closes the socket, and the log says why', async (call, code, cause) => {
  const { url, logs } = await startService({ api_keys });
  expect(await (await place(url, call)).closed).toMatchObject({ code, messages: [] });
  expect(logs.find(({ msg }) => msg === 'call refused').reason).toMatch(cause);
  expect(JSON.stringify(logs)).not.toContain(KEY);
});

test('a Telnyx track that comes too late to be noticed is named in a warning', async () => {
  const { url } = await startService();
  const messages = telnyxMessages('PCMU', { inbound: near });
  messages.splice(-1, 0, { event: 'media', media: { track: 'outbound', timestamp: '7000', payload: '/w==' } });
  await place(url, { path: 'telnyx', messages });
  expect((await sessionOf(caller(url))).result.warnings).toEqual([
    { code: 'ignored_messages', message: expect.stringMatching(/outbound/) },
  ]);
});

test('Asterisk is granted the subprotocol that it asks for', async () => {
  const socket = new WebSocket(`${(await startService()).url}/stream/asterisk`, 'media');
  onTestFinished(() => socket.terminate());
  await new Promise((resolve) => socket.on('open', resolve));
  expect(socket.protocol).toBe('media');
});
