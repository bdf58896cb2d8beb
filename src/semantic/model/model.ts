import { YserverError } from '../../core/errors.js';

export const DEFAULT_MODEL = 'ibm-granite/granite-embedding-97m-multilingual-r2';

/** Some models were trained to see a query and a passage under different prefixes. */
export type TextRole = 'query' | 'passage';

/** Turns texts into vectors whose cosine tells how close their meanings are. */
export interface EmbeddingModel {
  /** Changes whenever the model may have. Absent where only its answers can tell. */
  readonly stamp?: string;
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

/**
 * What a model is given. Some tokenizers know a word in lower case only with the space before it, as it stands
 * inside a sentence, and would cut a query's first word into meaningless pieces. The others ignore the space.
 */
export function inputOf(text: string, role: TextRole, prefixes: RolePrefixes): string {
  const space = role === 'query' && /^\p{Ll}/u.test(text) ? ' ' : '';
  return (prefixes[role] || space) + text;
}

export function modelFailure(message: string, cause?: unknown): YserverError {
  return new YserverError('unavailable', 'model-unavailable', message, { cause });
}
