import type { Api, ExportFormat, TranscriptFormat } from '../src/client/index.js';

/** A result that the service holds, whether a job or a session made it. */
export interface Stored {
  export(format: ExportFormat): Promise<string>;
  label(transcript: File, format: TranscriptFormat): Promise<string>;
  erase(): Promise<void>;
}

export function storedJob(api: Api, id: string): Stored {
  return {
    export: (format) => api.exportResult(id, format),
    label: (transcript, format) => api.labelTranscript(id, transcript, format),
    erase: () => api.deleteJob(id),
  };
}

export function storedSession(api: Api, id: string): Stored {
  return {
    export: (format) => api.exportSessionResult(id, format),
    label: (transcript, format) => api.labelSessionTranscript(id, transcript, format),
    erase: () => api.deleteSession(id),
  };
}
