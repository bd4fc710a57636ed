// The entry point of a process that runs the networks. It ends when its parent does, as nothing else keeps it alive.
import { constants, getPriority, setPriority } from 'node:os';
import { Tensor } from 'onnxruntime-node';
import type { ProcessSetup } from './inference-link.js';
import { readModel } from './model-files.js';
import { type NetworkRequest, replyTo, type TimedReply } from './requests.js';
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
  const segmentation = (samples: Float32Array) => runSession(session, new Tensor(samples, [1, 1, samples.length]));
  return { segmentation, speaker };
}

let networks: Awaited<ReturnType<typeof openNetworks>> | undefined;

async function run({ network, samples }: NetworkRequest): Promise<Float32Array> {
  networks ??= await openNetworks();
  const infer = networks[network];
  if (!infer) throw new Error('There is no speaker model.');
  return infer(samples);
}

let reportedMicroseconds = 0;

process.on('message', async (request: NetworkRequest) => {
  const outcome = await replyTo(run(request));
  const { user, system } = process.cpuUsage();
  const reply: TimedReply = { ...outcome, cpuMilliseconds: (user + system - reportedMicroseconds) / 1000 };
  reportedMicroseconds = user + system;
  process.send?.(reply, () => {});
});
