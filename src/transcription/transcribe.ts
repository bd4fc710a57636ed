import { pMapIterable } from 'p-map';
import type { AudioSource } from '../audio/participant-files.js';
import type { ReadSettings } from '../audio/reading.js';
import type { Recogniser } from '../protocol/recogniser.js';
import { following, type TimedWord } from '../timeline/join/words.js';
import type { Answer } from './answer.js';
import { placeWords } from './piece.js';
import { readPieces } from './read-pieces.js';
import { type Hints, RecogniserClient } from './recogniser-client.js';

/** With a second piece under way, the recogniser never waits for us to read or to upload. */
const PIECES_AT_ONCE = 2;

interface Transcription extends ReadSettings {
  recogniser: Recogniser;
  hints: Hints;
  split: boolean;
  signal: AbortSignal;
  onProgress(share: number): void;
}

/** All the words of a recording, in order within each channel. The caller aborts `signal` once this has ended. */
export async function transcribe(
  source: AudioSource,
  { recogniser, hints, split, onProgress, ...reading }: Transcription,
): Promise<Answer> {
  const client = new RecogniserClient(recogniser, hints, reading.signal);
  const pieces = readPieces(source, { split, maxSeconds: recogniser.pieceSeconds }, reading);
  const answers = pMapIterable(
    pieces,
    async ({ piece: { wav, ...place }, share }) => ({ ...(await client.transcribe(wav)), place, share }),
    { concurrency: PIECES_AT_ONCE },
  );
  const whole: Answer = { words: [], isEstimated: false };
  const lastWords = new Map<number | undefined, TimedWord>();
  try {
    for await (const { words, isEstimated, language, place, share } of answers) {
      for (const [index, word] of placeWords(words, place).entries()) {
        if (index === 0) word.word = following(lastWords.get(word.channel)?.word ?? '', word.word);
        lastWords.set(word.channel, word);
        whole.words.push(word);
      }
      whole.isEstimated ||= isEstimated;
      if (words.length > 0) whole.language ??= language;
      onProgress(share);
    }
    return whole;
  } finally {
    await client.close();
    await pieces.return(undefined);
  }
}
