import {
  applyEdits,
  connect,
  type JobOptions,
  type LiveStream,
  type Result,
  type StreamQuery,
} from '../src/client/index.js';
import { roundToMilliseconds } from '../src/timeline/segment.js';
import { coverage, talkTimes } from '../src/timeline/talk-time.js';
import { problemOf } from './attempts.js';
import { sessionOptions, withNamesIfPossible } from './choices.js';
import type { SpeakerEdit } from './lane-actions.js';
import type { Labels } from './lanes.js';
import { editsThatFit } from './live-edits.js';
import { hasCode } from './messages.js';
import { isServing } from './patience.js';
import { type Service, serviceUrl } from './service.js';
import { levelOf, microphoneSource, type Source, sampleSource } from './sources.js';
import { type Stored, storedSession } from './stored.js';
import { Tape } from './tape.js';

/** Someone still counts as speaking through a pause this short. */
const BREATH_SECONDS = 0.5;
/** With no labels for this long, the last ones no longer say who is speaking now. */
const STALE_MILLISECONDS = 3000;
const REDRAW_MILLISECONDS = 500;
const NO_WEBSOCKET =
  'The service is running, but a live connection to it cannot be opened. A proxy in between may not pass WebSockets on.';

/** One session, from the press of its button to its result. */
export class LiveSession {
  stage: 'starting' | 'listening' | 'finishing' | 'over' = 'starting';
  labels: Labels = { speakers: [], segments: [] };
  level = 0;
  /** Whether the method is still learning the voices, and so gives no labels. */
  isLearning = false;
  source: Source | undefined;
  stream: LiveStream | undefined;
  tape: Tape | undefined;
  /** Once it is over: the final result, or the labels that reached this page. */
  result: Result | undefined;
  stored: Stored | undefined;
  problem: string | undefined;
  notice: string | undefined;

  /** The user's names and merges, which the service takes only once the session is over. */
  readonly #edits: SpeakerEdit[] = [];
  #labelledAt = performance.now();

  constructor(
    private readonly service: Service,
    readonly input: 'microphone' | 'sample',
    private readonly onChange: () => void,
  ) {
    void this.#run();
  }

  get isMicrophoneOn(): boolean {
    return this.input === 'microphone' && Boolean(this.source) && ['starting', 'listening'].includes(this.stage);
  }

  get isReconnecting(): boolean {
    // A network that goes quiet takes the client many seconds to give up. A service on this machine needs none.
    return this.stage !== 'over' && Boolean(this.stream?.isReconnecting || (!navigator.onLine && this.#isStale));
  }

  get speaking(): string[] {
    if (!this.stream || this.stage !== 'listening' || this.isReconnecting || this.#isStale) return [];
    const since = this.stream.labelledTo - BREATH_SECONDS;
    const latest = this.labels.segments.filter(({ end }) => end > since);
    const lastEnd = Math.max(...latest.map(({ end }) => end));
    return latest.filter(({ end }) => end === lastEnd).map(({ speaker }) => speaker);
  }

  get #isStale(): boolean {
    return performance.now() - this.#labelledAt > STALE_MILLISECONDS;
  }

  /** Stops listening and waits for the last labels. At any other stage it ends at once. */
  stop(): void {
    if (this.stage !== 'listening') {
      this.abandon();
      return;
    }
    this.source?.close();
    this.stage = 'finishing';
    this.onChange();
  }

  abandon(): void {
    this.source?.close();
    this.stream?.close();
    if (this.stream && this.stream.labelledTo > 0) this.result ??= this.#edited(this.#labelsSoFar(this.stream));
    this.stage = 'over';
    this.onChange();
  }

  edit(edits: SpeakerEdit[]): void {
    // The answer to a question may come after the end.
    if (this.result) throw new Error('The session has ended meanwhile. Make that change again.');
    this.#edits.push(...edits);
    this.#relabel();
  }

  async #run(): Promise<void> {
    // Stop may be pressed during any of these waits. What arrives after it is closed below.
    const isStopped = () => this.stage === 'over';
    // A connection that is lost or quiet sends nothing that would redraw the page.
    const ticker = setInterval(this.onChange, REDRAW_MILLISECONDS);
    try {
      const source = await (this.input === 'microphone' ? microphoneSource() : sampleSource());
      this.source = source;
      if (isStopped()) return;
      this.onChange();
      const open = (options: JobOptions) => this.#connect({ ...options, ...source.format });
      const stream = await withNamesIfPossible(sessionOptions(this.service), open, (notice) => (this.notice = notice));
      this.stream = stream;
      if (isStopped()) return;
      this.stage = 'listening';
      const [result] = await Promise.all([this.#send(source, stream), this.#receive(stream)]);
      this.result = this.#edited(result);
      const edits = this.#editsOf(result);
      if (edits.length > 0) await this.service.api.editResult({ session: stream.session }, edits);
      this.stored = storedSession(this.service.api, stream.session);
    } catch (error) {
      if (!isStopped()) this.problem = problemOf(error, this.service);
    } finally {
      clearInterval(ticker);
      this.abandon();
    }
  }

  async #connect(options: StreamQuery): Promise<LiveStream> {
    const { api, key } = this.service;
    // A browser cannot put a key on a WebSocket.
    const token = key && (await api.createToken({ group: options.group })).token;
    if (this.stage === 'over') throw new DOMException('Stopped.', 'AbortError');
    return connect(serviceUrl, options, { token }).catch(async (error) => {
      throw hasCode(error, 'connection_failed') && (await isServing()) ? new Error(NO_WEBSOCKET) : error;
    });
  }

  async #send(source: Source, stream: LiveStream): Promise<Result> {
    const tape = new Tape(Number(source.format.sample_rate));
    this.tape = tape;
    for await (const samples of source) {
      await stream.send(samples);
      tape.add(samples);
      this.level = levelOf(samples);
      this.onChange();
    }
    // The sample may have run out, or the microphone been unplugged.
    if (this.stage === 'listening') this.stop();
    return stream.end();
  }

  async #receive(stream: LiveStream): Promise<void> {
    for await (const message of stream) {
      if (message.type === 'phase') this.isLearning = ['collecting', 'training'].includes(message.phase);
      this.#labelledAt = performance.now();
      this.#relabel();
    }
  }

  #relabel(): void {
    if (!this.stream) return;
    const { speakers, timeline, labelledTo } = this.stream;
    this.labels = this.#edited({
      duration: labelledTo,
      speakers: [...speakers.values()],
      segments: timeline.segments(),
    });
    this.onChange();
  }

  #editsOf({ speakers }: Labels): SpeakerEdit[] {
    return editsThatFit(this.#edits, this.stream?.speakers.values() ?? [], speakers);
  }

  #edited<Whole extends Labels & { duration: number }>(labels: Whole): Whole {
    return this.#edits.length > 0 ? applyEdits(labels, this.#editsOf(labels)) : labels;
  }

  #labelsSoFar({ timeline, speakers, labelledTo, options }: LiveStream): Result {
    const segments = timeline.segments();
    const totals = talkTimes(segments);
    const { speechSeconds, overlapSeconds } = coverage(segments);
    return {
      duration: labelledTo,
      speakers: [...speakers.values()].flatMap(({ type: _, ...speaker }) => {
        const talk = totals.get(speaker.id);
        return talk ? [{ ...speaker, ...talk }] : [];
      }),
      segments,
      overlap_seconds: roundToMilliseconds(overlapSeconds),
      silence_seconds: roundToMilliseconds(labelledTo - speechSeconds),
      produced_by: { version: 'unknown', model: null, options },
    };
  }
}
