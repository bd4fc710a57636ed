import type { Speaker, SpeakerEvent } from '../src/client/index.js';
import type { SpeakerEdit } from './lane-actions.js';

/**
 * The names and merges that a user gave during a session, as edits of the speakers who are `present` now. The session
 * may since have merged some of those whom it `announced`, or left them with no speech.
 */
export function editsThatFit(
  edits: readonly SpeakerEdit[],
  announced: Iterable<SpeakerEvent>,
  present: readonly Speaker[],
): SpeakerEdit[] {
  const mergedInto = new Map([...announced].map(({ id, merged_into }) => [id, merged_into]));
  function heirOf(id: string): string | undefined {
    const into = mergedInto.get(id);
    return into ? heirOf(into) : present.find((speaker) => speaker.id === id)?.id;
  }
  return edits.flatMap((edit): SpeakerEdit[] => {
    const speaker = heirOf(edit.speaker);
    if (!speaker) return [];
    if (edit.op === 'name') return [{ ...edit, speaker }];
    const into = heirOf(edit.into);
    if (!into || into === speaker) return [];
    mergedInto.set(speaker, into);
    return [{ op: 'merge', speaker, into }];
  });
}
