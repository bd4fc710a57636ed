import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Api, Defaults, ModelInfo } from '../src/client/index.js';
import type { Choices } from './choices.js';
import type { Questions } from './questions.js';

/** The service is wherever this page came from, behind a proxy's prefix too. */
export const serviceUrl: string = new URL('.', location.href).href;

/** What signing in gives. */
export interface Access {
  api: Api;
  key: string | undefined;
  defaults: Defaults;
  models: ModelInfo[];
}

export interface Service extends Access, Questions {
  choices: Choices;
  choose(change: Partial<Choices>): void;
  reloadModels(): Promise<void>;
  onKeyRefused(): void;
}

export const ServiceContext = createContext<Service>(undefined as never);

export function useService(): Service {
  return useContext(ServiceContext);
}
