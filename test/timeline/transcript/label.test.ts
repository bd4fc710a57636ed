import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { WhospokeError } from '../../../src/errors.js';
import { transcriptFormats } from '../../../src/timeline/transcript/formats.js';
import { labelTranscript } from '../../../src/timeline/transcript/label.js';
import { MAX_TRANSCRIPT_BYTES } from '../../../src/timeline/transcript/limits.js';
import { readWords } from '../../../src/timeline/transcript/passages.js';
import { segments } from '../../support/segments.js';

const result = { speakers: [{ id: 's1', name: 'Ada' }, { id: 's2' }], segments: segments('s1 0-2, s2 2.5-6') };
const label = (transcript, format?) =>
  labelTranscript(result, typeof transcript === 'string' ? transcript : JSON.stringify(transcript), format).text;

const WORDS = [
  [' Hello,', 0.1, 0.8],
  [' Bo.', 0.9, 1.9],
  [' "Room', 2.6, 3],
  [' 12"', 3, 4],
  [' now.', 4, 5],
];
const text = ' Hello, Bo. "Room 12" now.';
const words = WORDS.map(([word, start, end]) => ({ word, start, end }));
const bare = words.map((word) => ({ ...word, word: word.word.replace(/\W/g, '') }));
const aligned = words.map(({ word, ...times }) => ({ word: word.trim(), ...(/\d/.test(word) ? {} : times) }));
const whole = { start: 0, end: 5.5, text };
const halves = [
  [' Hello, Bo.', 0, 2],
  [' "Room 12" now.', 2.5, 5],
];
const READABLE = '[00:00:00] Ada: Hello, Bo.\n\n[00:00:02] s2: "Room 12" now.\n';

describe('JSON', () => {
  it.each([
    ['openai-whisper', { text, segments: [{ ...whole, tokens: [1], words }] }],
    [
      'openai-whisper without words',
      { segments: halves.map(([text, start, end]) => ({ start, end, text, words: null })) },
    ],
    ['the OpenAI API with words', { text, segments: null, words: bare }],
    ['the OpenAI API with both', { text, segments: [whole], words: bare }],
    ['WhisperX', { segments: [{ ...whole, words: aligned }], word_segments: aligned }],
    ['a list of segments', [{ ...whole, words }]],
    ['a list of words', aligned],
    ['times as text', words.map(({ word, start, end }) => ({ word, start: `${start}`, end: `${end}` }))],
    [
      'whisper.cpp',
      { transcription: halves.map(([text, from, to]) => ({ offsets: { from: from * 1e3, to: to * 1e3 }, text })) },
    ],
    [
      'transformers',
      { chunks: halves.map(([text, start, end]) => ({ text, timestamp: [start, start ? null : end] })) },
    ],
    ['transformers with words', { text, chunks: WORDS.map(([text, ...timestamp]) => ({ text, timestamp })) }],
  ])('reads %s', (_, transcript) => {
    expect(label(transcript, 'text')).toBe(READABLE);
    const labelled = label(transcript);
    const without = JSON.parse(labelled, (key, value) => (key.startsWith('speaker') ? undefined : value));
    expect(without).toEqual(transcript);
    expect(labelled).toContain('"speaker":"s1","speaker_name":"Ada"');
    expect(label(labelled)).toBe(labelled);
  });

  it('labels each word, timed or not, and its segment', () => {
    const labelled = JSON.parse(label({ segments: [{ ...whole, words: aligned }], word_segments: aligned }));
    expect(labelled.segments[0].speaker).toBe('s2');
    expect(labelled.segments[0].words.map(({ speaker }) => speaker)).toEqual(['s1', 's1', 's2', 's2', 's2']);
    expect(labelled.word_segments).toEqual(labelled.segments[0].words);
  });

  it('cuts a subtitle where the speaker changes', () => {
    expect(label([{ ...whole, words }], 'srt')).toBe(
      '1\n00:00:00,100 --> 00:00:01,900\nAda: Hello, Bo.\n\n2\n00:00:02,600 --> 00:00:05,000\ns2: "Room 12" now.\n\n',
    );
  });

  it('keeps a segment whole when its text was edited, and Chinese free of spaces', () => {
    expect(label([{ ...whole, text: 'Hi there', words }], 'text')).toBe('[00:00:00] s2: Hi there\n');
    const chinese = [...'你好'].map((word, start) => ({ word, start, end: start + 1 }));
    expect(label(chinese, 'text')).toBe('[00:00:00] Ada: 你好\n');
  });

  it('gives nobody the words that are far from any speech', () => {
    const late = { start: 30, end: 31, text: 'Thank you', speaker: 's1', speaker_name: 'Ada' };
    expect(JSON.parse(label([late]))).toEqual([{ start: 30, end: 31, text: 'Thank you', speaker: null }]);
    expect(label([late], 'text')).toBe('[00:00:30] Unknown: Thank you\n');
  });

  it("reads Python's NaN", () => {
    const [word] = JSON.parse(label('[{"word": "NaN \\" NaN", "start": 1, "end": NaN, "score": -Infinity}]'));
    expect(word).toMatchObject({ word: 'NaN " NaN', score: null, speaker: 's1' });
  });
});

