import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveOptions } from '../../src/protocol/options.js';
import { forParticipants, participantNames } from '../../src/protocol/participants.js';

test.each([
  [
    ['takes/ada.wav', 'C:\\takes\\Dr. Bo, Jr.MP3', 'Zoe\u0308.m4a', 'audio1.wav'],
    ['ada', 'Dr. Bo Jr', 'Zoë', 'audio1'],
  ],
  [
    ['audioAdaKing11234567890.m4a', 'riverside_bo_li_raw-audio_our show_0165.wav'],
    ['AdaKing', 'bo li'],
  ],
  [
    ['a/mic.wav', 'b/mic.wav', undefined, '.wav'],
    ['mic', 'mic 2', 'participant 3', 'participant 4'],
  ],
])('the files %j are named after their people', (files, names) => {
  expect(participantNames(files)).toEqual(names);
});

test('any files get different names that channel_names takes unchanged', () => {
  const name = fc.oneof(fc.string({ unit: 'binary', maxLength: 90, size: 'max' }), fc.constant(`a${'😀'.repeat(40)}`));
  const property = fc.property(fc.array(name, { minLength: 1, maxLength: 16 }), (files) => {
    const channel_names = participantNames(files);
    expect(resolveOptions({ channel_names }).channel_names).toEqual([...new Set(channel_names)]);
    expect(channel_names.every((name) => name.isWellFormed())).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [{}, 1],
  [{ max_speakers: 3 }, 3],
  [{ speakers: 2 }, undefined],
  [{ min_speakers: 2 }, undefined],
  [{ preset: 'paper' }, undefined],
])('under %j, max_speakers for each file is %s', (given, most) => {
  const options = forParticipants(resolveOptions(given, { batch: true }), given, ['a', 'b']);
  expect(resolveOptions(options, { batch: true }).max_speakers).toBe(most);
});
