import type { ComponentChildren, JSX } from 'preact';

interface DownloadsProps<Format extends string> {
  title: string;
  /** The words on each format's button. */
  formats: Partial<Record<Format, string>>;
  busy: boolean;
  onChoose(format: Format): void;
  children?: ComponentChildren;
}

/** The foot of a card: a button for each format. */
export function Downloads<Format extends string>(props: DownloadsProps<Format>): JSX.Element {
  return (
    <div class="row footer" aria-busy={props.busy}>
      <span class="hint">{props.title}</span>
      {Object.entries<string | undefined>(props.formats).map(([format, name]) => (
        <button key={format} type="button" onClick={() => props.onChoose(format as Format)}>
          {name}
        </button>
      ))}
      {props.children}
    </div>
  );
}

export function saveFile(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // Some browsers read it only after their user has chosen a folder.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
