import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, isAbsolute, join } from 'node:path';
import type { SemanticOptions } from '../../config/schema/semantic.js';
import { loadOptional } from '../core/optional.js';
import { semanticFolderOf } from './folder.js';
import type { DownloadOptions } from './model/download.js';
import { DEFAULT_MODEL, type EmbeddingModel, modelFailure, prefixesOfFamily } from './model/model.js';

export const MODELS_FOLDER = 'models';
/** Raise it when passages are cut, calibrated or stored in another way. */
const RECIPE_VERSION = 1;
const RUNTIME = 'onnxruntime-node';

export interface ModelOptions extends DownloadOptions {
  readonly indexDir: string;
  /** For a local model. */
  readonly threads: number;
}

/** The same for a model from the hub and for a copy of it in a folder of its name. */
function modelNameOf({ model, url }: SemanticOptions): string {
  // A downloaded model's folder is called OWNER--NAME.
  return basename(model ?? (url ? '' : DEFAULT_MODEL)).replace(/^.*--/, '');
}

/** Names what stored vectors were made by. With another one they are made again. */
export function recipeOf(semantic: SemanticOptions): string {
  return `${RECIPE_VERSION} ${modelNameOf(semantic)}`;
}

/** Downloads the model if it is one from the hub that is not here yet. */
export async function openModel(semantic: SemanticOptions, options: ModelOptions): Promise<EmbeddingModel> {
  const { url, model = DEFAULT_MODEL } = semantic;
  const prefixes = prefixesOfFamily(modelNameOf(semantic));
  if (url) return new (await import('./model/remote-model.js')).RemoteModel({ ...semantic, url }, prefixes);

  // Only the model's own process loads the runtime. Its absence is better told before a long download.
  await loadOptional(RUNTIME, 'Search by meaning', async () =>
    createRequire(import.meta.url).resolve(RUNTIME),
  );
  if (isAbsolute(model) && !existsSync(model))
    throw modelFailure(`The model's folder ${model} does not exist.`);
  const { downloadedModel } = await import('./model/download.js');
  const models = join(semanticFolderOf(options.indexDir), MODELS_FOLDER);
  const folder = isAbsolute(model) ? model : await downloadedModel(model, models, options);
  return new (await import('./model/local-model.js')).LocalModel(folder, prefixes, options.threads);
}
