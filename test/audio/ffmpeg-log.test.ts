import { expect, it } from 'vitest';
import { FfmpegLog } from '../../src/audio/ffmpeg-log.js';

// Lines as each version writes them, since only one is installed.
it.each([
  ['5.1', '[flv @ 0x560b21119880] [warning] Packet corrupt (stream = 0, dts = 1792).', /a is cut short/],
  ['9.0', '[in#0/flv @ 0x56044f68f800] [warning] Packet corrupt (stream = 0, dts = 1792).', /a is cut short/],
  [
    '9.0',
    '[in#0/ogg @ 0x5568c5f174c0] [error] Error during demuxing: Not yet implemented in FFmpeg, patches welcome',
    /a changes after 2\.00 s/,
  ],
])('refuses what ffmpeg %s read only in part, though it exits with 0: %s', (_, line, message) => {
  const log = new FfmpegLog('a', 'file:/a');
  log.read(line);
  expect(() => log.checkExit(0, 2)).toThrow(message);
});
