import type { ListKind } from './lists.js';

/** A synonym or a best bet that was added in `/admin`. It works beside those of the config. */
export type Curation = {
  readonly query: string;
  /** In ISO 8601. */
  readonly since: string;
} & (
  | { readonly synonym: string; readonly url?: undefined }
  | { readonly url: string; readonly synonym?: undefined }
);

export const CURATIONS: ListKind<Curation> = {
  name: 'curations',
  subject: 'synonyms and best bets',
  keyOf: ({ query, synonym, url }) => JSON.stringify([query, synonym, url]),
};
