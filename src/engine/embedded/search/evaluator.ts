import type { Deadline } from '../../../core/deadline.js';
import type { Either, Group, Near, Phrase, Positional, Query, Word } from '../../../query/tree.js';
import { hasPlace } from '../../matching/places.js';
import { asLinkTextQuery, wordKey, wordsOf, wordsOfPhrase } from '../../matching/words.js';
import { phraseScore } from '../../ranking.js';
import { applyFilter, matchIds } from './filters.js';
import {
  addScores,
  allocateMatches,
  append,
  dropThoseIn,
  keepThoseIn,
  type Matches,
  multiplyScores,
} from './matches.js';
import { PhraseCounter } from './phrase-counter.js';
import { PositionReader } from './position-reader.js';
import type { View } from './view.js';
import type { WeightedCorpus } from './weighted-corpus.js';
import { WordMatcher } from './word-matcher.js';

const DOCUMENTS_BETWEEN_PAUSES = 32;
const NO_MATCH = -1;

/** Gives a candidate's score, or `NO_MATCH`, while the reader stands on it. */
type Verifier = (reader: PositionReader, document: number, scoreOfWords: number) => number;

/**
 * Turns a query into its scored documents, one node at a time. Every method takes the documents that
 * are still in question, `within`, and returns a new subset of them. The cheapest node runs first, so
 * the others can skip most of their postings.
 */
export class Evaluator {
  readonly words: WordMatcher;

  constructor(
    readonly view: View,
    readonly pacer: Deadline,
    private readonly source: WeightedCorpus = view.documents,
    private readonly isOptimistic = false,
  ) {
    this.words = new WordMatcher(view, source, pacer);
  }

  async evaluate(query: Query, within?: Matches): Promise<Matches> {
    if (within?.count === 0) return allocateMatches(0);
    if (this.pacer.isDue()) await this.pacer.pause();
    switch (query.kind) {
      case 'group':
        return this.group(query, within);
      case 'weighted': {
        const matches = await this.evaluate(query.child, within);
        multiplyScores(matches, query.weight);
        return matches;
      }
      case 'filter':
      case 'date':
        return applyFilter(query, this.view, within ?? this.view.all);
      case 'documents':
        return matchIds(query, this.view, within ?? this.view.all);
      default:
        return this.positional(query, within);
    }
  }

  /** The documents that are in `matches` or match any of the queries. Their scores add up. */
  async widen(matches: Matches, queries: readonly Query[], within?: Matches): Promise<Matches> {
    if (matches.count === 0 && queries.length === 1) return this.evaluate(queries[0], within);
    const sums = this.source.corpus.takeAccumulator();
    sums.addAll(matches);
    for (const query of queries) sums.addAll(await this.evaluate(query, within));
    return this.source.corpus.drain(sums);
  }

  /** One that reads no positions and excludes nothing. It finds every match and more, and scores none too low. */
  optimistic(): Evaluator {
    return new Evaluator(this.view, this.pacer, this.source, true);
  }

  newReader(): PositionReader {
    return new PositionReader(this.source.corpus, this.source.dictionary);
  }

  private async group({ required, optional, excluded }: Group, within?: Matches): Promise<Matches> {
    let matches: Matches;
    if (required.length === 0 && optional.length > 0) {
      matches = await this.widen(allocateMatches(0), optional, within);
    } else {
      matches = await this.allOf(required, within, (query, candidates) => this.evaluate(query, candidates));
      for (const query of optional) addScores(matches, await this.evaluate(query, matches));
    }
    if (this.isOptimistic) return matches;
    for (const query of excluded) dropThoseIn(matches, await this.evaluate(query, matches));
    return matches;
  }

  private async allOf<Node extends Query>(
    nodes: readonly Node[],
    within: Matches | undefined,
    evaluate: (node: Node, within?: Matches) => Promise<Matches>,
  ): Promise<Matches> {
    let matches: Matches | undefined;
    for (const node of this.cheapestFirst(nodes)) {
      const narrowed = await evaluate(node, matches ?? within);
      if (matches) addScores(narrowed, matches);
      matches = narrowed;
      if (matches.count === 0) break;
    }
    return matches ?? unscoredCopy(within ?? this.view.all);
  }

  private async bestOf({ alternatives }: Either, evaluate: (node: Positional) => Promise<Matches>) {
    const best = this.source.corpus.takeAccumulator();
    for (const alternative of alternatives) best.raiseAll(await evaluate(alternative));
    return this.source.corpus.drain(best);
  }

