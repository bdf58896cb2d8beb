import { YserverError } from '../../core/errors.js';

export const DEFAULT_MODEL = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2';

/** Some models were trained to see a query and a passage under different prefixes. */
export type TextRole = 'query' | 'passage';

/** Turns texts into vectors whose cosine tells how close their meanings are. */
export interface EmbeddingModel {
  /** One vector for each text, all of one length. A text that is too long for the model is cut. */
  embed(texts: readonly string[], role: TextRole, signal?: AbortSignal): Promise<Float32Array[]>;
  close(): Promise<void>;
}

export type RolePrefixes = Readonly<Record<TextRole, string>>;

/** The E5 family needs these prefixes, and says so only in its prose description. */
export function prefixesOfFamily(modelName: string): RolePrefixes {
  const isE5 = /(^|[^a-z0-9])e5([^a-z0-9]|$)/i.test(modelName);
  return isE5 ? { query: 'query: ', passage: 'passage: ' } : { query: '', passage: '' };
}

export function modelFailure(message: string, cause?: unknown): YserverError {
  return new YserverError('unavailable', 'model-unavailable', message, { cause });
}
