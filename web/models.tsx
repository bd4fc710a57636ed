import type { JSX } from 'preact';
import { useAttempts } from './attempts.js';
import { FileButton, Problem } from './controls.js';
import { saveFile } from './downloads.js';
import { withoutExtension } from './format.js';
import { useService } from './service.js';

export function Models(): JSX.Element {
  const { api, models, reloadModels, choices, choose } = useService();
  const { problem, busy, attempt } = useAttempts();

  async function add(file: File): Promise<void> {
    const id =
      withoutExtension(file.name)
        .replace(/[^\w.-]+/g, '-')
        .replace(/^[._-]+/, '')
        .slice(0, 64) || 'model';
    const isTaken = models.some((model) => model.id === id && !model.built_in);
    if (!isTaken || confirm(`Replace the model ${id}?`)) await api.importModel(id, file).then(reloadModels);
  }

  async function remove(id: string): Promise<void> {
    if (!confirm(`Delete the model ${id}?`)) return;
    await api.deleteModel(id);
    if (choices.model === id) choose({ model: '' });
    await reloadModels();
  }

  const download = async (id: string) => saveFile(`${id}.whospoke`, await api.downloadModel(id));

  return (
    <section class="card" aria-busy={busy}>
      <div class="row status">
        <h2>Models</h2>
        <FileButton disabled={busy} onFile={(file) => attempt(() => add(file))}>
          Import a model
        </FileButton>
      </div>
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
