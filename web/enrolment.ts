import type { Api, Enrolment, EnrolOptions, VoiceSource } from '../src/client/index.js';
import { modelOf, presetOf } from './choices.js';
import { isSameName } from './format.js';
import { hasCode } from './messages.js';
import type { Service } from './service.js';

/** A voiceprint that a result has kept is tried first, since it needs no audio. */
export interface Voice {
  kept?: VoiceSource;
  recording?: () => Promise<Blob>;
}

export interface Enrolled {
  /** As the group has it, which a question may have changed. */
  name: string;
  /** What was done, in words. */
  news: string;
  warning?: string;
}

type Request = (voice: Blob | VoiceSource, options: EnrolOptions) => ReturnType<Api['enrolSpeaker']>;

/** Enrols in the chosen group. Nobody's voiceprint is replaced or added to without a question. */
export async function enrolVoice(service: Service, name: string, voice: Voice): Promise<Enrolled> {
  const { api, ask, askName } = service;
  const { group } = service.choices;
  const known = await api.listSpeakers(group);
  const namesake = known.find((one) => one.name === name) ?? known.find((one) => isSameName(one.name, name));
  const enrol = (as: string, replace: boolean) =>
    send(service, voice, known.length === 0, (from, options) =>
      api.enrolSpeaker(group, as, from, { ...options, replace }),
    );
  if (!namesake) return settleLikeness(service, await enrol(name, false), voice);
  const answer = await ask(`The group ${group} already has someone called ${namesake.name}. Is this the same person?`, {
    add: 'The same person: add this speech',
    replace: 'The same person: replace their voiceprint',
    other: 'Someone else',
  });
  if (answer === 'add') return addSpeech(service, namesake.name, voice);
  if (answer === 'replace') return enrolled(await enrol(namesake.name, true), group);
  return enrolVoice(service, await askName('Give them a name that tells the two apart.', name), voice);
}

export async function addSpeech(service: Service, name: string, voice: Voice): Promise<Enrolled> {
  const { group } = service.choices;
  const added = await send(service, voice, false, (from, options) => service.api.addSpeech(group, name, from, options));
  return { ...enrolled(added, group), news: `The speech is added to ${added.name} in the group ${group}.` };
}

/** One person under two names is called by neither, so the user may drop one of them there and then. */
async function settleLikeness(service: Service, enrolment: Enrolment, voice: Voice): Promise<Enrolled> {
  const { api, ask } = service;
  const { group } = service.choices;
  const { name } = enrolment;
  const other = enrolment.warnings?.find(({ code }) => code === 'similar_voice')?.speaker;
  if (!other) return enrolled(enrolment, group);
  const question = `${name} is now enrolled in the group ${group}, but sounds much like ${other}. Are they one person? A name that is erased also leaves stored results.`;
  const answer = await ask(question, {
    two: 'Two people: keep both',
    old: `One person, ${other}: erase ${name}`,
    new: `One person, ${name}: erase ${other}`,
  }).catch(() => 'two');
  if (answer === 'two') return enrolled(enrolment, group);
  await api.eraseSpeaker(group, answer === 'old' ? name : other);
  if (answer === 'old') return addSpeech(service, other, voice);
  return enrolled({ ...enrolment, warnings: enrolment.warnings?.filter(({ speaker }) => speaker !== other) }, group);
}

function enrolled({ name, warnings }: Enrolment, group: string): Enrolled {
  const warning = warnings?.map(({ message }) => message).join(' ');
  return { name, news: `${name} is enrolled in the group ${group}.`, warning };
}

/** A new group takes the chosen model. Any other has its own. */
async function send(service: Service, voice: Voice, isNewGroup: boolean, request: Request): Promise<Enrolment> {
  const { kept, recording } = voice;
  try {
    if (kept) return await request(kept, {});
  } catch (error) {
    if (!recording || !hasCode(error, 'no_voiceprint', 'group_model')) throw error;
  }
  if (!recording) throw new Error('Neither the sound nor a voiceprint of this speaker is kept.');
  const preset = presetOf(service);
  const model = isNewGroup && preset !== 'paper' ? modelOf(service) : undefined;
  return request(await recording(), { model, preset: preset === 'accurate' ? preset : undefined });
}
