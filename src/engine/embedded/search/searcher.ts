/** The embedded engine's side of the reading contract. A candidate's key is its number in the corpus. */
import type { Deadline } from '../../../core/deadline.js';
import type { IndexDocument } from '../../../core/document.js';
import type { Query, Word } from '../../../query/tree.js';
import {
  type Candidate,
  type DocumentReader,
  type EngineStatus,
  type IndexSearcher,
  MAX_COPIES,
  type Retrieval,
  type Retrieved,
} from '../../engine.js';
import type { Scope } from '../../principal.js';
import type { Dimension } from '../segment/columns.js';
import { CopyCollector, GroupCollector, type ScoredDocument, TopCollector } from './collectors.js';
import type { Leaf } from './corpus.js';
import { Executor } from './executor.js';
import { areaSetsOf, FacetCollector, folderDimension } from './facets.js';
import { listTitles, listWords } from './listings.js';
import type { Matches } from './matches.js';
import { LeafReader } from './positions.js';
import type { Snapshot } from './snapshot.js';
import type { Visibility } from './visibility.js';

/** Keeps a match that would tie with the last of the best, however the product of its factors is rounded. */
const ROUNDING_MARGIN = 1 + 2 ** -20;

export class EmbeddedSearcher implements IndexSearcher {
  readonly status: EngineStatus;
  private readonly executor: Executor;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly visibility: Visibility,
    private readonly areas: Scope,
    private readonly deadline: Deadline,
    readonly release: () => void,
  ) {
    this.status = snapshot.status;
    this.executor = new Executor(snapshot, visibility, areas, deadline);
  }

  async retrieve(request: Retrieval): Promise<Retrieved> {
    const { query, order, limit, grouping } = request;
    const { snapshot } = this;
    const top = new TopCollector(limit, order);
    const groups =
      grouping && this.groupCollector(grouping.by, () => new TopCollector(grouping.hitsPerGroup, order));
    // The first search of a commit finds its folders and copies for all later ones.
    const { facets, copies } = await this.deadline.uncounted(async () => ({
      facets: request.withFacets ? await this.facetCollector(request.parentFolders) : undefined,
      copies: request.foldsCopies
        ? new CopyCollector(snapshot.documents, snapshot.copySets, order)
        : undefined,
    }));
    const isScored = limit > 0;
    const greatestWeight = this.areas.reduce((greatest, { weight = 1 }) => Math.max(greatest, weight), 1);
    const greatestFactor = snapshot.linked.greatestBoost * greatestWeight * ROUNDING_MARGIN;

    let total = 0;
    await this.executor.run(query, { isScored }, (leaf, matches) => {
      copies?.holdBack(leaf, matches, (held) => this.boost(leaf, held));
      total += matches.count;
      facets?.collect(leaf, matches);
      if (!isScored && !groups) return;
      // Few matches can still be among the best, and only those are worth the look-up of their boosts.
      if (order === 'relevance' && !groups) matches.keepScoring(top.threshold / greatestFactor);
      this.boost(leaf, matches);
      top.collect(leaf, matches);
      groups?.collect(leaf, matches);
    });
    await copies?.finish(top, this.deadline, (members) => facets?.collectCopies(members));

    const candidatesOf = (hits: readonly ScoredDocument[]) =>
      hits.map((hit) => this.candidateOf(hit, groups, copies));
    const sortedGroups = groups?.sorted();
    return {
      total: total + (copies?.setCount ?? 0),
      candidates: candidatesOf(top.sorted()),
      facets: facets?.finish(request.facetValues) ?? {},
      groups: sortedGroups
        ?.slice(0, limit)
        .map(({ hits, ...group }) => ({ ...group, candidates: candidatesOf(hits) })),
      totalGroups: sortedGroups?.length,
    };
  }

  async score(
    queries: readonly Query[],
    candidates: readonly Candidate[],
  ): Promise<(number | undefined)[][]> {
    const within = candidates.map(({ key }) => Number(key));
    const results: (number | undefined)[][] = [];
    for (const query of queries) {
      const scores = new Map<number, number>();
      await this.executor.run(query, { isScored: true, within }, ({ base }, matches) => {
        for (let index = 0; index < matches.count; index++)
          scores.set(base + matches.documents[index], matches.scores[index]);
      });
      results.push(candidates.map(({ key }) => scores.get(Number(key))));
    }
    return results;
  }

  async read<Result>(
    candidates: readonly Candidate[],
    words: readonly Word[],
    visit: (document: DocumentReader, index: number) => Result,
  ): Promise<(Result | undefined)[]> {
    const { found, contextOf } = await this.executor.prepareReading(words);
    const documents = candidates.map(({ key }) => Number(key));
    const results = new Array<Result | undefined>(documents.length).fill(undefined);
    let reader: LeafReader | undefined;
    for (const index of [...documents.keys()].sort((first, second) => documents[first] - documents[second])) {
      if (this.deadline.isDue()) await this.deadline.pause();
      if (!this.visibility.sees(documents[index])) continue;
      const leaf = this.snapshot.documents.leafOf(documents[index]);
      if (reader?.context.leaf !== leaf) reader = new LeafReader(found, contextOf(leaf));
      reader.visit(documents[index] - leaf.base);
      results[index] = visit(reader, index);
    }
    return results;
  }

  async countDocuments(words: readonly Word[], enough?: number): Promise<number[]> {
    const counts: number[] = [];
    for (const word of words) counts.push(await this.executor.count(word, enough));
    return counts;
  }

  async idfsOf(words: readonly Word[]): Promise<number[]> {
    const idfs: number[] = [];
    for (const word of words) idfs.push(await this.executor.idf(word));
    return idfs;
  }

  async matchingIds(ids: Uint32Array, filter?: Query): Promise<Uint32Array> {
    const { snapshot, visibility } = this;
    if (!filter) return ids.filter((id) => visibility.sees(snapshot.documentWithId(id)));
    const within = Array.from(ids, (id) => snapshot.documentWithId(id));
    const matching: number[] = [];
    await this.executor.run(filter, { isScored: false, within }, ({ segment }, { documents, count }) => {
      const idOf = segment.column('ids');
      for (let index = 0; index < count; index++) matching.push(idOf[documents[index]]);
    });
    return Uint32Array.from(matching);
  }

  async fetchDocument(url: string): Promise<IndexDocument | undefined> {
    for (const { live, base } of this.snapshot.documents.leaves) {
      const document = live.documentAt(url);
      if (document !== undefined && this.visibility.sees(base + document))
        return live.wholeDocument(document);
    }
    return undefined;
  }

  listWords(limit: number) {
    return listWords(this.snapshot.documents, limit);
  }

  listTitles(limit: number) {
    return listTitles(this.snapshot.documents, this.visibility, limit);
  }

  /** Multiplies each score by its document's static boost and its area's weight. */
  private boost(leaf: Leaf, { documents, scores, count }: Matches): void {
    const boosts = this.snapshot.linked.boosts[leaf.index];
    for (let index = 0; index < count; index++) scores[index] *= boosts[documents[index]];
    if (this.areas.every(({ weight = 1 }) => weight === 1)) return;
    const areaOf = this.visibility.areasOf(leaf);
    for (let index = 0; index < count; index++)
      scores[index] *= this.areas[areaOf[documents[index]]].weight ?? 1;
  }

  private areaDimension(leaf: Leaf): Dimension {
    return { ordinals: this.visibility.areasOf(leaf), sets: areaSetsOf(this.areas) };
  }

  private groupCollector(field: 'host' | 'area', newTop: () => TopCollector): GroupCollector {
    const dimensionOf = (leaf: Leaf) =>
      field === 'area' ? this.areaDimension(leaf) : leaf.segment.column('labels');
    return new GroupCollector(dimensionOf, field, newTop);
  }

  private async facetCollector(parentFolders: readonly string[] = []): Promise<FacetCollector> {
    const folders: Dimension[][] = [];
    for (const { segment } of this.snapshot.documents.leaves) {
      folders.push(parentFolders.length > 0 ? [await folderDimension(segment, parentFolders)] : []);
    }
    return new FacetCollector(this.snapshot.facetOrdinals, (leaf) => [
      leaf.segment.column('labels'),
      this.areaDimension(leaf),
      ...folders[leaf.index],
    ]);
  }

  private candidateOf(hit: ScoredDocument, groups?: GroupCollector, copies?: CopyCollector): Candidate {
    const { leaf, document, score } = hit;
    const modified = leaf.segment.numberAt('modified', document);
    const others = copies?.copiesOf(hit, MAX_COPIES);
    return {
      key: leaf.base + document,
      id: leaf.segment.numberAt('ids', document),
      score,
      area: this.visibility.areasOf(leaf)[document],
      modified: Number.isNaN(modified) ? undefined : modified,
      copies: others?.length ? others.map((other) => this.candidateOf(other)) : undefined,
      group: groups?.nameOf(leaf, document),
    };
  }
}
