import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { EnrolledSpeaker } from '../src/client/index.js';
import { useAttempts } from './attempts.js';
import { enrolVoice } from './choices.js';
import { FileButton, Problem, Reconnecting } from './controls.js';
import { GroupField } from './options.js';
import { patiently } from './patience.js';
import { useService } from './service.js';

export function Speakers({ isShown }: { isShown: boolean }): JSX.Element {
  const service = useService();
  const { group } = service.choices;
  const { problem, busy, attempt } = useAttempts();
  const [name, setName] = useState('');
  const [lastChange, setLastChange] = useState<{ text: string }>();

  async function enrol(file: File): Promise<void> {
    const stored = await enrolVoice(service, name.trim(), file);
    setName((typed) => (typed === name ? '' : typed));
    setLastChange({ text: `${stored} is enrolled in the group ${group}.` });
  }

  async function erase(speaker: string): Promise<void> {
    if (!confirm(`Erase the voiceprint of ${speaker} from the group ${group}?`)) return;
    await service.api.eraseSpeaker(group, speaker);
    setLastChange({ text: `${speaker} is erased from the group ${group}.` });
  }

  return (
    <section class="card" aria-label="Known speakers" aria-busy={busy}>
      <h2>Known speakers</h2>
      <p class="hint">
        Live sessions and files call the people in this group by name. Name a lane there, or enrol a recording here.
      </p>
      <div class="row fields">
        <GroupField />
        <label>
          New speaker's name
          <input maxLength={64} value={name} onInput={(event) => setName(event.currentTarget.value)} />
        </label>
        <FileButton primary disabled={busy || !name.trim()} onFile={(file) => attempt(() => enrol(file))}>
          Enrol from a recording
        </FileButton>
      </div>
      <Problem text={problem} />
      {lastChange && !busy && !problem && (
        <p class="hint" role="status">
          {lastChange.text}
        </p>
      )}
      {isShown && (
        <Members key={group} {...{ group, lastChange }} onErase={(speaker) => attempt(() => erase(speaker))} />
      )}
    </section>
  );
}

interface MembersProps {
  group: string;
  /** The list is fetched again when this is replaced. */
  lastChange: object | undefined;
  onErase(name: string): void;
}

/** Each group gets a list of its own, so an answer that comes late cannot land under another group. */
function Members({ group, lastChange, onErase }: MembersProps): JSX.Element {
  const { api } = useService();
  const { problem, attempt } = useAttempts();
  const [speakers, setSpeakers] = useState<EnrolledSpeaker[]>();
  const [isAway, setIsAway] = useState(false);
  useEffect(() => {
    const outdated = new AbortController();
    void attempt(async () => {
      const found = await patiently(() => api.listSpeakers(group), outdated.signal, setIsAway);
      if (!outdated.signal.aborted) setSpeakers(found);
    });
    return () => outdated.abort();
  }, [lastChange]);
  return (
    <>
      <Problem text={problem} />
      <Reconnecting when={isAway} />
      <ul class="list">
        {speakers?.length === 0 && <li class="hint">Nobody is enrolled in this group yet.</li>}
        {speakers?.map(({ name, seconds, enrolled_at }) => (
          <li key={name}>
            <div>
              <h3>{name}</h3>
              <p class="hint">
                {Math.round(seconds)} s of speech · enrolled{' '}
                {new Date(enrolled_at).toLocaleDateString(undefined, { dateStyle: 'medium' })}
              </p>
            </div>
            <button type="button" aria-label={`Erase ${name}`} onClick={() => onErase(name)}>
              Erase
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
