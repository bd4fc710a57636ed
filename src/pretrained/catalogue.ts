/** A file on the Hugging Face hub, pinned to its exact contents. */
export interface HubModel {
  name: string;
  repository: string;
  revision: string;
  file: string;
  bytes: number;
  sha256: string;
}

export const SEGMENTATION: HubModel = {
  name: 'pyannote-segmentation-3.0',
  repository: 'onnx-community/pyannote-segmentation-3.0',
  revision: '733a93b6473d019a773298e08cefa686894b1854',
  file: 'onnx/model.onnx',
  bytes: 5_986_908,
  sha256: '057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25',
};

export const CAMPPLUS: HubModel = {
  name: 'campplus',
  repository: 'csukuangfj/speaker-embedding-models',
  revision: '0743f301363dec56491a490f6d6cbc9d67f9a3bf',
  file: '3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx',
  bytes: 28_281_164,
  sha256: 'aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2',
};
