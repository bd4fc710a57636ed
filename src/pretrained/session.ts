import { InferenceSession, type Tensor } from 'onnxruntime-node';

export function openSession(model: Uint8Array): Promise<InferenceSession> {
  return InferenceSession.create(model, {
    // With one thread, sums are always taken in the same order.
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    // It would keep a plan for each length of input, of which there are a thousand, and it gains no speed.
    enableMemPattern: false,
    // Errors reach the caller as exceptions.
    logSeverityLevel: 4,
  });
}

/** Runs a network that has one input and one output. It blocks the thread, although it returns a promise. */
export async function runSession(session: InferenceSession, input: Tensor): Promise<Float32Array> {
  const outputs = await session.run({ [session.inputNames[0]]: input });
  return outputs[session.outputNames[0]].data as Float32Array;
}
