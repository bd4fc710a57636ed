import {
  type Api,
  applyEdits,
  type Edit,
  type ExportFormat,
  type Result,
  type ResultOf,
  type TaggedResult,
  type TranscriptFormat,
} from '../src/client/index.js';

/** A result as it stands, and how many steps of editing can be undone. */
export interface Version extends TaggedResult {
  steps: number;
}

/** Holds a result and its edits. A change fails if the result is no longer the version that was seen. */
export interface History {
  read(): Promise<Version>;
  edit(edits: Edit[], seen: Version): Promise<Version>;
  undo(steps: number, seen: Version): Promise<Version>;
}

/** A result that the service holds, whether a job or a session made it. */
export interface Stored extends History {
  of: ResultOf;
  export(format: ExportFormat): Promise<string>;
  label(transcript: File, format: TranscriptFormat): Promise<string>;
  erase(): Promise<void>;
}

export function storedJob(api: Api, id: string): Stored {
  return {
    ...storedHistory(api, { job: id }),
    export: (format) => api.exportResult(id, format),
    label: (transcript, format) => api.labelTranscript(id, transcript, format),
    erase: () => api.deleteJob(id),
  };
}

export function storedSession(api: Api, id: string): Stored {
  return {
    ...storedHistory(api, { session: id }),
    export: (format) => api.exportSessionResult(id, format),
    label: (transcript, format) => api.labelSessionTranscript(id, transcript, format),
    erase: () => api.deleteSession(id),
  };
}

function storedHistory(api: Api, of: ResultOf): History & { of: ResultOf } {
  return {
    of,
    async read() {
      const [tagged, steps] = await Promise.all([api.getResult(of), api.listEdits(of)]);
      return { ...tagged, steps: steps.length };
    },
    async edit(edits, seen) {
      return { ...(await api.editResult(of, edits, { ifMatch: seen.etag })), steps: seen.steps + 1 };
    },
    async undo(steps, seen) {
      return { ...(await api.undoEdits(of, { steps, ifMatch: seen.etag })), steps: seen.steps - steps };
    },
  };
}

/** For labels that only this tab has. */
export function historyInTab(original: Result): History {
  let steps: Edit[][] = [];
  async function moveTo(next: Edit[][]): Promise<Version> {
    const result = applyEdits(original, next.flat());
    steps = next;
    return { result, etag: '', steps: steps.length };
  }
  return {
    read: () => moveTo(steps),
    edit: (edits) => moveTo([...steps, edits]),
    undo: (count) => moveTo(steps.slice(0, -count)),
  };
}
