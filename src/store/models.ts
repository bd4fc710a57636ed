import { WhospokeError } from '../errors.js';
import { BUILT_IN_MODELS, builtInModel, builtInModelFile } from '../models/built-in.js';
import type { Model } from '../models/model.js';
import type { ModelFile } from '../models/resources.js';
import type { ModelInfo } from '../protocol/models.js';
import { dropUnusedModelFiles, keepModelFile, MODEL_FILES, modelFile, readModelFile } from './model-files.js';
import type { Database } from './tables.js';
import { inSnapshot, inTurn } from './transactions.js';

const MAX_MODELS = 100;

/** The models that an owner can use: those built in, and those that they have imported. */
export class Models {
  readonly #builtInFiles = new Map<string, ModelFile>();

  constructor(private readonly db: Database) {}

  async list(owner: string): Promise<ModelInfo[]> {
    const rows = await owned(this.db, owner).select('info_json').orderBy('id').execute();
    return [
      ...BUILT_IN_MODELS.map((id) => describe(this.#builtInFile(id), builtInModel(id))),
      ...rows.map(({ info_json }) => JSON.parse(info_json)),
    ];
  }

  async info(owner: string, id: string): Promise<ModelInfo | undefined> {
    if (BUILT_IN_MODELS.includes(id)) return describe(this.#builtInFile(id), builtInModel(id));
    const row = await owned(this.db, owner).select('info_json').where('id', '=', id).executeTakeFirst();
    return row && JSON.parse(row.info_json);
  }

  async file(owner: string, id: string): Promise<ModelFile | undefined> {
    if (BUILT_IN_MODELS.includes(id)) return this.#builtInFile(id);
    return inSnapshot(this.db, async (db) => {
      const row = await owned(db, owner).select('sha256').where('id', '=', id).executeTakeFirst();
      return row && readModelFile(db, id, row.sha256);
    });
  }

  /** Stores a file that has been checked, in place of any with its id. */
  put(
    owner: string,
    file: ModelFile,
    model: Pick<Model, 'kind' | 'card'>,
  ): Promise<{ info: ModelInfo; isNew: boolean }> {
    assertNotBuiltIn(file.id);
    const info = describe(file, model);
    const content = { sha256: file.sha256, info_json: JSON.stringify(info) };
    return inTurn(this.db, MODEL_FILES, async (db) => {
      const held = await owned(db, owner).select('id').execute();
      const isNew = !held.some(({ id }) => id === file.id);
      if (isNew && held.length >= MAX_MODELS) {
        throw new WhospokeError(
          'limit_reached',
          `You have ${MAX_MODELS} models, which is the limit. Delete one first.`,
        );
      }
      await keepModelFile(db, file);
      await db
        .insertInto('models')
        .values({ owner, id: file.id, ...content })
        .onConflict((conflict) => conflict.columns(['owner', 'id']).doUpdateSet(content))
        .execute();
      await dropUnusedModelFiles(db);
      return { info, isNew };
    });
  }

  /** Whether there was such a model. */
  remove(owner: string, id: string): Promise<boolean> {
    assertNotBuiltIn(id);
    return inTurn(this.db, MODEL_FILES, async (db) => {
      const { numDeletedRows } = await db
        .deleteFrom('models')
        .where('owner', '=', owner)
        .where('id', '=', id)
        .executeTakeFirst();
      await dropUnusedModelFiles(db);
      return numDeletedRows > 0;
    });
  }

  #builtInFile(id: string): ModelFile {
    const file = this.#builtInFiles.get(id) ?? modelFile(id, builtInModelFile(id));
    this.#builtInFiles.set(id, file);
    return file;
  }
}

function owned(db: Database, owner: string) {
  return db.selectFrom('models').where('owner', '=', owner);
}

function describe({ id, bytes, sha256 }: ModelFile, { kind, card }: Pick<Model, 'kind' | 'card'>): ModelInfo {
  return { id, built_in: BUILT_IN_MODELS.includes(id), kind, bytes: bytes.length, sha256, card };
}

function assertNotBuiltIn(id: string): void {
  if (!BUILT_IN_MODELS.includes(id)) return;
  throw new WhospokeError('built_in_model', `Model ${id} is built in, so it can be neither replaced nor deleted.`);
}
