import { type JSX, render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Api } from '../src/client/index.js';
import { Problem, Reconnecting } from './controls.js';
import { hasUnfinishedWork } from './leaving.js';
import { explain, hasCode } from './messages.js';
import { patiently } from './patience.js';
import { type Access, serviceUrl } from './service.js';
import { Workspace } from './workspace.js';

const pages = { '#live': 'Live', '#files': 'Files', '#speakers': 'Speakers and models' };
const currentPage = (): string => (location.hash in pages ? location.hash : '#live');

function Console(): JSX.Element {
  const [page, setPage] = useState(currentPage);
  const [access, setAccess] = useState<Access>();
  const [needsKey, setNeedsKey] = useState(false);
  const [isAway, setIsAway] = useState(false);
  const [problem, setProblem] = useState<string>();
  const current = useRef(access);
  current.current = access;

  async function signIn(key: string | undefined): Promise<void> {
    try {
      const api = new Api(serviceUrl, { key });
      const ask = () => Promise.all([api.listModels(), api.getDefaults()]);
      const [models, defaults] = await patiently(ask, undefined, setIsAway);
      if (key) sessionStorage.setItem('key', key);
      setAccess({ api, key, models, defaults });
      setNeedsKey(false);
      setProblem(undefined);
    } catch (error) {
      if (hasCode(error, 'unauthorized')) signOut(key && 'The service does not know that key.');
      else setProblem(explain(error));
    }
  }

  /** Whoever signs in next may be another owner, so nothing of this one stays. */
  function signOut(reason?: string): void {
    sessionStorage.removeItem('key');
    sessionStorage.removeItem('choices');
    setAccess(undefined);
    setNeedsKey(true);
    setProblem(reason);
  }

  function forgetKey(): void {
    if (!hasUnfinishedWork() || confirm('A session or an upload is under way. End it, and forget the key?')) signOut();
  }

  function onKeyRefused(): void {
    // A refusal may come late, when another owner has signed in.
    if (current.current === access) signOut(access?.key && 'The service no longer accepts your key.');
  }

  useEffect(() => {
    addEventListener('hashchange', () => setPage(currentPage()));
    void signIn(sessionStorage.getItem('key') ?? undefined);
  }, []);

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
        <a href="docs" target="_blank" rel="noopener">
          API reference
        </a>
      </header>
      <main>
        {needsKey && <KeyPrompt onKey={signIn} />}
        <Problem text={problem} />
        <Reconnecting when={isAway} />
        {access && <Workspace key={access.key} {...{ access, page, onKeyRefused }} />}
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
