// Run by check-package, in a folder where whospoke has just been installed.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { diarizeFile, exportResult } from 'whospoke';
import * as client from 'whospoke/client';

const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' });
const whospoke = (...args) => run('node_modules/.bin/whospoke', ...args);
const sample = 'node_modules/whospoke/samples/conversation';

// Only an install script or a dependency on a URL could compile something or download from elsewhere.
const outsiders =
  ':type(git), :type(remote), :attr(scripts, [preinstall]), :attr(scripts, [install]), :attr(scripts, [postinstall])';
// BullMQ's accelerator picks a prebuilt binary. It is optional, so the install goes on where there is none.
const harmless = '#msgpackr-extract.optional';
const found = JSON.parse(run('npm', 'query', `:is(${outsiders}):not(${harmless})`)).filter(
  ({ name, scripts }) =>
    name !== 'whospoke' || Object.keys(scripts).some((script) => /^(pre|post)?install$/.test(script)),
);
assert.deepEqual(
  found.map(({ name }) => name),
  [],
  'these packages run an install script or come from outside the registry',
);

const rttm = whospoke('diarize', `${sample}.wav`, '--format', 'rttm');
writeFileSync('found.rttm', rttm);
const { pooled } = JSON.parse(
  whospoke('score', `${sample}.rttm`, 'found.rttm', '--collar', '0.25', '--format', 'json'),
);
// Calling all the speech one person's would score over 50 %.
assert.ok(pooled.der < 0.4, `DER on the sample is ${pooled.der}`);
assert.equal(exportResult(await diarizeFile(`${sample}.wav`), 'rttm', 'conversation'), rttm);
assert.equal(typeof client.connect, 'function');

console.log(`The command and the library both find ${pooled.hypothesis_speakers} speakers in the sample.`);
