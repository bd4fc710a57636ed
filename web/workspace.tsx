import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useChoices } from './choices.js';
import { Files } from './files.js';
import { Live } from './live.js';
import { Models } from './models.js';
import { useQuestions } from './questions.js';
import { type Access, ServiceContext } from './service.js';
import { Speakers } from './speakers.js';

interface WorkspaceProps {
  access: Access;
  page: string;
  onKeyRefused(): void;
}

/** The pages of one owner. All that they hold and all that they run goes when this does. */
export function Workspace({ access, page, onKeyRefused }: WorkspaceProps): JSX.Element {
  const [choices, choose] = useChoices(access.key);
  const [models, setModels] = useState(access.models);
  const [questions, dialog] = useQuestions();
  const reloadModels = () => access.api.listModels().then(setModels);
  return (
    <ServiceContext.Provider value={{ ...access, ...questions, models, choices, choose, reloadModels, onKeyRefused }}>
      {/* Pages are hidden and not removed, so that a session or an upload goes on behind another. */}
      <Live isShown={page === '#live'} />
      <div class="page" hidden={page !== '#files'}>
        <Files isShown={page === '#files'} />
      </div>
      <div class="page" hidden={page !== '#speakers'}>
        <Speakers isShown={page === '#speakers'} />
        <Models />
      </div>
      {dialog}
    </ServiceContext.Provider>
  );
}
