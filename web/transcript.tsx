import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { type Result, type TimedWord, utterancesOf } from '../src/client/index.js';
import { clock } from '../src/timeline/clock.js';
import { passagesOf } from '../src/timeline/transcript/passages.js';
import { readJsonTranscript } from '../src/timeline/transcript/read-json.js';
import { useAttempts } from './attempts.js';
import { FileButton, Problem } from './controls.js';
import { Downloads, saveFile } from './downloads.js';
import { shownTranscriptCard, useDrops } from './drops.js';
import { withoutExtension } from './format.js';
import { useLooks } from './lanes.js';
import type { Player } from './player.js';
import type { Stored } from './stored.js';

const formatNames = { text: 'Text', vtt: 'VTT', srt: 'SRT', json: 'JSON' };

interface TranscriptProps {
  stored: Stored;
  result: Result;
  player: Player | undefined;
}

/** Who said what: the words of a transcript that the user adds, or else the result's own. */
export function Transcript({ stored, result, player }: TranscriptProps): JSX.Element {
  const { problem, busy, attempt } = useAttempts();
  const [added, setAdded] = useState<{ file: File; words: TimedWord[] }>();
  const card = useRef<HTMLElement>(null);
  const looks = useLooks(result);
  const isOver = useDrops(({ transcripts }) => {
    if (transcripts.length > 0 && card.current === shownTranscriptCard()) void attempt(() => add(...transcripts));
  });

  async function add(...[file, another]: File[]): Promise<void> {
    if (another) throw new Error('A recording takes one transcript. Drop just that one.');
    // The service checks its times against the recording, and turns subtitles into JSON.
    const transcript = readJsonTranscript(await stored.label(file, 'json'));
    setAdded({ file, words: passagesOf(transcript).flatMap(({ words }) => words) });
  }

  async function download(file: File, format: keyof typeof formatNames): Promise<void> {
    const name = `${withoutExtension(file.name)}.speakers.${format === 'text' ? 'txt' : format}`;
    saveFile(name, await stored.label(file, format));
  }

  // Thousands of turns must not be laid out again at each step of the playhead.
  const turns = useMemo(
    () =>
      (added ? utterancesOf(added.words, result) : result.utterances)?.map((turn, index) => {
        const look = looks.get(turn.speaker ?? '');
        return (
          <li key={index} class={look?.colour}>
            <h3>{look?.name ?? 'Unknown'}</h3>
            <button
              type="button"
              class="quiet"
              aria-label={`Play from ${clock(turn.start)}`}
              disabled={!player}
              onClick={() => player?.play(turn)}
            >
              {clock(turn.start)}
            </button>
            <p dir="auto">{turn.text}</p>
          </li>
        );
      }),
    [added, result, player],
  );

  return (
    <section ref={card} class={`card transcript ${isOver ? 'over' : ''}`} aria-label="Transcript">
      <div class="row status">
        <h2>Transcript</h2>
        <FileButton disabled={busy} onFile={(file) => attempt(() => add(file))}>
          Add a transcript
        </FileButton>
      </div>
      <Problem text={problem} />
      {!turns && <p class="hint">Drop SRT, WebVTT or a recogniser's JSON here to read it by speaker.</p>}
      {turns && (turns.length > 0 ? <ol class="turns">{turns}</ol> : <p class="hint">It has no words.</p>)}
      {added && (
        <Downloads
          title="Download with speakers"
          formats={formatNames}
          busy={busy}
          onChoose={(format) => attempt(() => download(added.file, format))}
        />
      )}
    </section>
  );
}
