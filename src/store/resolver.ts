import { WhospokeError } from '../errors.js';
import { BUILT_IN_MODELS } from '../models/built-in.js';
import type { ModelFile, NetworkFiles, Resources } from '../models/resources.js';
import { parseFields } from '../protocol/fields.js';
import { submissionSchema } from '../protocol/jobs.js';
import { parseStreamQuery } from '../protocol/messages.js';
import { MODEL_KINDS, type ModelKind, type Options, resolveOptions } from '../protocol/options.js';
import { type Group, groupKey, pinnedElsewhere } from './groups.js';
import type { GroupKey } from './result-names.js';
import type { Caller } from './session-records.js';
import type { Store } from './store.js';

/** What a new group is pinned to, unless its first enrolment names another model. */
const GROUP_MODEL = 'tuned';

/** The parameters of a request, as they came. */
type Fields = Record<string, unknown>;

/** What the operator chose, and no request can. */
interface Operator {
  /** That of requests that name none. */
  preset: Options['preset'];
  networks?: {
    files(signal?: AbortSignal): Promise<NetworkFiles>;
  };
}

/** A group holds the owner's speakers, which a token did not create. */
export function assertGroupGranted(grant: Caller['grant'], { group }: { group?: unknown }): void {
  if (!grant || group === undefined || group === grant.group) return;
  throw new WhospokeError('forbidden', 'This token may not use that group. Name the group in POST /tokens.');
}

/** Turns the parameters of a job, a stream or an enrolment into checked options, a model and known speakers. */
export class Resolver {
  constructor(
    private readonly store: Pick<Store, 'models' | 'groups'>,
    readonly operator: Operator = { preset: 'tuned' },
  ) {}

  /** A job's resources are looked up later, when it is accepted and again when it runs. */
  async job(caller: Caller, { wait, webhook_url, ...fields }: Fields) {
    const preset = await this.#preset(caller, fields);
    const submission = parseFields(submissionSchema, { wait, webhook_url });
    const options = resolveOptions({ ...fields, preset }, { batch: true });
    return { wait: submission.wait, webhookUrl: submission.webhook_url, options };
  }

  async stream(caller: Caller, { webhook_url, ...fields }: Fields) {
    const preset = await this.#preset(caller, fields);
    const webhookUrl = parseFields(submissionSchema, { webhook_url }).webhook_url;
    const setup = parseStreamQuery({ ...fields, preset });
    return { webhookUrl, stream: { ...setup, resources: await this.resources(caller.owner, setup.options) } };
  }

  /** Looks up what an owner's options name. `held` is the model that a job was given when it was accepted. */
  async resources(owner: string, options: object, held?: ModelFile): Promise<Resources> {
    const { model: id, group }: { model?: string; group?: string } = options;
    if (group !== undefined) return this.group(groupKey(owner, group), id, held);
    if (held || id === undefined || BUILT_IN_MODELS.includes(id)) return { model: held };
    return { model: await this.#model(owner, id) };
  }

  /** All that a task needs, which may take a download. */
  async forTask(owner: string, options: Options, held?: ModelFile, signal?: AbortSignal): Promise<Resources> {
    const networkFiles = options.preset === 'accurate' ? await this.operator.networks?.files(signal) : undefined;
    return { ...(await this.resources(owner, options, held)), networkFiles };
  }

  /** A group's speakers and its model, which for an empty group is the one that an enrolment would pin it to. */
  async group(key: GroupKey, modelId?: string, held?: ModelFile): Promise<Group> {
    const group = await this.store.groups.open(key);
    if (!group) return { known: [], model: held ?? (await this.#model(key.owner, modelId ?? GROUP_MODEL)) };
    if (modelId !== undefined && modelId !== group.model.id) throw pinnedElsewhere(key.group, group.model.id);
    return group;
  }

  /** The preset that a request names. Otherwise it is the operator's, unless the model or the group needs another. */
  async #preset({ owner, grant }: Caller, fields: Fields): Promise<unknown> {
    assertGroupGranted(grant, fields);
    if (fields.preset !== undefined && fields.preset !== null) return fields.preset;
    const model = typeof fields.model === 'string' ? await this.store.models.info(owner, fields.model) : undefined;
    const kind: ModelKind | undefined = model?.kind ?? (fields.group === undefined ? undefined : 'tuned');
    const { preset } = this.operator;
    return !kind || (kind === 'tuned' && preset === 'accurate') ? preset : MODEL_KINDS[kind].preset;
  }

  async #model(owner: string, id: string): Promise<ModelFile> {
    const file = await this.store.models.file(owner, id);
    if (file) return file;
    throw new WhospokeError('invalid_option', `There is no model ${JSON.stringify(id)}. GET /models lists them.`);
  }
}
