import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { modelOf, presetOf, usableModels } from './choices.js';
import { useService } from './service.js';

const PRESETS = { tuned: 'Tuned', accurate: 'Accurate', paper: 'Paper' };

type Changed = { currentTarget: HTMLInputElement | HTMLSelectElement };

/** The choices for the next session or job. */
export function Options({ disabled = false, forFiles = false }): JSX.Element {
  const service = useService();
  const { choices, choose } = service;
  const isPaper = presetOf(service) === 'paper';
  const canTranscribe = forFiles && service.defaults.can_transcribe;
  const models = usableModels(service);
  const set = (name: keyof typeof choices) => (event: Changed) => choose({ [name]: event.currentTarget.value.trim() });
  const checkbox = (name: 'keepVoiceprints' | 'splitChannels' | 'transcribe', label: string, isOff = false) => (
    <label class="check">
      <input
        type="checkbox"
        disabled={isOff}
        checked={choices[name]}
        onChange={() => choose({ [name]: !choices[name] })}
      />
      {label}
    </label>
  );
  return (
    <>
      <fieldset class="options" disabled={disabled}>
        <label>
          Audio
          <select value={choices.mode} onChange={set('mode')}>
            <option value="open">Any talk</option>
            <option value="telephone">Phone call</option>
          </select>
        </label>
        <label>
          Speakers
          <input
            type="number"
            min={1}
            placeholder="Auto"
            disabled={isPaper}
            value={choices.speakers}
            onInput={set('speakers')}
          />
        </label>
        <label>
          Preset
          <select value={presetOf(service)} onChange={set('preset')}>
            {Object.entries(PRESETS).map(([preset, title]) => (
              <option key={preset} value={preset}>
                {title}
              </option>
            ))}
          </select>
        </label>
        <label>
          Model
          <select value={modelOf(service) ?? ''} disabled={models.length === 0} onChange={set('model')}>
            <option value="">Default</option>
            {models.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </label>
        <GroupField disabled={isPaper} />
      </fieldset>
      <div class="row checks">
        {checkbox('keepVoiceprints', 'Keep voiceprints with the result', disabled || isPaper)}
        {forFiles &&
          checkbox('splitChannels', choices.mode === 'telephone' ? 'Keep the sides apart' : 'Keep the channels apart')}
        {canTranscribe && checkbox('transcribe', 'Transcribe')}
        {canTranscribe && choices.transcribe && (
          <input
            aria-label="Language"
            placeholder="Language, such as en"
            size={18}
            value={choices.language}
            onInput={set('language')}
          />
        )}
      </div>
    </>
  );
}

export function GroupField({ disabled = false }): JSX.Element {
  const { choices, choose } = useService();
  const [draft, setDraft] = useState<string>();
  function commit({ currentTarget }: Changed): void {
    choose({ group: currentTarget.value.trim() || choices.group });
    setDraft(undefined);
  }
  return (
    <label>
      Group
      <input
        maxLength={64}
        disabled={disabled}
        value={draft ?? choices.group}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onChange={commit}
      />
    </label>
  );
}
