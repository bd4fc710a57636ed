/** What recognises a person's voice. It means something only to the model that made it. */
export interface Voiceprint {
  direction: Float32Array;
  /** The clear speech that it rests on. */
  seconds: number;
}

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

/** What the options `model` and `group` stand for, once looked up in the store. */
export interface Resources {
  model?: ModelFile;
  known?: KnownSpeaker[];
}
