// The entry point of a process that runs the networks. It ends when its parent does, as nothing else keeps it alive.
import { readSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { Tensor } from 'onnxruntime-node';
import type { ProcessSetup } from './inference-link.js';
import { readModel } from './model-files.js';
import { type RequestHead, replyTo, SAMPLES_PIPE, type TimedReply, WINDOW_SAMPLES } from './requests.js';
import { openSession, runSession } from './session.js';
import { openSpeakerNetwork } from './speaker-network.js';

const { files, lowPriority }: ProcessSetup = JSON.parse(process.argv[2]);

// A terminal or a service manager signals every process, but the parent needs this one to finish its sessions.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
if (lowPriority) setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

async function openNetworks() {
  const session = await openSession(await readModel(files.segmentation));
  const speaker = files.speaker && (await openSpeakerNetwork(files.speaker));
  // Frees the files' bytes.
  gc?.();
  const segmentation = (samples: Float32Array) =>
    runSession(session, new Tensor(samples, [samples.length / WINDOW_SAMPLES, 1, WINDOW_SAMPLES]));
  return { segmentation, speaker };
}

let networks: Awaited<ReturnType<typeof openNetworks>> | undefined;

function readSamples(length: number): Float32Array {
  const samples = new Float32Array(length);
  for (let offset = 0; offset < samples.byteLength; ) {
    const count = readSync(SAMPLES_PIPE, samples, { offset });
    if (count === 0) throw new Error('The samples of a request were cut short.');
    offset += count;
  }
  return samples;
}

async function run({ network, length }: RequestHead): Promise<Float32Array> {
  // They are read whatever fails later, or the next request would get them.
  const samples = readSamples(length);
  networks ??= await openNetworks();
  const infer = networks[network];
  if (!infer) throw new Error('There is no speaker model.');
  return infer(samples);
}

let reportedMicroseconds = 0;

process.on('message', async (request: RequestHead) => {
  const outcome = await replyTo(run(request));
  const { user, system } = process.cpuUsage();
  const reply: TimedReply = { ...outcome, cpuMilliseconds: (user + system - reportedMicroseconds) / 1000 };
  reportedMicroseconds = user + system;
  process.send?.(reply, () => {});
});
