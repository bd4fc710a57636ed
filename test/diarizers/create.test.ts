import { expect, it } from 'vitest';
import { createDiarizer } from '../../src/diarizers/create.js';
import { resolveOptions } from '../../src/protocol/options.js';

const telephone = { mode: 'telephone', preset: 'paper' };

it('takes channel names as a list or as text, and splits the channels for them', () => {
  const options = resolveOptions({ ...telephone, channel_names: 'customer, agent' });
  expect(options).toMatchObject({ channel_names: ['customer', 'agent'], split_channels: true });
  expect(resolveOptions(options)).toEqual(options);
});

it.each([
  [{ channel_names: 'a,b,c' }, /one name for each channel. It has 3, and the audio has 2/],
  [{ channel_names: 'a,' }, /channel_names must be 1 to 16 names/],
  [{ channel_names: 'a,b', split_channels: 'false' }, /channel_names does not go with split_channels=false/],
  [{ its_seconds: 'most' }, /its_seconds must be a number from 5 to 7200, or all, not "most"/],
  [{ its_seconds: 1 }, /its_seconds must be a number from 5 to 7200, or all, not 1/],
  [{ model: 'open-narrowband' }, /model does not apply to mode=telephone, preset=paper/],
  [{ mode: 'open', deltas: true }, /deltas does not apply to mode=open/],
])('refuses %j', (options, message) => {
  expect(() => createDiarizer({ ...telephone, ...options }, { channels: 2 })).toThrow(message);
});

it('refuses a format whose fields it does not know', () => {
  expect(() => createDiarizer({}, { sampleRate: 48000 })).toThrow('Unknown option "sampleRate".');
});

it.each([new ArrayBuffer(8), new Int16Array(4), Buffer.alloc(8), [0, 1]])('refuses %o as samples', (samples) => {
  expect(() => createDiarizer().push(samples)).toThrow(/must be a Float32Array/);
});
