/** Facets, groups and common words as the cluster's aggregations, and the reading of their answers. */

import type { WordCount } from '../../engine.js';
import { type FacetField, type Facets, type Grouping, MAX_FACET_VALUES } from '../../engine.js';
import { compareFacetValues, KEYWORD_FIELDS } from '../../fields.js';
import { type Clause, exists } from '../client/clauses.js';
import type { Cluster } from '../client/cluster.js';
import { queryTooComplex } from '../client/failures.js';
import { type Bucket, type Buckets, type SearchAnswer, search } from '../client/requests.js';

const MAX_ATTRIBUTE_NAMES = 1000;
const MAX_HOSTS = 5000;

/** Counts are exact while no shard has more distinct values than this among the matches. */
export const VALUES_PER_SHARD = 10_000;

type Areas = ReadonlyMap<string, Clause>;

/** With `distinct` if copies were counted. A bucket of an area has no key. */
interface FacetBucket extends Partial<Bucket> {
  readonly doc_count: number;
  readonly distinct?: { readonly value?: number; readonly distinct?: { readonly value: number } };
}

interface FacetBuckets {
  readonly buckets: readonly FacetBucket[];
}

export type FacetAggregations = Partial<Record<`facet-${string}`, FacetBuckets>> & {
  readonly attributes: { readonly names: Buckets<{ readonly values: FacetBuckets }> };
};

export interface GroupAggregation {
  readonly buckets: readonly (FacetBucket & { readonly best: SearchAnswer })[];
  readonly sum_other_doc_count?: number;
}

export function attributeNamesAggregation(inner?: object) {
  const names = { terms: { field: 'attributes.name', size: MAX_ATTRIBUTE_NAMES }, aggs: inner };
  return { nested: { path: 'attributes' }, aggs: { names } };
}

function subfolderPattern(parents: readonly string[]): string {
  return `(${parents.map((parent) => parent.replace(/[^\w/]/g, '\\$&')).join('|')})[^/?]+/`;
}

/** With `countsCopies`, each value also tells how many different texts it has. */
export function facetAggregations(
  areas: Areas,
  parentFolders: readonly string[] = [],
  { countsCopies = false, facetValues = MAX_FACET_VALUES } = {},
): object {
  const distinct = { distinct: { cardinality: { field: 'copyKey', precision_threshold: VALUES_PER_SHARD } } };
  const aggs = countsCopies ? distinct : {};
  const size = countsCopies ? VALUES_PER_SHARD : facetValues;
  const valuesOf = (field: string, include?: string) => ({
    terms: { field, size, shard_size: VALUES_PER_SHARD, include },
    aggs,
  });
  const fields = KEYWORD_FIELDS.filter(({ isFacet }) => isFacet).map(({ name }) => name);
  const ofAttribute = countsCopies ? { distinct: { reverse_nested: {}, aggs: distinct } } : {};
  return {
    ...Object.fromEntries(fields.map((name) => [`facet-${name}`, valuesOf(`facets.${name}`)])),
    'facet-area': { filters: { filters: [...areas.values()] }, aggs },
    ...(parentFolders.length > 0 && {
      'facet-folder': valuesOf('beginnings', subfolderPattern(parentFolders)),
    }),
    attributes: attributeNamesAggregation({ values: { ...valuesOf('attributes.value'), aggs: ofAttribute } }),
  };
}

function bucketsByField(answer: FacetAggregations, areas: Areas): Map<string, Map<string, FacetBucket>> {
  const areaNames = [...areas.keys()];
  const byValue = ({ buckets }: FacetBuckets) =>
    new Map(buckets.map((bucket, at) => [bucket.key ?? areaNames[at], bucket]));
  const fields = new Map<string, Map<string, FacetBucket>>();
  for (const [name, values] of Object.entries(answer)) {
    if (name.startsWith('facet-')) fields.set(name.slice('facet-'.length), byValue(values as FacetBuckets));
  }
  for (const { key, values } of answer.attributes.names.buckets)
    fields.set(`attribute:${key}`, byValue(values));
  return fields;
}

/** How many of a bucket's documents repeat the text of another. */
function surplusIn(bucket: FacetBucket | undefined): number {
  if (!bucket?.distinct) return 0;
  return bucket.doc_count - (bucket.distinct.value ?? bucket.distinct.distinct?.value ?? 0);
}

/** `ofCopies` is the answer for just those matches that have a copy. */
export function readFacets(answer: FacetAggregations, areas: Areas, ofCopies?: FacetAggregations): Facets {
  const copies = ofCopies && bucketsByField(ofCopies, areas);
  const facets: Facets = {};
  for (const [field, buckets] of [...bucketsByField(answer, areas)].sort(([first], [second]) =>
    first < second ? -1 : 1,
  )) {
    const counts = new Map<string, number>();
    for (const [value, { doc_count }] of buckets) {
      if (doc_count > 0) counts.set(value, doc_count - surplusIn(copies?.get(field)?.get(value)));
    }
    const values = Array.from(counts, ([value, count]) => ({ value, count })).sort(compareFacetValues);
    if (values.length > 0) facets[field as FacetField] = values.slice(0, MAX_FACET_VALUES);
  }
  return facets;
}

/** Every group with its first documents, so that groups and their members are counted exactly. */
export function groupAggregation({ by }: Grouping, areas: Areas, firstDocuments: object): object {
  const buckets =
    by === 'area'
      ? { filters: { filters: [...areas.values()] } }
      : { terms: { field: 'host', size: MAX_HOSTS } };
  return { ...buckets, aggs: { best: { top_hits: firstDocuments } } };
}

/** In no order. */
export function readGroups({ buckets, sum_other_doc_count }: GroupAggregation, areas: Areas) {
  if (sum_other_doc_count) {
    throw queryTooComplex(`The results lie on more than ${MAX_HOSTS} hosts, too many to group.`);
  }
  const areaNames = [...areas.keys()];
  return buckets
    .map(({ key, doc_count, best }, at) => ({
      name: key ?? areaNames[at],
      total: doc_count,
      hits: best.hits.hits,
    }))
    .filter(({ total }) => total > 0);
}

/** Below the 65,535 buckets that a cluster allows in one answer. */
const WORDS_PER_REQUEST = 60_000;
const SAMPLED_DOCUMENTS_PER_SHARD = 100_000;

interface Sample {
  readonly sample: { readonly doc_count: number; readonly forms: Buckets };
}

/** The commonest forms in a sample of the documents. A long list is read in parts, split by a hash. */
export async function listCommonWords(cluster: Cluster, limit: number): Promise<WordCount[]> {
  const query = { function_score: { query: exists('url'), random_score: { seed: 0, field: '_seq_no' } } };
  const parts = Math.ceil(limit / WORDS_PER_REQUEST);
  const words: WordCount[] = [];
  for (let part = 0; part < parts; part++) {
    const include = { partition: part, num_partitions: parts };
    const forms = { terms: { field: 'forms', size: Math.floor(limit / parts), include } };
    const aggs = { sample: { sampler: { shard_size: SAMPLED_DOCUMENTS_PER_SHARD }, aggs: { forms } } };
    const { hits, aggregations } = await search<Sample>(cluster, {
      query,
      size: 0,
      track_total_hits: true,
      aggs,
    });
    const scale = hits.total.value / aggregations.sample.doc_count;
    for (const { key, doc_count } of aggregations.sample.forms.buckets) {
      words.push({ form: key, documents: Math.round(doc_count * scale) });
    }
  }
  return words;
}
