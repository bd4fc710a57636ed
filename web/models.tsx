import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAttempts } from './attempts.js';
import { FileButton, Problem } from './controls.js';
import { saveFile } from './downloads.js';
import { withoutExtension } from './format.js';
import { useService } from './service.js';

export function Models(): JSX.Element {
  const { api, models, reloadModels } = useService();
  const { problem, busy, attempt } = useAttempts();
  const [chosen, setChosen] = useState<{ file: File; id: string }>();

  /** The file's name as far as a model's can hold it, and not one that is in use. */
  function suggestId({ name }: File): string {
    const words = withoutExtension(name)
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .match(/[a-z\d][\w.]*/gi);
    const plain = words?.join('-').slice(0, 60) ?? '';
    let id = plain;
    for (let copy = 2; models.some((model) => model.id === id); copy++) id = `${plain}-${copy}`;
    return id;
  }

  async function add(file: File, id: string): Promise<void> {
    const taken = models.find((model) => model.id === id);
    if (taken?.built_in) throw new Error(`A built-in model is called ${id}. Give yours another name.`);
    if (taken && !confirm(`Replace the model ${id}?`)) return;
    await api.importModel(id, file);
    setChosen(undefined);
    await reloadModels();
  }

  function submit(event: Event): void {
    event.preventDefault();
    if (chosen) void attempt(() => add(chosen.file, chosen.id.trim()));
  }

  async function remove(id: string): Promise<void> {
    if (!confirm(`Delete the model ${id}?`)) return;
    await api.deleteModel(id);
    await reloadModels();
  }

  const download = async (id: string) => saveFile(`${id}.whospoke`, await api.downloadModel(id));

  return (
    <section class="card" aria-busy={busy}>
      <div class="row status">
        <h2>Models</h2>
        <FileButton disabled={busy} onFile={(file) => setChosen({ file, id: suggestId(file) })}>
          Import a model
        </FileButton>
      </div>
      {chosen && (
        <form class="row fields" onSubmit={submit}>
          <label>
            Name for {chosen.file.name}
            <input
              required
              maxLength={64}
              value={chosen.id}
              onInput={(event) => setChosen({ ...chosen, id: event.currentTarget.value })}
            />
          </label>
          <button type="submit" class="primary" disabled={busy}>
            Import
          </button>
          <button type="button" onClick={() => setChosen(undefined)}>
            Cancel
          </button>
          <p class="hint">Use the letters a to z, digits, dots, dashes and underscores.</p>
        </form>
      )}
      <Problem text={problem} />
      <ul class="list">
        {models.map(({ id, built_in, kind, bytes, card }) => (
          <li key={id}>
            <div>
              <h3>{id}</h3>
              <p class="hint">
                {built_in ? 'Built in' : 'Yours'} · {kind} · {(bytes / 1e6).toFixed(1)} MB
              </p>
              <p class="hint">{card.data}</p>
            </div>
            {!built_in && (
              <button type="button" aria-label={`Delete ${id}`} onClick={() => attempt(() => remove(id))}>
                Delete
              </button>
            )}
            <button type="button" aria-label={`Download ${id}`} onClick={() => attempt(() => download(id))}>
              Download
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
