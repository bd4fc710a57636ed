import { chmodSync, readFileSync, watch } from 'node:fs';
import { constants, getPriority } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { readAudioFile } from '../../src/audio/audio-file.js';
import { needs } from '../support/needs.js';
import { made, read, saved } from '../support/recordings.js';
import { samplePath } from '../support/sample.js';
import { scratchFolder } from '../support/scratch.js';

/** Puts `command` in ffmpeg's place. Gives its process id once it runs. */
function standIn(command): Promise<number> {
  const folder = scratchFolder();
  const script = saved('ffmpeg', `#!/bin/sh\necho $$ >'${folder}/pid'\nPATH='${process.env.PATH}'\nexec ${command}\n`);
  chmodSync(script, 0o755);
  vi.stubEnv('PATH', join(script, '..') + delimiter + process.env.PATH);
  return new Promise((resolve) => {
    const watcher = watch(folder, () => {
      const pid = Number(readFileSync(join(folder, 'pid')));
      if (pid) resolve(pid);
    });
    onTestFinished(() => watcher.close());
  });
}

const HANG = 'sleep 600';
const expectGone = (pid) => expect(() => process.kill(pid, 0)).toThrow(/ESRCH/);

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(process.platform === 'win32')('the ffmpeg process', () => {
  it('is killed by an abort, and runs in the background when asked', async () => {
    const started = standIn(HANG);
    const controller = new AbortController();
    const reading = read(saved('a', 'fLaC'), { signal: controller.signal, background: true });
    const pid = await started;
    expect(getPriority(pid)).toBe(constants.priority.PRIORITY_LOW);
    controller.abort(new Error('Canceled'));
    await expect(reading).rejects.toThrow('Canceled');
    expectGone(pid);
  });

  it('is killed when it gives nothing for a minute', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const started = standIn(HANG);
    const reading = read(saved('a', 'fLaC'), { name: 'the upload' });
    const pid = await started;
    vi.advanceTimersByTime(60_000);
    await expect(reading).rejects.toMatchObject({
      code: 'decoder_stalled',
      message: 'ffmpeg gave no audio of the upload for 60 s.',
    });
    expectGone(pid);
  });

  it.runIf(needs('ffmpeg')).each(['SIGKILL', 'SIGTERM', 'SIGINT'])('does not blame the file for %s', async (cause) => {
    const path = made('a.flac', '-t 120', '-f lavfi -i sine');
    const started = standIn('ffmpeg "$@"');
    const chunks = readAudioFile(path);
    await chunks.next();
    process.kill(await started, cause);
    const rest = async () => {
      for await (const _ of chunks);
    };
    await expect(rest()).rejects.toMatchObject({ code: 'decoder_failed' });
  });

  it.runIf(needs('ffmpeg') && process.platform === 'linux')(
    'does not blame the file for a lack of memory',
    async () => {
      const path = made('a.flac');
      void standIn(`sh -c 'ulimit -v 20000; exec ffmpeg "$@"' sh "$@"`);
      await expect(read(path)).rejects.toMatchObject({ code: 'decoder_failed' });
    },
  );

  it('does not blame the file when it cannot be started', async () => {
    vi.stubEnv('PATH', scratchFolder({ ffmpeg: 'not a program' }));
    await expect(read(saved('a', 'fLaC'))).rejects.toMatchObject({ code: 'decoder_failed' });
  });

  it.runIf(needs('ffmpeg'))('ends with a reader that stops early', async () => {
    const path = made('a.flac', '-t 60', '-f lavfi -i sine');
    const started = standIn('ffmpeg "$@"');
    for await (const _ of readAudioFile(path)) break;
    expectGone(await started);
  });
});

it('stops reading a plain WAV at an abort', async () => {
  const controller = new AbortController();
  const chunks = readAudioFile(samplePath, { signal: controller.signal });
  await chunks.next();
  controller.abort(new Error('Canceled'));
  await expect(chunks.next()).rejects.toThrow('Canceled');
});
