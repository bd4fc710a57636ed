import type { JSX } from 'preact';
import type { Edit, Speaker } from '../src/client/index.js';
import type { Attempts } from './attempts.js';
import { type Enrolled, enrolVoice, type Voice } from './enrolment.js';
import { isSameName } from './format.js';
import { InlineForm, Naming } from './inline-forms.js';
import { type Look, SpeakerOptions } from './lanes.js';
import { useService } from './service.js';

export type SpeakerEdit = Exclude<Edit, { op: 'assign' }>;

interface LaneActionsProps {
  speaker: Speaker;
  speakers: readonly Speaker[];
  /** Of those who have a lane. */
  looks: Map<string, Look>;
  voice: Voice;
  attempt: Attempts['attempt'];
  onEdit(edits: SpeakerEdit[]): Promise<void> | void;
  /** Called when the group has been changed. Erasing someone from it changes stored results too. */
  onEnrolled(enrolled: Enrolled): Promise<void> | void;
}

/** Names a lane's speaker, merges them into another, or remembers their voice. */
export function LaneActions(props: LaneActionsProps): JSX.Element {
  const { speaker, speakers, looks, voice, attempt, onEdit, onEnrolled } = props;
  const service = useService();
  const { api, ask } = service;
  const { group } = service.choices;
  const { id, name } = speaker;
  const others = speakers.filter((other) => other.id !== id && looks.has(other.id));
  const merge = (into: string) => onEdit([{ op: 'merge', speaker: id, into }]);
  const label = (given: string) => onEdit([{ op: 'name', speaker: id, name: given || null }]);

  async function rename(given: string): Promise<void> {
    const namesake = others.find((other) => other.name && isSameName(other.name, given));
    if (namesake) {
      const answers = { same: 'The same person: merge the lanes', other: 'Someone else with that name' };
      const answer = await ask(`Another lane is already called ${namesake.name}. Is this the same person?`, answers);
      return answer === 'same' ? merge(namesake.id) : label(given);
    }
    if (!name || !given || !(await isNameOfPersonCorrected(name, given))) return label(given);
    await label(given);
    await api.renameSpeaker(group, name, given);
    await onEnrolled({ name: given, news: `${name} is now called ${given} in the group ${group}.` });
  }

  /** Otherwise a misspelt name would stay in the group, and the right one would become a second voiceprint. */
  async function isNameOfPersonCorrected(old: string, given: string): Promise<boolean> {
    // Labels that only this tab has can be named while the service is away.
    const known = (await api.listSpeakers(group).catch(() => [])).map((one) => one.name);
    if (!known.includes(old) || known.includes(given)) return false;
    const answer = await ask(`The group ${group} remembers a voice as ${old}. Is ${given} that same person?`, {
      same: 'The same person: rename them in the group too',
      other: 'Someone else: name only this lane',
    });
    return answer === 'same';
  }

  async function remember(as: string): Promise<void> {
    const enrolled = await enrolVoice(service, as, voice);
    await onEnrolled(enrolled);
    if (enrolled.name !== as) await label(enrolled.name);
  }

  return (
    <>
      <Naming title="Name…" first={name ?? ''} onValue={(given) => attempt(() => rename(given))} />
      {others.length > 0 && (
        <InlineForm
          title="Merge…"
          action="Merge"
          first={others[0].id}
          field={(value, onInput) => (
            <label class="check">
              Merge into
              <select value={value} onChange={(event) => onInput(event.currentTarget.value)}>
                <SpeakerOptions looks={looks} without={id} />
              </select>
            </label>
          )}
          onValue={(into) => attempt(async () => merge(into))}
        />
      )}
      {name && (
        <button
          type="button"
          class="quiet"
          title={`Enrol ${name} in the group ${group}, to be named in other recordings`}
          onClick={() => attempt(() => remember(name))}
        >
          Remember this voice
        </button>
      )}
    </>
  );
}
