import { isFields } from './layouts.js';

const ITEMS_PER_PIECE = 64;

/** What `JSON.stringify` gives for parsed JSON, in pieces, so that a long transcript need not be held as one text. */
export function* jsonPieces(value: unknown): Generator<string> {
  if (Array.isArray(value)) {
    yield '[';
    const step = value.length > ITEMS_PER_PIECE ? ITEMS_PER_PIECE : 1;
    for (let index = 0; index < value.length; index += step) {
      if (index > 0) yield ',';
      if (step === 1) yield* jsonPieces(value[index]);
      else yield JSON.stringify(value.slice(index, index + step)).slice(1, -1);
    }
    yield ']';
  } else if (isFields(value)) {
    yield '{';
    const entries = Object.entries(value).filter(([, field]) => field !== undefined);
    for (const [index, [key, field]] of entries.entries()) {
      yield `${index > 0 ? ',' : ''}${JSON.stringify(key)}:`;
      yield* jsonPieces(field);
    }
    yield '}';
  } else yield JSON.stringify(value);
}
