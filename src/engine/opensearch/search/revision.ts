/** What holds for the whole index from one commit to the next, read once for all callers. */
import type { EngineStatus, TitleEntry } from '../../engine.js';
import type { Principal, Withdrawn } from '../../principal.js';
import { exists, terms } from '../client/clauses.js';
import type { Cluster } from '../client/cluster.js';
import { type Buckets, inPages, scan, search } from '../client/requests.js';
import { REFERENCES_ONLY, referenceOf, type StoredSource } from '../layout/stored.js';
import { attributeNamesAggregation } from './aggregations.js';
import { Visibility } from './visibility.js';

const MAX_LANGUAGES = 1000;
const KEYS_PER_REQUEST = 10_000;

interface Summary {
  readonly languages: Buckets;
  readonly attributes: { readonly names: Buckets };
  readonly textWords: { readonly value: number | null };
}

interface AclPage {
  readonly acls: {
    readonly buckets: readonly { readonly key: { readonly aclKey: string } }[];
    readonly after_key?: object;
  };
}

function keysOf({ buckets }: Buckets): string[] {
  return buckets.map((bucket) => bucket.key).sort();
}

/** Every distinct ACL by its key. Only those that are not `known` are fetched. */
async function readAcls(cluster: Cluster, known?: ReadonlyMap<string, string>): Promise<Map<string, string>> {
  const acls = new Map<string, string>();
  const unknown: string[] = [];
  let after: object | undefined;
  do {
    const composite = {
      size: KEYS_PER_REQUEST,
      sources: [{ aclKey: { terms: { field: 'aclKey' } } }],
      after,
    };
    const page = (await search<AclPage>(cluster, { size: 0, aggs: { acls: { composite } } })).aggregations
      .acls;
    for (const { key } of page.buckets) {
      const acl = known?.get(key.aclKey);
      if (acl === undefined) unknown.push(key.aclKey);
      else acls.set(key.aclKey, acl);
    }
    after = page.buckets.length < KEYS_PER_REQUEST ? undefined : page.after_key;
  } while (after);
  for (const keys of inPages(unknown)) {
    const body = {
      query: terms('aclKey', keys),
      collapse: { field: 'aclKey' },
      size: keys.length,
      _source: ['outline'],
    };
    for (const { fields, _source } of (await search<undefined, StoredSource>(cluster, body)).hits.hits) {
      acls.set(String(fields.aclKey[0]), (JSON.parse(_source.outline) as TitleEntry).acl);
    }
  }
  return acls;
}

export class Revision {
  readonly #visibilities = new WeakMap<Principal, Visibility>();
  readonly #excluded = new WeakMap<Withdrawn, Promise<string[]>>();

  private constructor(
    private readonly cluster: Cluster,
    readonly status: EngineStatus,
    readonly languages: readonly string[],
    readonly averageTextWords: number,
    private readonly acls: ReadonlyMap<string, string>,
  ) {}

  static async read(cluster: Cluster, revision: string, previous?: Revision): Promise<Revision> {
    const aggs = {
      languages: { terms: { field: 'facets.language', size: MAX_LANGUAGES } },
      attributes: attributeNamesAggregation(),
      textWords: { avg: { field: 'textWords' } },
    };
    const body = { query: exists('url'), size: 0, track_total_hits: true, aggs };
    const { hits, aggregations } = await search<Summary>(cluster, body);
    const { languages, attributes, textWords } = aggregations;
    const status = { revision, documents: hits.total.value, attributeNames: keysOf(attributes.names) };
    return new Revision(
      cluster,
      status,
      keysOf(languages),
      textWords.value || 1,
      await readAcls(cluster, previous?.acls),
    );
  }

  async visibilityOf(principal: Principal): Promise<Visibility> {
    let visibility = this.#visibilities.get(principal);
    if (!visibility) {
      const admitted = this.#aclKeysWhere((acl) => principal.admits(acl));
      visibility = new Visibility(principal, admitted, await this.#excludedBy(principal.withdrawn));
      this.#visibilities.set(principal, visibility);
    }
    return visibility;
  }

  #aclKeysWhere(test: (acl: string) => boolean): string[] {
    return [...this.acls].filter(([, acl]) => test(acl)).map(([key]) => key);
  }

  #excludedBy(withdrawn: Withdrawn): Promise<string[]> {
    let urls = this.#excluded.get(withdrawn);
    if (!urls) {
      urls = this.#findExcluded(withdrawn);
      this.#excluded.set(withdrawn, urls);
      urls.catch(() => this.#excluded.delete(withdrawn));
    }
    return urls;
  }

  /** The test of a URL cannot be sent to the cluster, so the URLs in doubt are brought to it. */
  async #findExcluded({ excludes, mayExclude = () => true }: Withdrawn): Promise<string[]> {
    const inDoubt = excludes ? this.#aclKeysWhere(mayExclude) : [];
    if (!excludes || inDoubt.length === 0) return [];
    const excluded: string[] = [];
    const body = { query: terms('aclKey', inDoubt), size: KEYS_PER_REQUEST, ...REFERENCES_ONLY };
    for await (const hits of scan(this.cluster, body)) {
      for (const { url } of hits.map(referenceOf)) if (excludes(url)) excluded.push(url);
    }
    return excluded;
  }
}
