import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { connect, type LiveStream, type Result, type Segment, type Speaker } from '../src/client/index.js';
import { clock } from '../src/timeline/clock.js';
import { useAttempts } from './attempts.js';
import { clearSpeech } from './clear-speech.js';
import { Options, Problem, Warnings } from './controls.js';
import { saveFile } from './downloads.js';
import { count, speakerName } from './format.js';
import { colourClass, Lanes } from './lanes.js';
import { enrolVoice, isTuned, optionsOf, serviceUrl, useService } from './service.js';
import { levelOf, microphoneSource, type Source, sampleSource } from './sources.js';
import { Tape } from './tape.js';

/** The view starts this wide, grows with the session, and from the second width on it scrolls. */
const NARROWEST_VIEW_SECONDS = 30;
const WIDEST_VIEW_SECONDS = 120;
/** Someone still counts as speaking through a pause this short. */
const BREATH_SECONDS = 0.5;

interface Labels {
  speakers: Speaker[];
  segments: Segment[];
  speaking: string[];
}

const NO_LABELS: Labels = { speakers: [], segments: [], speaking: [] };

export function Live(): JSX.Element {
  const service = useService();
  const { problem, busy, attempt } = useAttempts();
  const [labels, setLabels] = useState(NO_LABELS);
  const [heard, setHeard] = useState({ seconds: 0, level: 0 });
  const naming = useAttempts();
  const [names, setNames] = useState<Record<string, string>>({});
  const [result, setResult] = useState<Result>();
  const session = useRef<{ source?: Source; stream?: LiveStream; tape?: Tape }>({});

  async function send(source: Source, stream: LiveStream): Promise<void> {
    const tape = new Tape(Number(source.format.sample_rate));
    session.current.tape = tape;
    for await (const samples of source) {
      await stream.send(samples);
      tape.add(samples);
      setHeard({ seconds: tape.seconds, level: levelOf(samples) });
    }
    setResult(await stream.end());
  }

  async function show(stream: LiveStream): Promise<void> {
    for await (const _ of stream) {
      const latest = stream.timeline.segments(Math.max(0, stream.labelledTo - BREATH_SECONDS));
      const lastEnd = Math.max(...latest.map(({ end }) => end));
      setLabels({
        speakers: [...stream.speakers.values()],
        segments: stream.timeline.segments(),
        speaking: latest.filter(({ end }) => end === lastEnd).map(({ speaker }) => speaker),
      });
    }
  }

  async function run(open: () => Promise<Source>): Promise<void> {
    const source = await open();
    session.current = { source };
    setLabels(NO_LABELS);
    setHeard({ seconds: 0, level: 0 });
    setResult(undefined);
    setNames({});
    try {
      const options = optionsOf(service);
      // A browser cannot put a key on a WebSocket.
      const token = service.key && (await service.api.createToken({ group: options.group })).token;
      const stream = await connect(serviceUrl, { ...options, ...source.format }, { token });
      session.current.stream = stream;
      await Promise.all([send(source, stream), show(stream)]);
    } finally {
      source.close();
      session.current.stream?.close();
    }
  }

  async function enrol(id: string, given: string): Promise<void> {
    const { stream, tape } = session.current;
    if (!stream || !tape) return;
    const name = await enrolVoice(service, given, await tape.excerpt(clearSpeech(stream.timeline, id, tape.keptFrom)));
    if (session.current.stream === stream) setNames((others) => ({ ...others, [id]: name }));
  }

  function download(final: Result): void {
    saveFile('session.json', JSON.stringify({ ...final, speakers: final.speakers.map(named) }, null, 2));
  }

  const named = (speaker: Speaker): Speaker => ({ ...speaker, name: names[speaker.id] ?? speaker.name });
  const speakers = labels.speakers.map(named);
  const start = busy ? Math.max(0, heard.seconds - WIDEST_VIEW_SECONDS) : 0;
  const end = busy ? Math.max(NARROWEST_VIEW_SECONDS, heard.seconds + 1) : heard.seconds;
  const speaking = busy ? labels.speaking : [];
  const found = new Set(labels.segments.map(({ speaker }) => speaker)).size;
  return (
    <>
      <div class="row toolbar">
        <button
          type="button"
          class={busy ? 'stop' : 'primary'}
          onClick={() => (busy ? session.current.source?.close() : attempt(() => run(sampleSource)))}
        >
          {busy ? 'Stop' : 'Play the sample'}
        </button>
        <button type="button" disabled={busy} onClick={() => attempt(() => run(microphoneSource))}>
          Use the microphone
        </button>
        <Options disabled={busy} />
      </div>
      <Problem text={problem ?? naming.problem} />
      {!busy && heard.seconds === 0 ? (
        <div class="card empty">
          <img src="assets/icon.svg" alt="" width="56" height="56" />
          <h2>See who speaks, as they speak</h2>
          <p class="hint">
            Play the sample, or talk with someone near the microphone. Each voice gets a lane of its own.
          </p>
        </div>
      ) : (
        <div class="card">
          <div class="row status">
            <h2>
              {!busy && (found ? count(found, 'speaker') : 'Nobody spoke')}
              {busy && speaking.length === 0 && <span class="hint">Listening…</span>}
              {speakers
                .filter(({ id }) => speaking.includes(id))
                .map((speaker) => (
                  <span key={speaker.id} class={`now ${colourClass(speakers, speaker.id)}`}>
                    {speakerName(speaker)}
                  </span>
                ))}
            </h2>
            {busy && <meter aria-label="Sound level" value={heard.level} />}
            {result && (
              <button type="button" onClick={() => download(result)}>
                Download JSON
              </button>
            )}
            <span class="time">{clock(heard.seconds)}</span>
          </div>
          <Warnings result={result} />
          <Lanes
            speakers={speakers}
            segments={labels.segments}
            speaking={speaking}
            view={{ start, end }}
            playhead={busy ? heard.seconds : undefined}
            onName={isTuned(service) ? (id, name) => naming.attempt(() => enrol(id, name)) : undefined}
          />
        </div>
      )}
    </>
  );
}
