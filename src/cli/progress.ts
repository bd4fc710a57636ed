export type ReportProgress = (share: number, label: string) => void;
/** Writes whole lines above the bar. */
export type Print = (stream: NodeJS.WriteStream, text: string) => void;

/** Runs long work behind a progress bar on standard error. Off a terminal nothing is drawn. */
export async function withProgress<T>(work: (report: ReportProgress, print: Print) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY)
    return work(
      () => {},
      (stream, text) => stream.write(text),
    );
  const { SingleBar } = await import('cli-progress');
  const bar = new SingleBar({
    format: '{bar} {percentage}% {label}',
    barsize: 30,
    clearOnComplete: true,
    linewrap: true,
  });
  bar.start(1, 0, { label: '' });
  try {
    return await work(
      (share, label) => bar.update(share, { label }),
      (stream, text) => {
        bar.stop();
        stream.write(text);
        bar.start(1, bar.getProgress(), { label: '' });
      },
    );
  } finally {
    bar.stop();
  }
}
