import type { JSX } from 'preact';
import type { GroupInfo } from '../src/client/index.js';
import { Problem } from './controls.js';
import { count } from './format.js';
import { useListing } from './listing.js';
import { useService } from './service.js';

const MAX_GROUPS = 100;

/** A button for each group, with the one in use pressed. The list is fetched again when `lastChange` is replaced. */
export function Groups({ lastChange }: { lastChange: object | undefined }): JSX.Element {
  const { api, choices, choose } = useService();
  const { items = [], problem } = useListing(async () => {
    const found: GroupInfo[] = [];
    for await (const group of api.listGroups()) if (found.push(group) > MAX_GROUPS) break;
    return found;
  }, lastChange);
  const listed: { name: string; speakers?: number }[] = items.slice(0, MAX_GROUPS);
  // A group with nobody in it is not stored.
  if (!listed.some(({ name }) => name === choices.group)) listed.push({ name: choices.group });
  return (
    <section class="card" aria-label="Groups">
      <h2>Groups</h2>
      <p class="hint">
        Sessions and files use one group at a time. To start another
        {items.length > MAX_GROUPS && ', or to use one that is not listed'}, type its name under Group.
      </p>
      <Problem text={problem} />
      <div class="row groups">
        {listed.map(({ name, speakers }) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === choices.group}
            onClick={() => choose({ group: name })}
          >
            {name}{' '}
            <span class="hint">
              {[speakers && count(speakers, 'speaker'), name === choices.group && 'in use'].filter(Boolean).join(' · ')}
            </span>
          </button>
        ))}
      </div>
    </section>
  );
}
