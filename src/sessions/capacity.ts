import type { StreamPlan } from '../workers/commands.js';
import { isOwedRoom } from './shares.js';

export const SAMPLE_SECONDS = 0.5;
/** The share of each sample in the load, which so follows a change in about 2 seconds and ignores one pause. */
const SMOOTHING = 0.25;
/** A session that has sent audio this lately is a part of the measured load. */
const SEEN_SAMPLES = 3 / SAMPLE_SECONDS;
/** One that is new, silent or cut off keeps its room for this long. */
const EXPECTED_SAMPLES = 10 / SAMPLE_SECONDS;
/** Telephony comes in five times as many messages. */
const G711_WEIGHT = 1.4;
/** What the pretrained networks add to each signal, which they spend in processes of their own. */
const ACCURATE_WEIGHT = 9;
/** What decoding adds to a session, whether or not its channels are split. */
const OPUS_WEIGHT = 1.2;
/** No live source sends more. Past this a session is a flood, which takes its turn with the others and no more. */
const MESSAGES_PER_SECOND = 100;
/** Far more than a message takes. What the main thread does beyond it, such as an upload, is not the sessions' load. */
const SECONDS_PER_MESSAGE = 100e-6;

/** No session costs this many times what is assumed. Past it, the threads are busy with sessions that come and go. */
const MOST_COST_RATIO = 10;

/** For this much of their first work the threads are also compiling, which says nothing of what sessions cost. */
const WARM_UP_SECONDS = 4;

/** How far past the limit the load may go for owners who have less than their share. The default stays under 1. */
const STRETCH = 1.25;

/** Each split channel is the work of a session. */
export function signalsOf({ format, options }: Pick<StreamPlan, 'format' | 'options'>): number {
  return options.split_channels ? format.channels : 1;
}

interface Sender {
  /** Audio messages so far. */
  readonly audioMessages: number;
  /** Known from its first bytes. */
  readonly isOpus?: boolean;
}

interface Account {
  owner: string;
  weight: number;
  isOpus?: boolean;
  messages: number;
  quietSamples: number;
  busySamples: number;
}

/** The shares of a sample's time for which threads were busy. */
export interface Utilization {
  main: number;
  /** Their mean, without the work for senders who are ahead of real time. */
  workers: number;
  /** The same for the inference processes, which get what the threads leave of the machine. */
  inference?: number;
}

/**
 * Says whether there is room for another session. Load is the busy share of the threads or processes that limit us, counting for
 * each session only what real time needs. Sessions whose load has yet to show are added at an assumed cost.
 */
export class Capacity {
  readonly #accounts = new Map<Sender, Account>();
  #measured = 0;
  /** Smoothed as the load is, so that a session leaves the assumed part exactly as it enters the measured one. */
  #seenWeight = 0;
  #expectedWeight = 0;
  /** Each owner's part of that. A full server asks for it at every refusal. */
  readonly #ownerWeights = new Map<string, number>();
  #workedSeconds = 0;

  /** `maxLoad` is reached by `burstSessions` ordinary sessions whose load has yet to show. */
  constructor(private readonly limits: { maxLoad: number; burstSessions: number }) {}

  get load(): number {
    const load = this.#measured + this.#assumed(this.#expectedWeight - this.#seenWeight);
    return Math.max(0, Math.min(load, MOST_COST_RATIO * this.#assumed(this.#expectedWeight)));
  }

  get isFull(): boolean {
    return this.load >= this.limits.maxLoad;
  }

  /** Whether an owner may add to a full load. Each is taken to cause a part of it by the weight of their sessions. */
  owesRoomTo(owner: string): boolean {
    const loadPerWeight = this.load / this.#expectedWeight;
    const uses = new Map([...this.#ownerWeights].map(([name, weight]) => [name, weight * loadPerWeight]));
    return isOwedRoom(uses, owner, this.limits.maxLoad, STRETCH);
  }

  add(sender: Sender, plan: Pick<StreamPlan, 'format' | 'options'>, owner: string): void {
    const ownWeight = plan.format.encoding.endsWith('law') ? G711_WEIGHT : 1;
    const weight = signalsOf(plan) * (ownWeight + (plan.options.preset === 'accurate' ? ACCURATE_WEIGHT : 0));
    this.#accounts.set(sender, { owner, weight, messages: 0, quietSamples: 0, busySamples: 0 });
    this.#expect(owner, weight);
  }

  /** A client that leaves as soon as it has come is not waited for. */
  onDisconnected(sender: Sender): void {
    const account = this.#accounts.get(sender);
    if (account && account.busySamples < SEEN_SAMPLES) this.#release(account);
  }

  remove(sender: Sender): void {
    const account = this.#accounts.get(sender);
    if (account) this.#release(account);
    this.#accounts.delete(sender);
  }

  /** Call it every `SAMPLE_SECONDS`. */
  sample({ main, workers, inference = 0 }: Utilization): void {
    let [messages, dueMessages, seenWeight] = [0, 0, 0];
    this.#expectedWeight = 0;
    this.#ownerWeights.clear();
    for (const [{ audioMessages, isOpus }, account] of this.#accounts) {
      if (isOpus && !account.isOpus) account.weight += OPUS_WEIGHT;
      account.isOpus = isOpus;
      const count = audioMessages - account.messages;
      messages += count;
      dueMessages += Math.min(count, MESSAGES_PER_SECOND * SAMPLE_SECONDS);
      account.messages = audioMessages;
      account.quietSamples = count > 0 ? 0 : account.quietSamples + 1;
      if (count > 0) account.busySamples++;
      if (account.quietSamples < EXPECTED_SAMPLES) this.#expect(account.owner, account.weight);
      if (account.quietSamples < SEEN_SAMPLES && audioMessages > 0) seenWeight += account.weight;
    }
    const sockets = messages && dueMessages * Math.min(main / messages, SECONDS_PER_MESSAGE / SAMPLE_SECONDS);
    const busy = Math.max(sockets, workers);
    const threads = this.#workedSeconds < WARM_UP_SECONDS ? Math.min(busy, this.#assumed(seenWeight)) : busy;
    this.#workedSeconds += busy * SAMPLE_SECONDS;
    this.#measured += SMOOTHING * (Math.max(threads, inference) - this.#measured);
    this.#seenWeight += SMOOTHING * (seenWeight - this.#seenWeight);
  }

  #assumed(weight: number): number {
    return this.limits.maxLoad * (weight / this.limits.burstSessions);
  }

  #expect(owner: string, weight: number): void {
    this.#expectedWeight += weight;
    const sum = (this.#ownerWeights.get(owner) ?? 0) + weight;
    // No session weighs under 1, so anything less is an error of rounding.
    if (sum < 0.5) this.#ownerWeights.delete(owner);
    else this.#ownerWeights.set(owner, sum);
  }

  #release(account: Account): void {
    if (account.quietSamples < EXPECTED_SAMPLES) this.#expect(account.owner, -account.weight);
    account.quietSamples = EXPECTED_SAMPLES;
  }
}
