import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { websocketMask, websocketUnmask } from '../../src/server/http/websocket-masks.js';

test('masks any stretch as RFC 6455 says, and touches nothing around it', () => {
  const key = fc.uint8Array({ minLength: 4, maxLength: 4 });
  const property = fc.property(fc.uint8Array({ size: 'medium' }), key, fc.nat(9), (payload, mask, offset) => {
    const padded = (bytes) => Uint8Array.of(...Array(offset).fill(7), ...bytes, 7, 7);
    const output = padded(new Uint8Array(payload.length));
    websocketMask(Uint8Array.of(...payload, 1), mask, output, offset, payload.length);
    expect(output).toEqual(padded(payload.map((byte, at) => byte ^ mask[at % 4])));
    websocketUnmask(output.subarray(offset, offset + payload.length), mask);
    expect(output).toEqual(padded(payload));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('the server has the functions in place by the time that it loads ws', () => {
  const script = `
    import http from 'node:http';
    let unmask;
    delete http.websocketMask;
    Object.defineProperty(http, 'websocketUnmask', {
      set: (given) => (unmask = given),
      get: () => unmask && (() => console.log('used')),
    });
    await import('./dist/server/app.js');
    const { Receiver } = await import('ws');
    new Receiver({ isServer: true }).write(Buffer.from([0x82, 0x80 + 100, 1, 2, 3, 4, ...Array(100).fill(0)]));`;
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' })).toBe('used\n');
});
