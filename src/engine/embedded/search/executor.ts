/**
 * Runs a query for one caller, in Lucene's steps. The tree becomes a weight, which holds what is true of the
 * whole index, such as each word's terms and idf. The weight gives a scorer for each segment, and that gives
 * the matches of one window after another to a collector. No hidden document reaches a collector.
 *
 *     await executor.run(query, { isScored: true }, (leaf, matches) => { total += matches.count; });
 */
import { TEXT_ZONE } from '../../../analysis/zones.js';
import type { Deadline } from '../../../core/deadline.js';
import { YserverError } from '../../../core/errors.js';
import { MEGABYTE } from '../../../core/limits.js';
import type { Group, Near, Phrase, Positional, Query, Word } from '../../../query/tree.js';
import { asLinkTextQuery, wordKey, wordsOf, wordsOfPhrase } from '../../matching/words.js';
import type { Scope } from '../../principal.js';
import { idfOf, OTHER_FORM_WEIGHT } from '../../ranking.js';
import { END, PostingsCursor } from '../segment/postings.js';
import { type Corpus, type Leaf, NOWHERE } from './corpus.js';
import type { FoundTerm, FoundWord } from './dictionary.js';
import { filterScorer } from './filters.js';
import { type Matches, SLOT_MASK, SparseScores } from './matches.js';
import { Norms } from './norms.js';
import { nearVerifier, PhraseVerifier, TwoPhaseScorer } from './phrase-scorer.js';
import {
  boosted,
  intersection,
  type LeafContext,
  ListScorer,
  MATCHES_NOTHING,
  requiring,
  type Scorer,
  union,
} from './scorers.js';
import type { Snapshot } from './snapshot.js';
import type { Visibility } from './visibility.js';
import { wordScorer } from './word-scorer.js';

/** What one run may keep of the things that grow with the query: cursors, link text and positions. */
const MAX_RUN_BYTES = 256 * MEGABYTE;
const BYTES_PER_TERM = { found: 100, open: 400 };

/**
 * A word in at most this many documents, or this share of them if that is more, is counted among the
 * visible ones. For a commoner word, idf takes its share of all documents, rounded to these steps.
 */
const EXACT_FREQUENCY = { documents: 4096, share: 0.01 };
const STEPS_PER_DOUBLING = 4;

/** Takes the matches of one window, which are valid only during the call. It may end the search. */
export type Collect = (leaf: Leaf, matches: Matches) => 'stop' | undefined;

type Weight = (context: LeafContext) => Scorer;

/** How one node of a run is searched. */
interface Mode {
  readonly corpus: Corpus;
  readonly isScored: boolean;
  spend(bytes: number): void;
}

export interface RunOptions {
  readonly isScored: boolean;
  /** Only these documents of the corpus can match. */
  readonly within?: Iterable<number>;
}

