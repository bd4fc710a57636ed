import { PbfReader } from 'pbf';

/** The numbers of `ModelProto.metadata_props` and of an entry's two fields, from onnx.proto. */
const [METADATA_PROPS, KEY, VALUE] = [14, 1, 2];

/** The notes that an ONNX file's maker left in it, which onnxruntime-node does not pass on. */
export function readOnnxMetadata(model: Uint8Array): Map<string, string> {
  const reader = new PbfReader(model);
  const readEntry = (field: number, entry: string[]) => {
    if (field === KEY || field === VALUE) entry[field] = reader.readString();
  };
  return reader.readFields((field, metadata) => {
    if (field !== METADATA_PROPS) return;
    const entry = reader.readMessage(readEntry, ['', '', '']);
    metadata.set(entry[KEY], entry[VALUE]);
  }, new Map<string, string>());
}
