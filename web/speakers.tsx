import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { EnrolledSpeaker } from '../src/client/index.js';
import { useAttempts } from './attempts.js';
import { FileButton, Problem } from './controls.js';
import { enrolVoice, useService } from './service.js';

export function Speakers(): JSX.Element {
  const service = useService();
  const { api, choices, choose } = service;
  const { group } = choices;
  const { problem, busy, attempt } = useAttempts();
  const [speakers, setSpeakers] = useState<EnrolledSpeaker[]>();
  const [name, setName] = useState('');
  const reload = async () => setSpeakers(await api.listSpeakers(group));

  useEffect(() => {
    setSpeakers(undefined);
    void attempt(reload);
  }, [group]);

  async function enrol(file: File): Promise<void> {
    await enrolVoice(service, name.trim(), file);
    setName('');
    await reload();
  }

  async function erase(speaker: string): Promise<void> {
    if (confirm(`Erase the voiceprint of ${speaker}?`)) await api.eraseSpeaker(group, speaker).then(reload);
  }

  return (
    <section class="card" aria-busy={busy}>
      <h2>Known speakers</h2>
      <p class="hint">
        Live sessions and files call the people in this group by name. Name a lane there, or enrol a recording here.
      </p>
      <div class="row fields">
        <label>
          Group
          <input
            maxLength={64}
            defaultValue={group}
            onChange={(event) => choose({ group: event.currentTarget.value.trim() || group })}
          />
        </label>
        <label>
          New speaker's name
          <input maxLength={64} value={name} onInput={(event) => setName(event.currentTarget.value)} />
        </label>
        <FileButton primary disabled={busy || !name.trim()} onFile={(file) => attempt(() => enrol(file))}>
          Enrol from a recording
        </FileButton>
      </div>
      <Problem text={problem} />
      <ul class="list">
        {speakers?.length === 0 && <li class="hint">Nobody is enrolled in this group yet.</li>}
        {speakers?.map((speaker) => (
          <li key={speaker.name}>
            <div>
              <h3>{speaker.name}</h3>
              <p class="hint">
                {Math.round(speaker.seconds)} s of speech · enrolled{' '}
                {new Date(speaker.enrolled_at).toLocaleDateString(undefined, { dateStyle: 'medium' })}
              </p>
            </div>
            <button
              type="button"
              aria-label={`Erase ${speaker.name}`}
              onClick={() => attempt(() => erase(speaker.name))}
            >
              Erase
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
