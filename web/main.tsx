import { type JSX, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Api, type ModelInfo } from '../src/client/index.js';
import { isUnauthorized } from './attempts.js';
import { Problem } from './controls.js';
import { Files } from './files.js';
import { Live } from './live.js';
import { Models } from './models.js';
import { type Choices, type Service, ServiceContext, serviceUrl } from './service.js';
import { Speakers } from './speakers.js';

const pages = { '#live': 'Live', '#files': 'Files', '#speakers': 'Speakers and models' };
const currentPage = (): string => (location.hash in pages ? location.hash : '#live');

function Console(): JSX.Element {
  const [page, setPage] = useState(currentPage);
  const [access, setAccess] = useState<Pick<Service, 'api' | 'key' | 'models'>>();
  const [needsKey, setNeedsKey] = useState(false);
  const [problem, setProblem] = useState<string>();
  const [choices, setChoices] = useState<Choices>({ mode: 'open', speakers: '', model: '', group: 'console' });

  async function signIn(key: string | undefined): Promise<void> {
    try {
      const api = new Api(serviceUrl, { key });
      const models: ModelInfo[] = await api.listModels();
      if (key) sessionStorage.setItem('key', key);
      setAccess({ api, key, models });
      setNeedsKey(false);
      setProblem(undefined);
    } catch (error) {
      if (!isUnauthorized(error)) return setProblem((error as Error).message);
      setNeedsKey(true);
      setProblem(key && 'The service does not know that key.');
    }
  }

  function forgetKey(): void {
    sessionStorage.removeItem('key');
    location.reload();
  }

  useEffect(() => {
    addEventListener('hashchange', () => setPage(currentPage()));
    void signIn(sessionStorage.getItem('key') ?? undefined);
  }, []);

  const service: Service | undefined = access && {
    ...access,
    choices,
    choose: (change) => setChoices((old) => ({ ...old, ...change })),
    reloadModels: () => signIn(access.key),
    askForKey: () => setNeedsKey(true),
  };

  return (
    <>
      <header>
        <h1>
          <img src="assets/icon.svg" alt="" width="24" height="24" />
          whospoke
        </h1>
        <nav hidden={needsKey}>
          {Object.entries(pages).map(([hash, title]) => (
            <a key={hash} href={hash} aria-current={hash === page ? 'page' : undefined}>
              {title}
            </a>
          ))}
        </nav>
        {access?.key && (
          <button type="button" class="quiet" onClick={forgetKey}>
            Forget key
          </button>
        )}
        <a href="docs">API reference</a>
      </header>
      <main>
        {needsKey && <KeyPrompt onKey={signIn} />}
        <Problem text={problem} />
        {/* Pages are hidden and not removed, so that a session or an upload goes on behind another. */}
        {service && (
          <ServiceContext.Provider value={service}>
            <div class="page" hidden={needsKey || page !== '#live'}>
              <Live />
            </div>
            <div class="page" hidden={needsKey || page !== '#files'}>
              <Files isShown={!needsKey && page === '#files'} />
            </div>
            {!needsKey && page === '#speakers' && (
              <div class="page">
                <Speakers />
                <Models />
              </div>
            )}
          </ServiceContext.Provider>
        )}
      </main>
    </>
  );
}

function KeyPrompt({ onKey }: { onKey: (key: string) => void }): JSX.Element {
  const [key, setKey] = useState('');
  function submit(event: Event): void {
    event.preventDefault();
    onKey(key.trim());
  }
  return (
    <form class="card" onSubmit={submit}>
      <h2>This service needs a key</h2>
      <p class="hint">Ask whoever runs it for one of its API keys. It is kept until you close this tab.</p>
      <div class="row fields">
        <label>
          API key
          <input type="password" required value={key} onInput={(event) => setKey(event.currentTarget.value)} />
        </label>
        <button type="submit" class="primary">
          Continue
        </button>
      </div>
    </form>
  );
}

render(<Console />, document.body);
