/** A line for standard error. It names the file that it is about, unless the message already does. */
export function noteOf(kind: 'warning' | 'error', message: string, path?: string): string {
  return `${kind}: ${path === undefined || message.includes(path) ? '' : `${path}: `}${message}\n`;
}

export function warn(message: string, path?: string): void {
  process.stderr.write(noteOf('warning', message, path));
}
