import { createHash } from 'node:crypto';
import type { IndexDocument } from '../../../core/document.js';
import type { TitleEntry } from '../../engine.js';
import { leadingHeadingsOf } from '../../fields.js';
import type { Operation } from '../client/bulk.js';
import { type Clause, terms } from '../client/clauses.js';
import type { Cluster } from '../client/cluster.js';
import { fetchByIds, PAGE_SIZE, type SearchHit } from '../client/requests.js';

export interface StoredLinks {
  readonly areaPrefix: string;
  readonly count: number;
  readonly texts: readonly string[];
}

/** Who wrote a document: the identity of a catalog, and the prefix of the area in its config. */
export interface Writer {
  readonly catalog: string;
  readonly area: string;
}

/** All that is needed to index a document again. */
export interface StoredEntry {
  readonly document: IndexDocument;
  readonly links?: StoredLinks;
  readonly origin: Writer;
}

/** What `_source` keeps. Users' data is JSON inside a string, so that any key or character survives. */
export interface StoredSource extends Writer {
  /** An `IndexDocument`, without its text unless `text` cannot hold that unchanged. */
  readonly document: string;
  /** Apart from the rest, so that a script can send stretches of it. */
  readonly text: string;
  /** A `TitleEntry`. */
  readonly outline: string;
  /** A `StoredLinks`. */
  readonly links?: string;
}

export const STORED_FIELDS = ['document', 'text', 'outline', 'links', 'catalog', 'area'] as const;

/** A document in a search's answer, before its text is fetched. */
export interface Reference {
  readonly url: string;
  readonly textLength: number;
}

/** Asks a search for what `referenceOf` reads, which needs no stored field. */
export const REFERENCES_ONLY = {
  _source: false,
  stored_fields: '_none_',
  docvalue_fields: ['url', 'textLength'],
};

/** Of text in one request, which bounds the memory at both ends. */
export const CHARACTERS_PER_REQUEST = 2_000_000;

export function referenceOf({ fields }: SearchHit): Reference {
  return { url: String(fields.url[0]), textLength: Number(fields.textLength[0]) };
}

export function among(references: readonly Pick<Reference, 'url'>[]): Clause {
  const urls = references.map(({ url }) => url);
  return terms('url', urls);
}

/** An id may have only 512 bytes, and a URL may have more. */
const ID_BYTES = 18;

export function idOf(url: string): string {
  return createHash('sha256').update(url).digest().subarray(0, ID_BYTES).toString('base64url');
}

export function toStoredSource({ document, links, origin }: StoredEntry): StoredSource {
  const outline: TitleEntry = {
    url: document.url,
    acl: document.acl,
    title: document.title,
    headings: leadingHeadingsOf(document),
  };
  const { text, ...rest } = document;
  return {
    document: JSON.stringify(text.isWellFormed() ? rest : document),
    text: text.toWellFormed(),
    outline: JSON.stringify(outline),
    links: links && JSON.stringify(links),
    ...origin,
  };
}

export function* inRequests<Item extends Reference>(
  references: readonly Item[],
  maxCharacters = CHARACTERS_PER_REQUEST,
): Generator<Item[]> {
  let request: Item[] = [];
  let characters = 0;
  for (const reference of references) {
    request.push(reference);
    characters += reference.textLength;
    if (characters < maxCharacters && request.length < PAGE_SIZE) continue;
    yield request;
    request = [];
    characters = 0;
  }
  if (request.length > 0) yield request;
}

export interface Loaded<Item> extends StoredEntry {
  readonly reference: Item;
  readonly ifVersion: Operation['ifVersion'];
}

/** In order, a few at a time. A document that was removed in the meantime is left out. */
export async function* loadEntries<Item extends Reference>(
  cluster: Cluster,
  references: readonly Item[],
  { realtime = false } = {},
): AsyncGenerator<Loaded<Item>> {
  const fields = ['document', 'text', 'links', 'catalog', 'area'] as const;
  for (const request of inRequests(references)) {
    const ids = request.map(({ url }) => idOf(url));
    const answers = await fetchByIds<StoredSource>(cluster, ids, { fields, realtime });
    for (const [at, fetched] of answers.entries()) {
      if (!fetched) continue;
      const { document, text, links, ...origin } = fetched._source;
      const ifVersion = { if_seq_no: fetched._seq_no, if_primary_term: fetched._primary_term };
      // Layout 1 had no ACLs.
      const parsed = {
        document: { acl: '', text, ...JSON.parse(document) },
        links: links && JSON.parse(links),
      };
      yield { ...parsed, origin, ifVersion, reference: request[at] };
    }
  }
}

/** Equal for equal links, in whatever order their texts come. */
export function digestOf({ areaPrefix, count, texts }: StoredLinks): string {
  return idOf(JSON.stringify([areaPrefix, count, texts.toSorted()]));
}
