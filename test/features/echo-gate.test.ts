import { expect, it } from 'vitest';
import { EchoGate } from '../../src/features/echo-gate.js';
import { withTemporaries } from '../../src/kernels/runtime.js';
import { added, between, bleedOf, callOf, echoOf, joined, RATE, scaled, silence } from '../support/calls.js';
import { segments } from '../support/segments.js';

const [near, far] = callOf(segments('john 0.5-8, ljspeech 9-16, john 13-22'), 23).sides;

function gated(channels, blockSeconds = 0.05) {
  const gate = new EchoGate(channels.length, RATE);
  const outputs = channels.map((own) => own.slice());
  for (let at = 0; at < 23; at += blockSeconds)
    withTemporaries(() => gate.push(outputs.map((own) => between(own, at, at + blockSeconds))));
  return outputs;
}

/** The share of its power that a stretch keeps. */
function kept(output, input, start, end) {
  const power = (samples) =>
    between(samples, start, end).reduce((sum, x, i, all) => sum + (x - (all[i - 1] ?? x)) ** 2, 0);
  return power(output) / power(input);
}

it.each([
  [0, -20],
  [0.02, -10],
  [0.125, -30],
  [0.3, -10],
])('silences echo %d s late at %d dB, and keeps both sides of an overlap', (delay, decibels) => {
  const heard = added(near, echoOf(far, delay, decibels));
  const [output, other] = gated([heard, far]);
  expect(kept(output, heard, 0.5, 8.3)).toBeLessThan(0.1);
  expect(kept(output, heard, 16.5, 22.3)).toBeLessThan(0.1);
  expect(kept(output, heard, 9, 13)).toBeGreaterThan(0.99);
  expect(kept(output, heard, 13, 16)).toBeGreaterThan(0.9);
  expect(kept(other, far, 0, 23)).toBeGreaterThan(0.98);
});

it('keeps a party who is 25 dB quieter than the other', () => {
  const quiet = scaled(near, -25);
  expect(kept(gated([quiet, far])[0], quiet, 13, 16)).toBeGreaterThan(0.98);
});

it('leaves the background of a channel with no echo as it is', () => {
  expect(kept(gated([near, far])[0], near, 0, 9)).toBe(1);
});

it.each([
  [-4, 0],
  [-10, 0],
  [-6, 6],
])('silences bleed at %d dB through a room, with one microphone %d dB louder', (decibels, gain) => {
  const heard = [added(near, bleedOf(far, decibels)), scaled(added(far, bleedOf(near, decibels)), gain)];
  const outputs = gated(heard);
  expect(kept(outputs[0], heard[0], 2, 8)).toBeLessThan(0.1);
  expect(kept(outputs[1], heard[1], 9.5, 13)).toBeLessThan(0.1);
  expect(kept(outputs[0], heard[0], 9.5, 13)).toBeGreaterThan(0.95);
  expect(kept(outputs[1], heard[1], 0.5, 8)).toBeGreaterThan(0.95);
});

it('leaves a sound with the first of two channels that carry it a few milliseconds apart', () => {
  const late = joined(silence(0.015), far).subarray(0, far.length);
  const [first, second] = gated([late, far]);
  expect(kept(first, late, 2, 23)).toBeGreaterThan(0.95);
  expect(kept(second, far, 2, 23)).toBeLessThan(0.1);
});

it('rests at a DC offset, in blocks of any length', () => {
  const heard = added(near, echoOf(far, 0.1, -15)).map((x) => x + 0.2);
  const echo = between(gated([heard, far], 0.0537)[0], 2, 8);
  expect(echo.reduce((sum, x) => sum + (x - 0.2) ** 2, 0) / echo.length).toBeLessThan(1e-6);
});
