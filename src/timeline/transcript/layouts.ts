import { badTranscript } from './limits.js';

export type Fields = Record<string, unknown>;

/** One of a document's lists of timed items. */
export interface List {
  items: unknown;
  /** Where it is, for messages. */
  path: string;
  /** The channel of the items that name none. */
  channel?: number;
}

/** Where a recogniser's JSON keeps what. */
export interface Layout {
  segments?: List;
  /** The lists of words that lie apart from any segment. */
  words: List[];
  /** Lists that give the same speech again, such as a vendor's own utterances. They get speakers that agree. */
  repeats: List[];
  /** The whole text, which has the punctuation that words may lack. */
  text?: unknown;
  /** Whether the segments may turn out to be single words. */
  maybeWords?: boolean;
  /** The units of time in a second, if that is not 1. */
  perSecond?: number;
  /** The channel that an item names, counted from 0. */
  channelOf?(fields: Fields): unknown;
}

/** openai-whisper and its kin, whisper.cpp, and transformers. */
const SEGMENT_LISTS = ['segments', 'transcription', 'chunks'];
/** The OpenAI API, and WhisperX. */
const WORD_LISTS = ['words', 'word_segments'];

export function layoutOf(document: unknown): Layout {
  const root = Array.isArray(document) ? { segments: document } : fieldsOf(document);
  const results = fieldsOf(root.results);
  const layout = deepgram(results) ?? amazon(results) ?? assemblyAi(root) ?? vosk(document) ?? whisper(root);
  return Array.isArray(document) ? { ...layout, maybeWords: true } : layout;
}

function whisper(root: Fields): Layout {
  const [[segments], [words]] = [SEGMENT_LISTS, WORD_LISTS].map((keys) =>
    keys.flatMap((key) => listed(root[key], key)),
  );
  if (!segments && !words) {
    throw badTranscript(
      `it has no list named ${[...SEGMENT_LISTS, ...WORD_LISTS].join(', ')}. Ask the recogniser for timestamps ` +
        '(from the OpenAI API, with response_format=verbose_json; from Vosk, with SetWords)',
    );
  }
  return {
    segments,
    words: words ? [words] : [],
    repeats: [],
    text: root.text,
    maybeWords: segments?.path !== 'segments',
    channelOf: ({ channel }) => channel,
  };
}

function deepgram({ channels, utterances, paragraphs }: Fields): Layout | undefined {
  if (!Array.isArray(channels)) return undefined;
  const isSplit = channels.length > 1;
  const ofChannels = (place: string, find: (best: Fields) => unknown) =>
    channels.flatMap((channel, index) =>
      listed(
        find(bestOf(fieldsOf(channel))),
        `results.channels[${index}].alternatives[0].${place}`,
        isSplit ? index : undefined,
      ),
    );
  return {
    words: ofChannels('words', ({ words }) => words ?? []),
    repeats: [
      ...listed(utterances, 'results.utterances'),
      ...listed(fieldsOf(paragraphs).paragraphs, 'results.paragraphs.paragraphs'),
      ...ofChannels('paragraphs.paragraphs', (best) => fieldsOf(best.paragraphs).paragraphs),
    ],
    channelOf: ({ channel }) => (isSplit ? channel : undefined),
  };
}

function amazon({ items, channel_labels, audio_segments }: Fields): Layout | undefined {
  const { channels } = fieldsOf(channel_labels);
  if (!Array.isArray(items) && !Array.isArray(channels)) return undefined;
  const channelOf = ({ channel_label }: Fields) => Number(/^ch_(\d+)$/.exec(String(channel_label))?.[1]);
  const whole = listed(items, 'results.items');
  const segments = listed(audio_segments, 'results.audio_segments');
  if (!Array.isArray(channels) || (channels.length < 2 && whole.length > 0)) return { words: whole, repeats: segments };
  const words = channels
    .map(fieldsOf)
    .flatMap((channel, index) =>
      listed(channel.items, `results.channel_labels.channels[${index}].items`, channelOf(channel) || 0),
    );
  return { words, repeats: [...whole, ...segments], channelOf };
}

/** Its list of words looks like the OpenAI API's, but counts milliseconds, and channels from 1. */
function assemblyAi(root: Fields): Layout | undefined {
  const { words, utterances, audio_channels } = root;
  if (!Array.isArray(words) || words.length === 0 || 'segments' in root) return undefined;
  const isMarked = 'audio_url' in root || 'audio_duration' in root;
  const isItsWord = (word: Fields) =>
    'text' in word && Number.isInteger(word.start) && Number.isInteger(word.end) && (isMarked || 'confidence' in word);
  if (!words.every((word) => isItsWord(fieldsOf(word)))) return undefined;
  return {
    words: listed(words, 'words'),
    repeats: listed(utterances, 'utterances'),
    perSecond: 1000,
    channelOf: ({ channel }) => (audio_channels === 1 || channel == null ? undefined : Number(channel) - 1),
  };
}

/** One result or a list of them, among which the partial and the empty ones have no list of words. */
function vosk(document: unknown): Layout | undefined {
  const results: unknown[] = Array.isArray(document) ? document : [document];
  const words = results.flatMap((result, index) => listed(bestOf(fieldsOf(result)).result, `[${index}].result`));
  return words.length > 0 ? { words, repeats: [] } : undefined;
}

function listed(items: unknown, path: string, channel?: number): List[] {
  return Array.isArray(items) ? [{ items, path, channel }] : [];
}

/** The likeliest of something's `alternatives`, or the thing itself if it has none. */
export function bestOf(fields: Fields): Fields {
  return Array.isArray(fields.alternatives) ? fieldsOf(fields.alternatives[0]) : fields;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}
