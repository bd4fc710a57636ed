import fc from 'fast-check';

/** Timed words written as "Hello, 0-0.5 Bo. 0.5-1". */
export function words(text: string, channel?: number) {
  return [...text.matchAll(/(\S+) ([\d.]+)-([\d.]+)/g)].map(([, word, start, end]) => ({
    word,
    start: Number(start),
    end: Number(end),
    channel,
  }));
}

/** Words on two channels, each starting after the one before it. */
export function anyWords() {
  const word = fc.tuple(
    fc.constantFrom('so', 'well,', 'yes.', '好'),
    fc.integer({ min: 1, max: 20 }),
    fc.nat(20),
    fc.nat(1),
  );
  return fc.array(word, { maxLength: 40, size: 'max' }).map((list) => {
    let start = 0;
    return list.map(([word, step, length, channel]) => {
      start += step / 10;
      return { word, start, end: start + length / 10, channel };
    });
  });
}
