import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Network } from '../../src/acoustic/network.js';
import { createDiarizer } from '../../src/diarizers/create.js';
import { builtInModel, builtInModelFile } from '../../src/models/built-in.js';
import { decodeModel } from '../../src/models/model-file.js';
import {
  builtInModelFor,
  combine,
  embeddingIdOf,
  FIRST_EMBEDDING,
  voiceprintsBy,
} from '../../src/models/voiceprints.js';
import { between, joined, sample } from '../support/calls.js';

import { sampleTurns } from '../support/sample.js';

const john = joined(
  ...sampleTurns.filter(({ speaker }) => speaker === 'john').map(({ start, end }) => between(sample, start, end)),
);
const tuned = builtInModel('tuned');
const layers = tuned.embedding.layers.map((layer) => ({ ...layer, biases: layer.biases.map((bias) => bias + 1e-3) }));
const retrained = { ...tuned, id: 'mine', embedding: new Network(layers) };

function enrolled(model?) {
  const diarizer = createDiarizer({}, {}, { model });
  diarizer.push(between(john, 0, 9));
  return diarizer.enrol('s001', 'John').voiceprint;
}

test('a voiceprint names the weights that made it, and works with those alone', () => {
  const known = [{ name: 'John', voiceprint: enrolled() }];
  expect(known[0].voiceprint.model).toBe(embeddingIdOf(tuned));
  const repacked = decodeModel(gzipSync(gunzipSync(builtInModelFile('tuned')), { level: 1 }), 'copy');
  expect(createDiarizer({}, {}, { known, model: repacked }).result().produced_by.model).toBe('copy');
  const refusal = { code: 'group_model', message: expect.stringMatching(/no voiceprint of John\. Enrol them again/) };
  expect(() => createDiarizer({}, {}, { known, model: retrained })).toThrow(expect.objectContaining(refusal));
  const ofMine = [{ name: 'John', voiceprint: enrolled(retrained) }];
  expect(() => createDiarizer({}, {}, { known: ofMine })).toThrow(expect.objectContaining(refusal));
});

test('a voiceprint that names no weights is of the built-in ones that made it, or of the model that comes with it', () => {
  const bare = ({ direction, seconds }) => [{ name: 'John', voiceprint: { direction, seconds } }];
  expect(builtInModelFor(bare(enrolled())).id).toBe('tuned');
  const known = bare(enrolled(builtInModel('tuned-earlier')));
  const first = builtInModelFor(known);
  expect(embeddingIdOf(first)).toBe(FIRST_EMBEDDING);
  for (const model of [undefined, tuned])
    expect(createDiarizer({}, {}, { known, model }).result().produced_by.model).toBe(first.id);
  expect(createDiarizer({}, {}, { known, model: retrained }).result().produced_by.model).toBe('mine');
});

test('each person gets whichever of their voiceprints fits, and a refusal names the first few who have none', () => {
  const own = { model: 'ours' };
  const large = { model: 'large', own };
  const known = [...'abcdefg'].map((name) => ({ name, voiceprint: large }));
  expect(voiceprintsBy({ ours: 'ours' }, known)[0].voiceprint).toBe(own);
  const both = { ours: 'ours', large: 'large' };
  expect(voiceprintsBy(both, [...known, { name: 'a', voiceprint: own }])).toEqual(known);
  const newcomer = { name: 'h', voiceprint: own };
  expect(voiceprintsBy(both, [...known, newcomer])).toEqual([...known, newcomer]);
  expect(voiceprintsBy({ ours: 'ours', large: 'other' }, known)[0].voiceprint).toBe(own);
  expect(() => voiceprintsBy({ ours: 'other' }, known)).toThrow('no voiceprint of a, b, c, d, e and 2 more.');
});

test('combined voiceprints weigh as their speech does, and keep the last large model', () => {
  const print = (x, y, seconds, rest = {}) => ({ direction: Float32Array.of(x, y), seconds, ...rest });
  const [a, b] = [print(1, 0, 3), print(0, 1, 4)];
  expect(combine([a, b])).toEqual(print(0.6, 0.8, 7));
  const [old, latest] = [print(0, 1, 3, { model: 'old', own: a }), print(1, 0, 4, { model: 'new', own: b })];
  expect(combine([old, latest])).toEqual(print(1, 0, 4, { model: 'new', own: print(0.6, 0.8, 7) }));
  expect(combine([old, b])).toEqual(print(0, 1, 3, { model: 'old', own: print(0.6, 0.8, 7) }));
});

test.each([10, 192])('a voiceprint of %i numbers that names no weights is refused', (width) => {
  const known = [{ name: 'John', voiceprint: { direction: new Float32Array(width), seconds: 9 } }];
  expect(() => createDiarizer({}, {}, { known })).toThrow(`The voiceprint of John has ${width} numbers`);
});
