import { useState } from 'preact/hooks';
import type { Defaults, JobOptions, ModelInfo } from '../src/client/index.js';
import { hasCode } from './messages.js';
import type { Service } from './service.js';

/** What the user has chosen for the next session or job. Empty text leaves it to the service. */
export interface Choices {
  mode: 'open' | 'telephone';
  preset: Defaults['preset'] | '';
  speakers: string;
  model: string;
  group: string;
  keepVoiceprints: boolean;
  splitChannels: boolean;
  transcribe: boolean;
  language: string;
}

const FIRST_CHOICES: Choices = {
  mode: 'open',
  preset: '',
  speakers: '',
  model: '',
  group: 'console',
  keepVoiceprints: false,
  splitChannels: false,
  transcribe: false,
  language: '',
};

/** Choices that outlast a reload. A group's name is its owner's, so with a key they are kept only as long as the key. */
export function useChoices(key: string | undefined): [Choices, Service['choose']] {
  const storage = key ? sessionStorage : localStorage;
  const [choices, setChoices] = useState<Choices>(() => ({
    ...FIRST_CHOICES,
    ...JSON.parse(storage.getItem('choices') ?? '{}'),
  }));
  function choose(change: Partial<Choices>): void {
    setChoices((old) => {
      const next = { ...old, ...change };
      // The number of speakers belongs to one recording. It would spoil the next visit's without anyone noticing.
      storage.setItem('choices', JSON.stringify({ ...next, speakers: '' }));
      return next;
    });
  }
  return [choices, choose];
}

export function presetOf({ choices, defaults }: Service): Defaults['preset'] {
  return choices.preset || defaults.preset;
}

/** The models that the chosen method can use. The published method for calls trains on the call, and uses none. */
export function usableModels(service: Service): ModelInfo[] {
  const isPaper = presetOf(service) === 'paper';
  if (isPaper && service.choices.mode === 'telephone') return [];
  return service.models.filter(({ kind }) => kind === (isPaper ? 'open-paper' : 'tuned'));
}

export function modelOf(service: Service): string | undefined {
  return usableModels(service).find(({ id }) => id === service.choices.model)?.id;
}

export function sessionOptions(service: Service): JobOptions {
  const { mode, speakers, group, keepVoiceprints } = service.choices;
  const method = { mode, preset: presetOf(service), model: modelOf(service) };
  // The published methods neither count speakers nor know them by name.
  return method.preset === 'paper'
    ? method
    : { ...method, speakers: speakers || undefined, group, keep_voiceprints: keepVoiceprints };
}

export function jobOptions(service: Service): JobOptions {
  const { splitChannels, transcribe, language } = service.choices;
  const words = transcribe && service.defaults.can_transcribe && { transcribe, language: language || undefined };
  return { ...sessionOptions(service), split_channels: splitChannels, ...words };
}

/** Starts a session or job. If the group's voiceprints do not suit its model, it runs without names and says so. */
export async function withNamesIfPossible<Options extends { group?: string }, Started>(
  options: Options,
  start: (options: Options) => Promise<Started>,
  onNotice: (notice: string) => void,
): Promise<Started> {
  try {
    return await start(options);
  } catch (error) {
    if (!hasCode(error, 'group_model')) throw error;
    onNotice(
      `Nobody is named, because people in the group ${options.group} were enrolled with another model. ` +
        'For names, go back to that one, or enrol them in a new group.',
    );
    return start({ ...options, group: undefined });
  }
}
