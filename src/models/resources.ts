/** What recognises a person's voice. It means something only to the model that made it. */
export interface Voiceprint {
  direction: Float32Array;
  /** The clear speech that it rests on. */
  seconds: number;
  /** The weights that made it. One without is taken to be of the model that is named with it, or else of the first built-in one. */
  model?: string;
  /** If a large speaker model made it, the same speech by whospoke's own embedding, so that it serves both presets. */
  own?: Voiceprint;
}

/** Those of a result's speakers, by id. */
export type SpeakerVoiceprints = Record<string, Voiceprint>;

export interface KnownSpeaker {
  name: string;
  voiceprint: Voiceprint;
}

/** A model as it is stored, and as it travels to a thread or a process. */
export interface ModelFile {
  id: string;
  sha256: string;
  bytes: Uint8Array;
}

/** A pretrained network on this machine's disk. */
export interface NetworkFile {
  id: string;
  path: string;
  sha256: string;
}

export interface NetworkFiles {
  segmentation: NetworkFile;
  speaker?: NetworkFile;
}

/** What the options `model`, `group` and `preset` stand for, once looked up. */
export interface Resources {
  model?: ModelFile;
  known?: KnownSpeaker[];
  /** For a task under `preset=accurate`. A stream uses the networks that its thread is connected to. */
  networkFiles?: NetworkFiles;
}
