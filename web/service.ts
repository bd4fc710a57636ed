import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Api, ModelInfo } from '../src/client/index.js';

/** The service is wherever this page came from, behind a proxy's prefix too. */
export const serviceUrl: string = new URL('.', location.href).href;

/** What the user has chosen for the next session or job. Empty text leaves it to the service. */
export interface Choices {
  mode: 'open' | 'telephone';
  speakers: string;
  model: string;
  group: string;
}

export interface Service {
  api: Api;
  key: string | undefined;
  models: ModelInfo[];
  choices: Choices;
  choose(change: Partial<Choices>): void;
  reloadModels(): Promise<void>;
  askForKey(): void;
}

export const ServiceContext = createContext<Service>(undefined as never);

export function useService(): Service {
  return useContext(ServiceContext);
}

/** Only the tuned method counts speakers and knows them by name. */
export function isTuned({ models, choices }: Service): boolean {
  return (models.find(({ id }) => id === choices.model)?.kind ?? 'tuned') === 'tuned';
}

export function optionsOf(service: Service): {
  mode?: Choices['mode'];
  speakers?: string;
  model?: string;
  group?: string;
} {
  const { mode, speakers, model, group } = service.choices;
  return isTuned(service) ? { mode, speakers: speakers || undefined, model: model || undefined, group } : { model };
}

/** Gives the name as the service stores it. */
export async function enrolVoice(service: Service, name: string, recording: Blob): Promise<string> {
  const { group, model } = service.choices;
  const options = isTuned(service) && model ? { model } : {};
  return (await service.api.enrolSpeaker(group, name, recording, options)).name;
}
