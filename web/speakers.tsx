import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAttempts } from './attempts.js';
import { FileButton, Notice, Problem, Reconnecting } from './controls.js';
import { addSpeech, type Enrolled, enrolVoice } from './enrolment.js';
import { Groups } from './groups.js';
import { Naming } from './inline-forms.js';
import { useListing } from './listing.js';
import { GroupField } from './options.js';
import { useService } from './service.js';

type Change = Omit<Enrolled, 'name'>;

export function Speakers({ isShown }: { isShown: boolean }): JSX.Element {
  const service = useService();
  const { group } = service.choices;
  const { problem, busy, attempt } = useAttempts();
  const [name, setName] = useState('');
  const [lastChange, setLastChange] = useState<Change>();

  function change(work: () => Promise<Change | undefined>): void {
    void attempt(async () => {
      let done: Change | undefined;
      try {
        done = await work();
      } finally {
        // Work that fails half way may have changed the group too.
        setLastChange(done ?? { news: '' });
      }
    });
  }

  async function enrol(file: File): Promise<Change> {
    const enrolled = await enrolVoice(service, name.trim(), { recording: async () => file });
    setName((typed) => (typed === name ? '' : typed));
    return enrolled;
  }

  return (
    <>
      {isShown && <Groups lastChange={lastChange} />}
      <section class="card" aria-label="Known speakers" aria-busy={busy}>
        <h2>Known speakers</h2>
        <p class="hint">
          Live sessions and files call the people in this group by name. Enrol a recording here, or remember a lane's
          voice there.
        </p>
        <div class="row fields">
          <GroupField />
          <label>
            New speaker's name
            <input maxLength={64} value={name} onInput={(event) => setName(event.currentTarget.value)} />
          </label>
          <FileButton primary disabled={busy || !name.trim()} onFile={(file) => change(() => enrol(file))}>
            Enrol from a recording
          </FileButton>
        </div>
        <Problem text={problem} />
        <p class="hint" role="status" hidden={!busy && !lastChange?.news}>
          {busy ? 'Working…' : lastChange?.news}
        </p>
        {!busy && <Notice text={lastChange?.warning} />}
        {isShown && <Members key={group} {...{ lastChange, change }} />}
      </section>
    </>
  );
}

interface MembersProps {
  /** The list is fetched again when this is replaced. */
  lastChange: Change | undefined;
  change(work: () => Promise<Change | undefined>): void;
}

/** Each group gets a list of its own, so an answer that comes late cannot land under another group. */
function Members({ lastChange, change }: MembersProps): JSX.Element {
  const service = useService();
  const { api } = service;
  const { group } = service.choices;
  const { items: speakers, problem, isAway } = useListing(() => api.listSpeakers(group), lastChange);

  async function rename(name: string, given: string): Promise<Change> {
    const renamed = await api.renameSpeaker(group, name, given);
    return { news: `${name} is now called ${renamed.name} in the group ${group}. Earlier results keep the old name.` };
  }

  async function erase(name: string): Promise<Change | undefined> {
    if (!confirm(`Erase the voiceprint of ${name} from the group ${group}, and their name from stored results?`))
      return;
    await api.eraseSpeaker(group, name);
    return { news: `${name} is erased from the group ${group}.` };
  }

  return (
    <>
      <Problem text={problem} />
      <Reconnecting when={isAway} />
      <ul class="list members">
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
            <Naming
              title="Rename…"
              label={`Rename ${name}`}
              first={name}
              onValue={(given) => change(() => rename(name, given))}
            />
            <FileButton
              label={`Add speech to ${name}`}
              onFile={(file) => change(() => addSpeech(service, name, { recording: async () => file }))}
            >
              Add speech
            </FileButton>
            <button type="button" aria-label={`Erase ${name}`} onClick={() => change(() => erase(name))}>
              Erase
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
