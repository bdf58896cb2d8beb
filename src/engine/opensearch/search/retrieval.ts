/** Retrieves candidates. One request finds, counts and ranks; a second follows only if some matches are copies. */
import { type Candidate, MAX_COPIES, type Order, type Retrieval, type Retrieved } from '../../engine.js';
import { compareStrings, hostOf } from '../../fields.js';
import { areaIndexOf } from '../../principal.js';
import { type Clause, terms } from '../client/clauses.js';
import type { Cluster } from '../client/cluster.js';
import { type Buckets, type SearchAnswer, type SearchHit, search } from '../client/requests.js';
import { REFERENCES_ONLY, type Reference, referenceOf } from '../layout/stored.js';
import {
  type FacetAggregations,
  facetAggregations,
  type GroupAggregation,
  groupAggregation,
  readFacets,
  readGroups,
  VALUES_PER_SHARD,
} from './aggregations.js';
import type { Visibility } from './visibility.js';

/** Its key is its URL. */
export interface ClusterCandidate extends Candidate, Reference {
  readonly url: string;
  readonly copyKey: string;
}

type Aggregations = FacetAggregations & { readonly groups: GroupAggregation; readonly copies?: Buckets };
type CopyAggregations = FacetAggregations & {
  readonly listed: { readonly texts: Buckets<{ readonly first: SearchAnswer }> };
};

const SORTS: Readonly<Record<Order, object | string>> = {
  relevance: '_score',
  newest: { modified: { order: 'desc', missing: '_last' } },
  oldest: { modified: { order: 'asc', missing: '_last' } },
};

/** The texts that several matches have. */
const REPEATED_TEXTS = { terms: { field: 'copyKey', min_doc_count: 2, size: VALUES_PER_SHARD } };

function firstDocuments(order: Order, size: number): object {
  const docvalue_fields = [...REFERENCES_ONLY.docvalue_fields, 'id', 'copyKey', 'modified'];
  return { size, sort: [SORTS[order], 'url'], track_scores: true, ...REFERENCES_ONLY, docvalue_fields };
}

function comparator(order: Order): (first: ClusterCandidate, second: ClusterCandidate) => number {
  const keyOf = ({ score, modified }: Candidate) => {
    if (order === 'relevance') return -score;
    if (modified === undefined) return Number.MAX_SAFE_INTEGER;
    return order === 'newest' ? -modified : modified;
  };
  return (first, second) => keyOf(first) - keyOf(second) || compareStrings(first.url, second.url);
}

export class Retriever {
  constructor(
    private readonly cluster: Cluster,
    private readonly visibility: Visibility,
    /** Keeps the requests of one revision on the same copies of the shards. */
    private readonly preference: string,
    private readonly request: Retrieval,
  ) {}

  async retrieve(query: Clause): Promise<Retrieved> {
    const { order, limit, grouping, withFacets, facetValues, parentFolders, foldsCopies } = this.request;
    const { areas } = this.visibility;
    const aggs = {
      ...(withFacets && facetAggregations(areas, parentFolders, { facetValues })),
      ...(grouping && {
        groups: groupAggregation(grouping, areas, firstDocuments(order, grouping.hitsPerGroup)),
      }),
      ...(foldsCopies && { copies: REPEATED_TEXTS }),
    };
    const collapse = foldsCopies && limit > 0 ? { field: 'copyKey' } : undefined;
    const body = { query, ...firstDocuments(order, limit), track_total_hits: true, aggs, collapse };
    const { hits, aggregations } = await search<Aggregations>(this.cluster, body, this.preference);
    const candidates = hits.hits.map(this.#candidateOf);
    const repeated = aggregations?.copies?.buckets ?? [];
    const ofCopies = await this.#lookAtCopies(query, repeated, candidates);
    return {
      total: repeated.reduce((total, { doc_count }) => total - (doc_count - 1), hits.total.value),
      candidates: ofCopies ? this.#withCopies(candidates, ofCopies) : candidates,
      facets: withFacets ? readFacets(aggregations, areas, ofCopies) : {},
      ...(grouping && this.#groupsOf(aggregations.groups)),
    };
  }

  async #lookAtCopies(query: Clause, repeated: Buckets['buckets'], candidates: readonly ClusterCandidate[]) {
    const { order, withFacets, parentFolders } = this.request;
    if (repeated.length === 0 || (!withFacets && candidates.length === 0)) return undefined;
    const keys = candidates.map(({ copyKey }) => copyKey);
    const texts = { ...REPEATED_TEXTS, aggs: { first: { top_hits: firstDocuments(order, MAX_COPIES + 1) } } };
    const aggs = {
      ...(withFacets && facetAggregations(this.visibility.areas, parentFolders, { countsCopies: true })),
      listed: { filter: terms('copyKey', keys), aggs: { texts } },
    };
    const filter = terms(
      'copyKey',
      repeated.map(({ key }) => key),
    );
    const body = { query: { bool: { must: query, filter } }, size: 0, aggs };
    return (await search<CopyAggregations>(this.cluster, body, this.preference)).aggregations;
  }

  #withCopies(candidates: readonly ClusterCandidate[], { listed }: CopyAggregations): Candidate[] {
    const hitsByKey = new Map(listed.texts.buckets.map(({ key, first }) => [key, first.hits.hits]));
    return candidates.map((candidate) => {
      const all = hitsByKey.get(candidate.copyKey)?.map(this.#candidateOf);
      return all
        ? { ...candidate, copies: all.filter(({ url }) => url !== candidate.url).slice(0, MAX_COPIES) }
        : candidate;
    });
  }

  #groupsOf(answer: GroupAggregation): Pick<Retrieved, 'groups' | 'totalGroups'> {
    const compare = comparator(this.request.order);
    const groups = readGroups(answer, this.visibility.areas)
      .map(({ name, total, hits }) => ({ name, total, candidates: hits.map(this.#candidateOf) }))
      .sort((first, second) => compare(first.candidates[0], second.candidates[0]));
    return { groups: groups.slice(0, this.request.limit), totalGroups: groups.length };
  }

  readonly #candidateOf = (hit: SearchHit): ClusterCandidate => {
    const { url, textLength } = referenceOf(hit);
    const { id, copyKey, modified } = hit.fields;
    const { areas } = this.visibility.principal;
    const area = areaIndexOf(areas, url);
    const { grouping } = this.request;
    return {
      key: url,
      url,
      textLength,
      id: Number(id[0]),
      copyKey: String(copyKey[0]),
      score: hit._score ?? 0,
      area,
      modified: modified && Number(modified[0]),
      group: grouping && (grouping.by === 'host' ? hostOf(url) : areas[area].name),
    };
  };
}
