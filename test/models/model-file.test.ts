import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { BUILT_IN_MODELS, builtInModel } from '../../src/models/built-in.js';
import { decodeModel, encodeModel } from '../../src/models/model-file.js';

const file = readFileSync('models/open-wideband.whospoke');

function edited(change, id = 'open-wideband') {
  const content = JSON.parse(gunzipSync(readFileSync(`models/${id}.whospoke`)).toString());
  change(content);
  return gzipSync(JSON.stringify(content));
}

const floats = (count, value = 0) => Buffer.from(new Float32Array(count).fill(value).buffer).toString('base64');
const layersOf = (shapes) =>
  shapes.map(([inputs, taps, stride, window, shift, channels, dilation = 1]) => ({
    ...{ inputs, taps, stride, window, shift, channels, dilation, rectified: true },
    weights: floats(taps * window * channels),
    biases: floats(channels),
  }));
const wide = layersOf([
  [64, 16, 4, 64, 1, 2048, 64],
  [2048, 1, 1, 8, 1, 96],
]);
const costly = layersOf([
  [64, 1, 1, 64, 1, 2048],
  [2048, 16, 1, 1794, 2, 16],
  [2048, 4, 4, 2048, 1, 8],
]);

test.each(BUILT_IN_MODELS)('%s has a card, and is written back as it was read', (id) => {
  const model = builtInModel(id);
  expect(model.card).toMatchObject({
    data: expect.stringContaining('speakers'),
    credits: expect.stringContaining('LibriSpeech'),
    command: expect.stringContaining('whospoke train'),
  });
  expect(isDeepStrictEqual(decodeModel(encodeModel(model, model.card), id), model)).toBe(true);
});

test('a file keeps the settings that suit its weights, and no others', () => {
  const model = builtInModel('tuned');
  const settings = { ...model.settings, sameSpeaker: 0.5, bridgedSeconds: 9 };
  const read = decodeModel(encodeModel({ ...model, settings }, model.card), 'mine');
  expect(read.settings).toEqual({ ...model.settings, sameSpeaker: 0.5 });
});

test.each([
  ['cut short', file.subarray(0, -100), /is damaged/],
  ['with a changed byte', file.map((byte, i) => (i === 50_000 ? byte ^ 1 : byte)), /is damaged/],
  ['of another program', gzipSync('{"weights":[]}'), /not a file made by "whospoke train"/],
  ['of a later release', edited((content) => (content.format_version = 99)), /format 99, which needs a newer whospoke/],
  [
    'of the wrong shape',
    edited(({ weights }) => (weights.male.means = 'AAAAAA==')),
    /weights.male must have 39 dimensions/,
  ],
  ['holding NaN', edited(({ weights }) => (weights.male.means = '/////w==')), /weights.male.means must be finite/],
  [
    'whose layers do not fit',
    edited(({ weights }) => weights.voice.splice(2, 1), 'tuned-earlier'),
    /weights.embedding has layers that do not fit/,
  ],
  [
    'that overflows',
    edited(({ weights }) => (weights.activity.at(-1).biases = floats(8, 1e30)), 'tuned-earlier'),
    /has weights that overflow/,
  ],
  ['with too many outputs', edited(({ weights }) => (weights.voice = wide), 'tuned-earlier'), /may have 256 outputs/],
  [
    'that takes too much work',
    edited(({ weights }) => (weights.activity = costly), 'tuned-earlier'),
    /takes over 4000000 multiplications/,
  ],
])('a file %s is refused with the reason', (_, bytes, message) => {
  expect(() => decodeModel(bytes, 'mine')).toThrow(message);
});
