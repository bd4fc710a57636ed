import { expect, test } from 'vitest';
import { asterisk } from '../../../src/server/telephony/asterisk.js';
import { setupOf } from '../../../src/server/telephony/call-setup.js';
import { freeswitch } from '../../../src/server/telephony/freeswitch.js';
import { telnyx } from '../../../src/server/telephony/telnyx.js';
import { twilio } from '../../../src/server/telephony/twilio.js';
import { vonage } from '../../../src/server/telephony/vonage.js';

const BOTH = ['inbound', 'outbound'];
const read = (system, message) =>
  system.openReader()(Buffer.from(typeof message === 'string' ? message : JSON.stringify(message)), false);
const media = (change) => ({ event: 'media', media: { track: 'inbound', timestamp: '5', payload: '/w==', ...change } });

function call(customParameters, tracks = BOTH) {
  const [start] = read(twilio, { event: 'start', start: { callSid: 'CA1', tracks, customParameters } });
  const { token, queryFor } = setupOf(start, {});
  return { token, query: queryFor(tracks) };
}

test.each([
  ...['connected', 'dtmf', 'mark', 'constructor'].map((event) => [{ event }, twilio]),
  [{ event: 'error', payload: { code: 100002 } }, telnyx],
  [{ event: 'websocket:dtmf', digit: '5' }, vonage],
  ['DTMF_END digit:5', asterisk],
  [{ event: 'MEDIA_XOFF' }, asterisk],
])('%j is passed over', (message, system) => {
  expect(read(system, message)).toEqual([]);
});

test.each([
  ['{"token":"hush', twilio, /^Twilio sends JSON(?!.*hush)/],
  ['null', twilio, /connect to \/stream/],
  [media({ timestamp: '' }), twilio, /media.timestamp must be a number/],
  [media({ timestamp: '-20' }), twilio, /media.timestamp must be a number/],
  [media({ payload: 'not base64!' }), telnyx, /media.payload must be base64/],
  [{ event: 'start', start: { tracks: [] } }, twilio, /start.tracks must list/],
  [
    { event: 'start', start: { tracks: ['inbound'], mediaFormat: { sampleRate: 16000 } } },
    twilio,
    /sampleRate must be 8000/,
  ],
  [{ event: 'start', start: { media_format: { encoding: 'G722', sample_rate: 8000 } } }, telnyx, /PCMU, PCMA or L16/],
  [{ event: 'websocket:connected', 'content-type': 'audio/opus' }, vonage, /audio\/l16;rate=16000/],
  ['MEDIA_START connection_id:a format:g729', asterisk, /c\(slin16\)/],
  ['MEDIA_START format:constructor', asterisk, /c\(slin16\)/],
])('%j is refused', (message, system, cause) => {
  expect(() => read(system, message)).toThrow(cause);
});

test("two tracks are two named channels, inbound first, and others' parameters are left alone", () => {
  expect(
    call({ token: 'abc', latency: '2', FirstName: 'Ada', encoding: 'theirs', channels: 'web', group: '' }),
  ).toEqual({
    token: 'abc',
    query: { external_id: 'CA1', channel_names: BOTH, latency: '2', encoding: 'mulaw', sample_rate: 8000, channels: 2 },
  });
});

test('parameters take the place of the defaults', () => {
  const ours = { external_id: 'ticket', channel_names: 'customer,agent' };
  expect(call(ours).query).toMatchObject(ours);
  expect(call({ split_channels: 'False' }).query).not.toHaveProperty('channel_names');
  expect(call({}, ['inbound']).query).not.toHaveProperty('channel_names');
});

test('a prefix tells our parameters from others of the same name', () => {
  const { token, query } = call({ whospoke_token: 'ours', token: 'theirs', mode: 'sales', whospoke_latency: '2' });
  expect([token, query.mode, query.latency]).toEqual(['ours', undefined, '2']);
});

test.each([
  [{}, 'unlisted'],
  [{ stream_track: 'outbound_track' }, ['outbound']],
  [{ channel_names: 'customer,agent' }, BOTH],
])("Telnyx's tracks under %j are %j", (query, expected) => {
  const [start] = read(telnyx, { event: 'start', start: { media_format: { encoding: 'PCMA', sample_rate: 8000 } } });
  const { tracks, queryFor } = setupOf(start, query);
  expect(tracks).toEqual(expected);
  expect(queryFor(BOTH)).not.toHaveProperty('stream_track');
  expect(() => setupOf(start, { stream_track: 'both' })).toThrow(/both_tracks/);
});

test.each([
  ['5e1a52b4-7c0e-11ef-9d3c-0242ac120002', { external_id: '5e1a52b4-7c0e-11ef-9d3c-0242ac120002' }],
  ['any words at all', {}],
  ['{"sample_rate":16000,"caller":"Ada"}', { sample_rate: 16000 }],
])("FreeSWITCH's metadata %s", (metadata, expected) => {
  expect(setupOf(read(freeswitch, metadata)[0], {}).queryFor()).toEqual({
    encoding: 'pcm_s16le',
    sample_rate: 8000,
    channels: 1,
    ...expected,
  });
});
