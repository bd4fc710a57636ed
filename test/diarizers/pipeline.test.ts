import { expect, it } from 'vitest';
import { catchUp } from '../../src/diarizers/diarizer.js';
import { createMethod } from '../../src/diarizers/methods.js';
import { Pipeline } from '../../src/diarizers/pipeline.js';
import { resolveOptions } from '../../src/protocol/options.js';
import { asynchronous } from '../support/asynchronous.js';
import { between, RATE, sample } from '../support/calls.js';
import { diarize } from '../support/diarize.js';

it('gives the same events when a stage is asynchronous, and refuses a step that does not wait for it', async () => {
  const [audio, options] = [between(sample, 0, 15.1), resolveOptions({})];
  const open = () => asynchronous(createMethod(options, { batch: false, known: [], ownChannel: false }));
  const diarizer = new Pipeline(open, { sample_rate: RATE, channels: 1 }, options);
  const events = [...diarizer.push(audio), ...diarizer.flush(), ...diarizer.end()];
  expect(() => diarizer.step()).toThrow(/await diarizer.waiting/);
  events.push(...(await catchUp(diarizer)));
  expect(events).toEqual(diarize([audio, 'flush'], {}).events);
});
