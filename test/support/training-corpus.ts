import { samplePcm, sampleTurns } from './sample.js';
import { scratchFolder } from './scratch.js';
import { noise } from './signals.js';
import { chunk, formatChunk, riff, wavFile } from './wav.js';

/** A folder with `list.csv`, which labels each voice of the sample, and some noise. */
export function trainingCorpus(): string {
  const byteAt = (seconds: number) => 2 * Math.round(seconds * 16000);
  const speechOf = (name: string) => {
    const turns = sampleTurns
      .filter(({ speaker }) => speaker === name)
      .map(({ start, end }) => samplePcm.subarray(byteAt(start - 0.1), byteAt(end + 0.1)));
    return riff([formatChunk(), chunk('data', Buffer.concat(turns))]);
  };
  return scratchFolder({
    'john.wav': speechOf('john'),
    'cori.wav': speechOf('cori'),
    'ljspeech.wav': speechOf('ljspeech'),
    'noise.wav': wavFile(noise(48000, 1, 0.1)),
    'list.csv':
      'path,label,speaker\njohn.wav,male,john\ncori.wav,female,cori\nljspeech.wav,female,ljspeech\nnoise.wav,garbage,\n',
    'unknown.csv': 'path,label,speaker\njohn.wav,Speech,john\ncori.wav,speech,another\n',
    'room.wav': wavFile(noise(4000, 2, 0.5).map((value, at) => value * 0.999 ** at)),
    'rooms.csv': 'path,label\nroom.wav,room\n',
    'men.csv': 'path,label\njohn.wav,male\n',
  });
}
