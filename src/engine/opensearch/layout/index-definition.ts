/** The layout of an index: its settings, its mappings, and what is sent to fill them for one document. */

import type { OpenSearchOptions } from '../../../../config/config.js';
import type { IndexDocument } from '../../../core/document.js';
import {
  addressOf,
  attributeNameOf,
  copyKeyOf,
  hostOf,
  isFacetField,
  labelsOf,
  reverseHost,
} from '../../fields.js';
import { depthOf, staticBoost } from '../../ranking.js';
import type { Cluster } from '../client/cluster.js';
import { checkCurrent, indexName, liveIndexName } from './index-names.js';
import { SIMILARITY } from './similarity.js';
import { digestOf, idOf, STORED_FIELDS, type StoredEntry, toStoredSource } from './stored.js';
import { asKeyword, beginningsOf, filterTerm } from './terms.js';
import { textFields } from './text-fields.js';

/** How deep a page, or a group's list of hits, may reach. */
const MAX_RESULT_WINDOW = 20_000;

/** A filter lists every ACL that admits a caller, and a facet's pattern every folder that it looks into. */
const MAX_LISTED = { terms: 2_000_000, patternLength: 100_000 };

/** A form with all of its lemmas. */
const MAX_POSITION_LENGTH = 4096;

// The text arrives analysed. OpenSearch only splits it into positions, and those into terms.
const ANALYSIS = {
  tokenizer: { spaces: { type: 'whitespace', max_token_length: MAX_POSITION_LENGTH } },
  filter: { bars: { type: 'pattern_capture', patterns: ['([^|]+)'], preserve_original: false } },
  analyzer: {
    positions: { tokenizer: 'spaces', filter: ['bars'] },
    frequencies: { tokenizer: 'spaces', filter: ['delimited_term_freq'] },
  },
};

const POSITIONS = { type: 'text', analyzer: 'positions', norms: false };
const SEARCHED = { type: 'keyword', doc_values: false };
const COUNTED = { type: 'keyword', index: false };

const MAPPINGS = {
  dynamic: false,
  date_detection: false,
  dynamic_templates: [{ facets: { path_match: 'facets.*', mapping: COUNTED } }],
  _source: { includes: [...STORED_FIELDS, 'commits', 'stamp'] },
  properties: {
    url: { type: 'keyword' },
    id: { type: 'long' },
    aclKey: { type: 'keyword' },
    copyKey: { type: 'keyword' },
    beginnings: { type: 'keyword' },
    words: POSITIONS,
    anchors: POSITIONS,
    frequencies: { type: 'text', analyzer: 'frequencies', index_options: 'freqs', similarity: 'bm25f' },
    forward: { type: 'binary', doc_values: true },
    boost: { type: 'float', index: false },
    forms: COUNTED,
    filters: SEARCHED,
    host: COUNTED,
    facets: { type: 'object', dynamic: true },
    attributes: { type: 'nested', properties: { name: COUNTED, value: COUNTED } },
    modified: { type: 'long' },
    textLength: { type: 'integer', index: false },
    textWords: { type: 'integer', index: false },
    linksArea: SEARCHED,
    linksDigest: COUNTED,
    catalog: SEARCHED,
    area: SEARCHED,
    commits: { type: 'long' },
    stamp: { type: 'long', index: false },
  },
};

function labelFields(document: IndexDocument) {
  const labels = labelsOf(document);
  const host = hostOf(document.url);
  const filters = labels.map(([field, value]) => filterTerm(field, value));
  filters.push(filterTerm('url', addressOf(document.url)));
  if (host) filters.push(filterTerm('rhost', reverseHost(host)));

  const attributes = labels.flatMap(([field, value]) => {
    const name = attributeNameOf(field);
    return name === undefined ? [] : { name: asKeyword(name), value: asKeyword(value) };
  });
  const facets: Record<string, string[]> = {};
  for (const [field, value] of labels) {
    if (isFacetField(field) && attributeNameOf(field) === undefined)
      facets[field] = [...(facets[field] ?? []), asKeyword(value)];
  }
  return { host, facets, attributes, filters };
}

/** What OpenSearch is sent for an entry. The Russian dictionary must be loaded. */
export function toSource(entry: StoredEntry): object {
  const { document, links } = entry;
  return {
    url: document.url,
    id: document.id,
    aclKey: idOf(document.acl),
    copyKey: copyKeyOf(document) || idOf(document.url),
    beginnings: beginningsOf(document.url),
    modified: document.modified,
    textLength: document.text.length,
    boost: staticBoost(links?.count ?? 0, depthOf(document.path)),
    linksArea: links?.areaPrefix,
    linksDigest: links && digestOf(links),
    ...labelFields(document),
    ...textFields(entry),
    ...toStoredSource(entry),
  };
}

function settingsOf({ shards, replicas }: OpenSearchOptions): object {
  return {
    number_of_shards: shards,
    number_of_replicas: replicas,
    // Each commit refreshes.
    refresh_interval: -1,
    max_result_window: MAX_RESULT_WINDOW,
    max_inner_result_window: MAX_RESULT_WINDOW,
    max_terms_count: MAX_LISTED.terms,
    max_regex_length: MAX_LISTED.patternLength,
    analysis: ANALYSIS,
    similarity: { bm25f: SIMILARITY },
  };
}

/** Creates an empty index behind the cluster's alias. */
export async function createIndex(cluster: Cluster, name: string): Promise<void> {
  const body = {
    settings: settingsOf(cluster.options),
    mappings: MAPPINGS,
    aliases: { [cluster.index]: {} },
  };
  await cluster.send({ method: 'PUT', path: `/${name}`, body });
}

export async function ensureIndex(cluster: Cluster): Promise<void> {
  const name = await liveIndexName(cluster);
  if (name) return checkCurrent(name);
  try {
    await createIndex(cluster, indexName(cluster.index, 1));
  } catch (error) {
    // Indexers that start together choose the same name, and one of them wins.
    if (!(await liveIndexName(cluster))) throw error;
  }
}