  private positional(node: Positional, within?: Matches): Promise<Matches> {
    const linkTextQuery = this.source === this.view.documents && asLinkTextQuery(node);
    if (linkTextQuery) return this.inLinkText(linkTextQuery, within);
    switch (node.kind) {
      case 'word':
        return this.words.match(node, within);
      case 'either':
        return this.bestOf(node, (alternative) => this.evaluate(alternative, within));
      case 'phrase':
        return this.phrase(node, within);
      case 'near':
        return this.near(node, within);
    }
  }

  private async inLinkText(node: Positional, within?: Matches): Promise<Matches> {
    const { view } = this;
    const { documents, scores, count } = await new Evaluator(
      view,
      this.pacer,
      view.links,
      this.isOptimistic,
    ).evaluate(node);
    const sums = view.documents.corpus.takeAccumulator();
    for (let index = 0; index < count; index++) sums.add(view.linkTargets[documents[index]], scores[index]);
    const matches = view.documents.corpus.drain(sums);
    if (within) keepThoseIn(matches, within);
    return matches;
  }

  private async phrase(phrase: Phrase, within?: Matches): Promise<Matches> {
    const candidates = await this.candidatesFor(phrase, within);
    if (candidates.count === 0 || this.isOptimistic) return candidates;
    const idf = (await this.words.idfsOf(wordsOfPhrase(phrase))).reduce((sum, each) => sum + each, 0);
    const { boosts } = this.source;
    const counter = new PhraseCounter(phrase, this.source);
    return this.verify(candidates, (reader, document, scoreOfWords) => {
      const count = counter.weightedCount(reader, document);
      return count > 0 ? phraseScore(scoreOfWords, idf * boosts[document], count) : NO_MATCH;
    });
  }

  private async near(near: Near, within?: Matches): Promise<Matches> {
    const candidates = await this.candidatesFor(near, within);
    if (this.isOptimistic) return candidates;
    return this.verify(candidates, (reader, _, scoreOfWords) => {
      return hasPlace(near, reader, this.pacer) ? scoreOfWords : NO_MATCH;
    });
  }

  /** The documents that hold the words that a node needs, wherever they stand, with those words' scores. */
  private candidatesFor(node: Positional, within?: Matches): Promise<Matches> {
    const candidatesFor = (operand: Positional, narrowed?: Matches) => this.candidatesFor(operand, narrowed);
    switch (node.kind) {
      case 'word':
        return this.words.match(node, within);
      case 'phrase':
        return this.allOf(distinct(wordsOfPhrase(node)), within, candidatesFor);
      case 'either':
        return this.bestOf(node, (alternative) => candidatesFor(alternative, within));
      case 'near':
        return this.allOf(node.negated ? [node.left] : [node.left, node.right], within, candidatesFor);
    }
  }

  private async verify(candidates: Matches, verifier: Verifier): Promise<Matches> {
    const reader = this.newReader();
    const matches = allocateMatches(candidates.count);
    for (let from = 0; from < candidates.count; from += DOCUMENTS_BETWEEN_PAUSES) {
      const to = Math.min(from + DOCUMENTS_BETWEEN_PAUSES, candidates.count);
      for (let index = from; index < to; index++) {
        const document = candidates.documents[index];
        reader.visit(document);
        const score = verifier(reader, document, candidates.scores[index]);
        if (score !== NO_MATCH) append(matches, document, score);
      }
      if (this.pacer.isDue()) await this.pacer.pause();
    }
    return matches;
  }

  private cheapestFirst<Node extends Query>(nodes: readonly Node[]): readonly Node[] {
    if (nodes.length < 2) return nodes;
    return nodes
      .map((node) => ({ node, cost: this.costOf(node) }))
      .sort((first, second) => first.cost - second.cost)
      .map(({ node }) => node);
  }

  /** A filter costs little once words have narrowed the documents, so it comes last. */
  private costOf(query: Query): number {
    const words: Word[] = wordsOf(query);
    if (words.length === 0) return Number.MAX_SAFE_INTEGER;
    return words.reduce((sum, word) => sum + this.words.costOf(word), 0);
  }
}

function distinct(words: readonly Word[]): Word[] {
  return [...new Map(words.map((word) => [wordKey(word), word])).values()];
}

function unscoredCopy({ documents, count }: Matches): Matches {
  const copy = allocateMatches(count);
  copy.documents.set(documents.subarray(0, count));
  copy.scores.fill(0);
  copy.count = count;
  return copy;
}