describe("other recognisers' JSON", () => {
  const plain = WORDS.map(([word, start, end]) => [word.trim(), start, end] as [string, number, number]);
  const deepgramWords = (list) =>
    list.map(([word, start, end]) => ({
      word: word.toLowerCase().replace(/\W/g, ''),
      start,
      end,
      punctuated_word: word,
      speaker: 0,
    }));
  const assemblyWords = (list, channel = null) =>
    list.map(([text, start, end]) => ({
      text,
      start: start * 1e3,
      end: end * 1e3,
      confidence: 0.9,
      speaker: 'A',
      channel,
    }));
  const amazonItems = (list) =>
    list.flatMap(([text, start, end]) => {
      const [content, mark] = text.split(/(?=[.,]$)/);
      const word = { type: 'pronunciation', alternatives: [{ content }], start_time: `${start}`, end_time: `${end}` };
      return mark ? [word, { type: 'punctuation', alternatives: [{ content: mark }] }] : [word];
    });
  const voskResult = (list) => ({
    result: list.map(([word, start, end]) => ({ conf: 1, end, start, word })),
    text: '',
  });
  const [first, second] = [plain.slice(0, 2), plain.slice(2)];
  const vosk = [{ partial: 'hello' }, voskResult(first), { text: '' }, voskResult(second)];
  const speakersIn = (json) => [...json.matchAll(/"speaker":"?(\w+)/g)].map(([, speaker]) => speaker).join(' ');
  const EACH = 's1 s1 s2 s2 s2';

  it.each([
    [
      'Deepgram',
      {
        metadata: { channels: 1 },
        results: {
          channels: [
            {
              alternatives: [
                { words: deepgramWords(plain), paragraphs: { paragraphs: [{ start: 0.1, end: 5, speaker: 0 }] } },
              ],
            },
          ],
          utterances: [{ start: 0.1, end: 1.9, channel: 0, transcript: 'Hello, Bo.', words: deepgramWords(first) }],
        },
      },
      `${EACH} s2 s1 s1 s1`,
    ],
    [
      'AssemblyAI',
      {
        text,
        words: assemblyWords(plain),
        utterances: [{ start: 2600, end: 5000, text: '', words: assemblyWords(second) }],
      },
      `${EACH} s2 s2 s2 s2`,
    ],
    [
      'Amazon Transcribe',
      {
        results: {
          items: amazonItems(plain),
          audio_segments: [{ transcript: '', start_time: '0.1', end_time: '1.9', items: [0] }],
        },
      },
      's1 s1 s1 s1 s2 s2 s2 s2 s1',
    ],
    ['one result of Vosk', voskResult(plain), EACH],
    ["a list of Vosk's results", vosk, EACH],
    ["Vosk's results as it prints them", vosk.map((part) => JSON.stringify(part, null, 2)).join('\n'), EACH],
    ["Vosk's alternatives", { alternatives: [voskResult(plain), voskResult(first)] }, EACH],
  ])('reads %s', (_, transcript, speakers) => {
    expect(label(transcript, 'text')).toBe(READABLE);
    const labelled = label(transcript);
    expect(speakersIn(labelled)).toBe(speakers);
    expect(label(labelled)).toBe(labelled);
  });

  const sides = [[['Yes.', 1, 1.5]], [['No.', 1.2, 1.7]]];
  it.each([
    ['Deepgram', { results: { channels: sides.map((side) => ({ alternatives: [{ words: deepgramWords(side) }] })) } }],
    ['AssemblyAI', { audio_channels: 2, words: sides.flatMap((side, index) => assemblyWords(side, `${index + 1}`)) }],
    [
      'Amazon Transcribe',
      {
        results: {
          channel_labels: {
            channels: sides.map((side, index) => ({ channel_label: `ch_${index}`, items: amazonItems(side) })),
          },
        },
      },
    ],
    ['a list of words', sides.map(([[word, start, end]], channel) => ({ word, start, end, channel }))],
  ])('keeps the words of each channel of %s to its speakers', (_, transcript) => {
    const split = {
      speakers: [
        { id: 'a', channel: 0 },
        { id: 'b', channel: 1 },
      ],
      segments: segments('a 0-3, b 0-3'),
    };
    expect(labelTranscript(split, JSON.stringify(transcript), 'text').text).toBe(
      '[00:00:01] a: Yes.\n\n[00:00:01] b: No.\n',
    );
  });

  it("gives the words with their text's punctuation", () => {
    expect(readWords(JSON.stringify({ text, segments: [whole], words: bare }))).toEqual(words);
  });

  it('writes a long transcript back whole', () => {
    const many = Array.from({ length: 200 }, (_, index) => ({ word: 'a', start: index / 100, end: index / 100 }));
    expect(JSON.parse(label({ words: many })).words).toMatchObject(many.map((word) => ({ ...word, speaker: 's1' })));
  });
});

describe('subtitles', () => {
  const srt = '1\n00:00:00,000 --> 00:00:02,000\n<i>Hello,</i>\nBo.\n\n2\n00:00:02,500 --> 00:00:05,000\n12\n\n';
  const labelled = srt.replace('<i>', 'Ada: <i>').replace('12', 's2: 12');

  it.each([
    ['as it should be', srt],
    ['from Windows', `\ufeff${srt.replaceAll('\n', '\r\n')}`],
    ['under a title', `Minutes\n\n${srt}`],
    ['double-spaced', srt.replaceAll('\n', ' \n\n')],
    ['with no blank lines', srt.replaceAll('\n\n', '\n').trim()],
    ['with no numbers', srt.replace(/^\d\n/gm, '')],
    ['with typed times', srt.replace('00:00:02,500 --> 00:00:05,000', '0:00:02.5->0:00:05')],
    ['labelled before', labelled],
    ['labelled before with the speakers swapped', srt.replace('<i>', 's2: <i>').replace('12', 'Ada: 12')],
    ['labelled before anyone had a name', srt.replace('<i>', 's1: <i>').replace('12', 'agent (s007): 12')],
    ['labelled before with other names', srt.replace('<i>', 'Dr. Cy: <i>').replace('12', 'Di: 12')],
  ])('labels SRT %s', (_, transcript) => {
    expect(labelTranscript(result, transcript)).toEqual({ text: labelled, mediaType: 'application/x-subrip' });
  });

  it('drops old names in other formats too, and keeps words that only look like a name', () => {
    expect(label(labelled, 'text')).toBe('[00:00:00] Ada: Hello, Bo.\n\n[00:00:02] s2: 12\n');
    expect(label(srt.replace('12', 'Note: 12'))).toBe(labelled.replace('12', 'Note: 12'));
  });

  it("keeps WebVTT's header, styles, notes, identifiers and settings", () => {
    const vtt = (first, second) =>
      `WEBVTT - Minutes\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nintro\n00:00:00.000 --> 00:00:02.000 line:0\n${first}` +
      `NOTE this &amp; <b>that</b>\n\nNOTE unsure\n\n00:00:03.000 --> 00:00:04.000\n${second}\n\n`;
    expect(label(vtt('', '<v.loud Old>Yes</v>'))).toBe(vtt('<v Ada>', '<v s2>Yes'));
    expect(JSON.parse(label(vtt('', 'Yes'), 'json')).segments).toEqual([
      { start: 0, end: 2, text: 'NOTE this & that', speaker: 's1', speaker_name: 'Ada' },
      { start: 3, end: 4, text: 'Yes', speaker: 's2' },
    ]);
  });

  it('keeps names and words text', () => {
    const odd = { ...result, speakers: [{ id: 's1', name: 'A>\n<b>' }] };
    expect(labelTranscript(odd, JSON.stringify([{ start: 0, end: 1, text: 'a --> <b>\n\nc' }]), 'vtt').text).toBe(
      'WEBVTT\n\n00:00:00.000 --> 00:00:01.000\n<v A＞ ＜b＞>a --&gt; &lt;b&gt; c\n\n',
    );
  });

  it('takes the empty transcripts that silence gives', () => {
    for (const transcript of ['', 'WEBVTT\n', '{"segments":[]}']) {
      expect(labelTranscript({ segments: [] }, transcript, 'text').text).toBe('');
    }
  });
});

it.each([
  ['\n', /it is empty/],
  ['Minutes of the meeting', /not JSON, SRT or WebVTT/],
  ['{"text": "Hello"}', /verbose_json/],
  ['{"segments": [', /not valid JSON/],
  ['[{"text": "a", "from": 1}]', /nothing in segments has a "start"/],
  ['[{"text": "a", "start": "1,5", "end": 2}]', /segments\[0\] has the time "1,5"/],
  ['[{"text": "a", "start": -1, "end": 2}]', /not within 0 to/],
  ['{"words": [{"text": "a", "start": 250, "end": 650}]}', /not milliseconds/],
  ['[{"start": 1, "end": 2, "speaker": "s1"}]', /no "text" or "word"/],
  ['1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:00:03,000 --> 00:', /line 6 should be times/],
  ['1\n00:00:03,000 --> 00:00:02,000\na', /before its start/],
  ['1\0\n\0', /save it as UTF-8/],
  ['['.repeat(33), /nested more than 32/],
])('refuses %j', (transcript, message) => {
  expect(() => label(transcript)).toThrow(message);
});

describe('the clock', () => {
  const call = { duration: 70, segments: segments('s1 0-20, s2 20-45, s1 45-68') };
  const spansOf = (text) => text.split(' ').map((span) => span.split('-').map(Number));
  const json = (text) => JSON.stringify(spansOf(text).map(([start, end]) => ({ start, end, text: 'Some words' })));
  const chunks = (text) => JSON.stringify({ chunks: spansOf(text).map((timestamp) => ({ timestamp, text: 'a b' })) });
  const hourIn = '1\n01:00:00,000 --> 01:00:05,000\nHello\n';

  it.each([
    ['an empty RTTM', { segments: [] }, json('0-5'), /result is empty/],
    ['something that is no result', '', json('0-5'), /no list of segments/],
    ['a timecode', call, hourIn, /from 1:00:00 to 1:00:05, and the result ends at 1:10.*timecode/],
    ['a timecode, with no duration', { segments: call.segments }, hourIn, /timecode/],
    ['a timecode on a long recording', { ...call, duration: 7200 }, json('3600-3605 10700-10705'), /timecode/],
    ['milliseconds', call, json('0-4000 4000-9500'), /not milliseconds/],
    ['milliseconds after a silence', call, json('20000-24000'), /not milliseconds/],
    ['milliseconds of a long recording', call, json('0-4000 2000000-2004000'), /not milliseconds/],
    ['chunks that restart', call, chunks('0-12 12-29 0-15 15-30 0-8'), /clock restarts after 0:29/],
    ['whole chunks that restart', call, chunks('0-30 0-30 0-8'), /clock restarts/],
  ])('refuses %s', (_, result, transcript, message) => {
    expect(() => labelTranscript(result, transcript)).toThrow(message);
  });

  it.each([
    ['one channel after the other', call, '0-20 45-68 2-3 20-45'],
    ['overlapping speech', call, '0-3 0-2 10-20 9-12'],
    ['a part of the recording', call, '40-50'],
    ['words that run on past the labels so far', call, '0-20 60-80 300-320'],
    ['speech that starts after an hour', { duration: 4000, segments: segments('s1 3600-3900') }, '3600-3605'],
    ['words that were imagined in silence', { duration: 10, segments: [] }, '0-30'],
  ])('takes %s', (_, result, spans) => {
    expect(JSON.parse(labelTranscript(result, json(spans)).text)).toHaveLength(spansOf(spans).length);
  });
});

describe('bytes', () => {
  const cue = (words) => Buffer.from(`1\n00:00:00,000 --> 00:00:02,000\n${words}\n`, 'latin1');
  const textOf = (bytes) => labelTranscript(result, bytes, 'text').text;

  it('reads past the characters that whisper.cpp breaks', () => {
    expect(textOf(cue('caf\xc3 ol\xc3\xa9'))).toBe('[00:00:00] Ada: caf\ufffd olé\n');
    const tokens = Array(9).fill('{"text": "\xe4\xbd"}, {"text": "\xa0"}');
    const json = `{"transcription": [{"offsets": {"from": 0, "to": 900}, "text": "a\tb\xe2", "tokens": [${tokens}]}]}`;
    expect(textOf(Buffer.from(json, 'latin1'))).toBe('[00:00:00] Ada: a b\ufffd\n');
  });

  it('refuses other encodings', () => {
    for (const bytes of [cue('déjà vu'), Buffer.from(cue('Hello').toString(), 'utf16le')]) {
      expect(() => textOf(bytes)).toThrow('save it as UTF-8');
    }
  });
});

it('refuses a transcript past the limits of size and time', () => {
  const longCues = '00:00,0 --> 277:00:00,0\na\n\n'.repeat(3);
  expect(() => labelTranscript({ ...result, duration: 1e6 }, longCues)).toThrow(/add up to more than/);
  expect(() => label(' '.repeat(MAX_TRANSCRIPT_BYTES + 1))).toThrow(/larger than 32 MB/);
});

it('labels or refuses any JSON, and never crashes', () => {
  const any = fc.oneof(fc.double({ min: 0, max: 9 }), fc.jsonValue({ maxDepth: 1 }));
  const fields = { start: any, end: any, text: fc.string(), timestamp: fc.array(any, { maxLength: 3 }) };
  const word = fc.record(fields, { requiredKeys: ['text'] });
  const item = fc.record({ ...fields, words: fc.array(word, { maxLength: 2 }) }, { requiredKeys: ['text'] });
  const list = fc.array(item, { maxLength: 2 });
  const transcript = fc.record({ text: any, segments: list, words: list }, { requiredKeys: [] });
  fc.assert(
    fc.property(transcript, fc.constantFrom(...transcriptFormats), (document, format) => {
      try {
        label(document, format);
      } catch (error) {
        expect(error).toBeInstanceOf(WhospokeError);
      }
    }),
    { numRuns: 1000 },
  );
});