export class Executor {
  private readonly idfs = new Map<FoundWord, number>();
  private readonly norms = new Map<Leaf, Norms>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly visibility: Visibility,
    private readonly areas: Scope,
    private readonly deadline: Deadline,
  ) {}

  async run(query: Query, { isScored, within }: RunOptions, collect: Collect): Promise<void> {
    const mode = this.newMode(isScored);
    const weights = [await this.weightOf(query, mode)];
    if (within) weights.push(listWeight(Array.from(within, (document) => [document, 0])));
    await this.search(this.allOf(weights), mode, (leaf, matches) => {
      this.visibility.keepVisible(leaf, matches);
      if (matches.count > 0) collect(leaf, matches);
    });
  }

  /** The number of visible documents that hold the word, in any zone. It may stop once it has `enough`. */
  async count(word: Word, enough = Number.POSITIVE_INFINITY): Promise<number> {
    const mode = this.newMode(false);
    const found = await this.lookUp(word, mode);
    if (this.visibility.hidesNothing || found.termCount === 0) {
      return found.leastFrequency >= enough ? found.leastFrequency : this.storedFrequency(found);
    }
    let count = 0;
    const holding: Weight = (context) => wordScorer(found.terms[context.leaf.index], { idf: 0 }, context);
    await this.search(holding, mode, (leaf, matches) => {
      this.visibility.keepVisible(leaf, matches);
      count += matches.count;
      return count >= enough ? 'stop' : undefined;
    });
    return count;
  }

  async idf(word: Word): Promise<number> {
    const found = await this.lookUp(word, this.newMode(false));
    let idf = this.idfs.get(found);
    if (idf === undefined) {
      const all = this.snapshot.documents.documentCount;
      const stored = await this.storedFrequency(found);
      const isRare = stored <= Math.max(EXACT_FREQUENCY.documents, all * EXACT_FREQUENCY.share);
      idf = isRare ? idfOf(await this.count(word), this.visibility.documentCount) : coarseIdf(stored / all);
      this.idfs.set(found, idf);
    }
    return idf;
  }

  /** Gives what a `LeafReader` needs to read these words' positions. */
  async prepareReading(words: readonly Word[]) {
    const mode = this.newMode(false);
    return {
      found: await this.lookUpAll(words, mode),
      contextOf: (leaf: Leaf) => this.contextOf(leaf, mode),
    };
  }

  /** The number of documents that hold the word, hidden and deleted ones too. */
  private async storedFrequency(found: FoundWord): Promise<number> {
    found.documentFrequency ??= await this.countHolders(found);
    return found.documentFrequency;
  }

  /** Takes the stored frequency of each segment's commonest term, and counts only the documents that lack it. */
  private async countHolders({ terms }: FoundWord): Promise<number> {
    let count = 0;
    const withoutCommonest: Weight = (context) => {
      const [commonest, ...others] = terms[context.leaf.index].toSorted(
        (first, second) => second.documentFrequency - first.documentFrequency,
      );
      if (!commonest) return MATCHES_NOTHING;
      count += commonest.documentFrequency;
      const holding = (some: FoundTerm[]) => wordScorer(some, { idf: 0 }, context);
      return requiring(holding(others), MATCHES_NOTHING, holding([commonest]));
    };
    await this.search(withoutCommonest, this.newMode(false), (_, matches) => {
      count += matches.count;
    });
    return count;
  }

  private async search(weight: Weight, mode: Mode, collect: Collect): Promise<void> {
    const { deadline } = this;
    deadline.check();
    for (const leaf of mode.corpus.leaves) {
      const scorer = weight(this.contextOf(leaf, mode));
      const { documentCount } = leaf.segment;
      for (let start = Math.max(0, scorer.earliest()); start < documentCount; ) {
        if (deadline.isDue()) await deadline.pause();
        const end = Math.min((start | SLOT_MASK) + 1, documentCount);
        const matches = await scorer.match({ start, end });
        const verdict = matches.count > 0 && collect(leaf, matches);
        matches.release();
        if (verdict === 'stop') return;
        start = Math.max(end, scorer.earliest());
      }
    }
  }

  private newMode(isScored: boolean): Mode {
    let spent = 0;
    const spend = (bytes: number) => {
      spent += bytes;
      if (spent <= MAX_RUN_BYTES) return;
      const message =
        'The query needs more memory than one search may take. Use fewer words that end in *, or fewer operators.';
      throw new YserverError('usage', 'query-too-costly', message);
    };
    return { corpus: this.snapshot.documents, isScored, spend };
  }

  private contextOf(leaf: Leaf, { spend }: Mode): LeafContext {
    const keepVisible = (matches: Matches) => {
      if (!leaf.live.holdsLinkText) this.visibility.keepVisible(leaf, matches);
    };
    return { leaf, norms: this.normsOf(leaf), deadline: this.deadline, keepVisible, spend };
  }

  private normsOf(leaf: Leaf): Norms {
    const norms = this.norms.get(leaf) ?? new Norms(leaf, this.visibility.averageLengths);
    this.norms.set(leaf, norms);
    return norms;
  }

  private async weightOf(query: Query, mode: Mode): Promise<Weight> {
    switch (query.kind) {
      case 'group':
        return this.groupWeight(query, mode);
      case 'weighted': {
        const isScored = mode.isScored && query.weight !== 0;
        const child = await this.weightOf(query.child, { ...mode, isScored });
        return isScored ? (context) => boosted(child(context), query.weight) : child;
      }
      case 'documents':
        return listWeight(
          Array.from(query.scores, ([id, score]) => [this.snapshot.documentWithId(id), score]),
        );
      case 'filter':
      case 'date':
        return ({ leaf }) => filterScorer(query, leaf, this.areas, this.visibility.areasOf(leaf));
      default:
        return this.positionalWeight(query, mode);
    }
  }

  private async weightsOf<Node>(nodes: readonly Node[], weightOf: (node: Node) => Promise<Weight>) {
    const weights: Weight[] = [];
    for (const node of nodes) {
      if (this.deadline.isDue()) await this.deadline.pause();
      weights.push(await weightOf(node));
    }
    return weights;
  }

  private allOf(weights: readonly Weight[]): Weight {
    return (context) =>
      intersection(
        weights.map((weight) => weight(context)),
        this.deadline,
      );
  }

  private anyOf(weights: readonly Weight[], scoring: 'sum' | 'best' = 'sum'): Weight {
    return (context) =>
      union(
        weights.map((weight) => weight(context)),
        scoring,
        this.deadline,
      );
  }

  private async groupWeight({ required, optional, excluded }: Group, mode: Mode): Promise<Weight> {
    const weigh = (nodes: readonly Query[], as = mode) =>
      this.weightsOf(nodes, (node) => this.weightOf(node, as));
    const needsOptional = required.length === 0 && optional.length > 0;
    const matching = needsOptional ? this.anyOf(await weigh(optional)) : this.allOf(await weigh(required));
    const raising = this.anyOf(await weigh(needsOptional || !mode.isScored ? [] : optional));
    const excluding = this.anyOf(await weigh(excluded, { ...mode, isScored: false }));
    return (context) => requiring(matching(context), raising(context), excluding(context));
  }

  private async positionalWeight(node: Positional, mode: Mode): Promise<Weight> {
    const linkTextQuery = asLinkTextQuery(node);
    if (linkTextQuery) return this.linkTextWeight(linkTextQuery, mode);
    switch (node.kind) {
      case 'word':
        return this.wordWeight(node, mode);
      case 'either':
        return this.anyOf(
          await this.weightsOf(node.alternatives, (each) => this.positionalWeight(each, mode)),
          'best',
        );
      default:
        return this.twoPhaseWeight(node, mode);
    }
  }

  private async wordWeight(word: Word, mode: Mode): Promise<Weight> {
    const found = await this.lookUp(word, mode);
    const isScored = mode.isScored && found.termCount > 0;
    const takesLinkText = isScored && !word.zone && mode.corpus === this.snapshot.documents;
    const weight = {
      idf: isScored ? await this.idf(word) : 0,
      zone: word.zone,
      linkText: takesLinkText ? await this.countsInLinkText(word, mode) : undefined,
    };
    return (context) => wordScorer(found.terms[context.leaf.index], weight, context);
  }

  private async twoPhaseWeight(node: Phrase | Near, mode: Mode): Promise<Weight> {
    const approximation = await this.approximationOf(node, mode);
    const words = await this.lookUpAll(wordsOf(node), mode);
    let idf = 0;
    for (const word of node.kind === 'phrase' && mode.isScored ? wordsOfPhrase(node) : [])
      idf += await this.idf(word);
    return (context) => {
      const candidates = approximation(context);
      if (candidates === MATCHES_NOTHING) return candidates;
      const verifier =
        node.kind === 'phrase'
          ? new PhraseVerifier(node, words, idf, context)
          : nearVerifier(node, words, context);
      return new TwoPhaseScorer(candidates, verifier, context);
    };
  }

  /** Matches the documents that hold the words that a node needs, wherever they stand, and scores those words. */
  private async approximationOf(node: Positional, mode: Mode): Promise<Weight> {
    const approximate = (operands: readonly Positional[]) => {
      return this.weightsOf(operands, (operand) => this.approximationOf(operand, mode));
    };
    switch (node.kind) {
      case 'word':
        return this.wordWeight(node, mode);
      case 'phrase': {
        const distinct = new Map(wordsOfPhrase(node).map((word) => [wordKey(word), word]));
        return this.allOf(await approximate([...distinct.values()]));
      }
      case 'either':
        return this.anyOf(await approximate(node.alternatives), 'best');
      case 'near':
        return this.allOf(await approximate(node.negated ? [node.left] : [node.left, node.right]));
    }
  }

  /** Searches the link text first, since its rows are not in the order of the documents that they lead to. */
  private async linkTextWeight(node: Positional, documentMode: Mode): Promise<Weight> {
    const mode = { ...documentMode, corpus: this.snapshot.links };
    const scores = new SparseScores();
    await this.search(await this.positionalWeight(node, mode), mode, (leaf, matches) => {
      const targets = this.visibility.linkTargetsOf(leaf);
      mode.spend(matches.count * SparseScores.BYTES_EACH);
      for (let index = 0; index < matches.count; index++) {
        const target = targets[matches.documents[index]];
        if (target !== NOWHERE) scores.add(target, matches.scores[index]);
      }
    });
    return ({ leaf }) => new ListScorer(scores, leaf);
  }

  private async countsInLinkText(word: Word, mode: Mode): Promise<SparseScores | undefined> {
    const { links } = this.snapshot;
    if (links.leaves.length === 0) return undefined;
    const found = await links.dictionary.lookUp(word, this.deadline);
    mode.spend(found.postingCount * SparseScores.BYTES_EACH);
    const counts = new SparseScores();
    for (const leaf of links.leaves) {
      for (const term of found.terms[leaf.index]) {
        const cursor = new PostingsCursor(leaf.segment.file, term);
        this.addLinkCounts(leaf, cursor, term.isAsTyped ? 1 : OTHER_FORM_WEIGHT, counts);
      }
      if (this.deadline.isDue()) await this.deadline.pause();
    }
    return counts;
  }

  private addLinkCounts(leaf: Leaf, cursor: PostingsCursor, formWeight: number, counts: SparseScores): void {
    const targets = this.visibility.linkTargetsOf(leaf);
    const norm = this.normsOf(leaf).zones[TEXT_ZONE];
    for (let row = cursor.seek(0); row !== END; row = cursor.advance()) {
      const target = targets[row];
      if (target !== NOWHERE) counts.add(target, formWeight * norm.weigh(cursor.textCount(), row));
    }
  }

  private async lookUp(word: Word, { corpus, spend }: Mode): Promise<FoundWord> {
    const found = await corpus.dictionary.lookUp(word, this.deadline);
    spend(found.termCount * BYTES_PER_TERM.found + found.mostInSegment * BYTES_PER_TERM.open);
    return found;
  }

  /** By `wordKey`. */
  private async lookUpAll(words: readonly Word[], mode: Mode): Promise<Map<string, FoundWord>> {
    const found = new Map<string, FoundWord>();
    for (const word of words) found.set(wordKey(word), await this.lookUp(word, mode));
    return found;
  }
}

function listWeight(scoredDocuments: readonly (readonly [document: number, score: number])[]): Weight {
  const scores = new SparseScores();
  for (const [document, score] of scoredDocuments) if (document !== NOWHERE) scores.add(document, score);
  return ({ leaf }) => new ListScorer(scores, leaf);
}

/** Takes the middle of the step that the share of documents lies in. */
function coarseIdf(share: number): number {
  const step = Math.floor(-Math.log2(share) * STEPS_PER_DOUBLING);
  return ((step + 0.5) / STEPS_PER_DOUBLING) * Math.LN2;
}
