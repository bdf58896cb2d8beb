import type { Query, Word } from '../../../query/tree.js';
import { rerankWindow } from '../../matching/rerank-window.js';
import { CLOSENESS_PART, OPENING_PART, RERANK_PART } from '../../matching/score-parts.js';
import {
  asTyped,
  CLOSENESS_WINDOW,
  closenessScore,
  OPENING_WINDOW,
  openingScore,
  RERANK_WINDOW,
  zoneFactor,
} from '../../ranking.js';
import { search } from '../client/requests.js';
import { among, loadEntries } from '../layout/stored.js';
import { bestCandidates, type Candidate, candidateOf, comparator, withGain } from './candidates.js';
import { DocumentWords } from './document-words.js';
import { type SearchContext, translate } from './search-context.js';

type Gains = Map<string, number>;

async function queryGains(
  context: SearchContext,
  best: readonly Candidate[],
  rerankBy: Query,
): Promise<Gains> {
  const query = await translate(context, (_, scorer) => scorer.scored(rerankBy, among(best)));
  const { cluster, facts } = context.view;
  const body = { query, ...bestCandidates('relevance', best.length) };
  const { hits } = await search(cluster, body, facts.revision);
  return new Map(hits.hits.map(candidateOf).map(({ url, score }) => [url, score]));
}

/** What both steps that look at positions need of a document, so that it is loaded once. */
interface WordGains {
  readonly closeness: Gains;
  /** For a score of 1. */
  readonly opening: Gains;
}

async function wordGains(
  context: SearchContext,
  best: readonly Candidate[],
  words: readonly Word[],
): Promise<WordGains> {
  const rarities = words.map(context.rarityOf);
  const sought = [...words, ...words.map(asTyped)];
  const gains: WordGains = { closeness: new Map(), opening: new Map() };
  for await (const entry of loadEntries(context.view.cluster, best)) {
    const { url } = entry.document;
    const document = DocumentWords.ofDocument(entry, sought);
    const positionsOf = (word: Word) => document.positionsOf(word);
    const textFactor = zoneFactor('text', document.textWords, context.view.facts.averageTextWords);
    gains.closeness.set(url, closenessScore(words.map(positionsOf), rarities, textFactor));
    gains.opening.set(url, openingScore(1, words, document));
  }
  return gains;
}

function applyGains(candidates: readonly Candidate[], name: string, gains: Gains): Candidate[] {
  const lifted = candidates.map((candidate) => withGain(candidate, name, gains.get(candidate.url) ?? 0));
  return lifted.sort(comparator('relevance'));
}

/** Scores only ever grow, so the best documents stay ahead of the rest, and pages do not overlap. */
export async function rerank(context: SearchContext, candidates: Candidate[]): Promise<Candidate[]> {
  const { rerankBy, closeWords = [] } = context.request;
  if (candidates.length === 0 || rerankWindow(context.request) === 0) return candidates;
  let ranked = candidates;
  if (closeWords.length > 0) {
    const window = closeWords.length > 1 ? CLOSENESS_WINDOW : OPENING_WINDOW;
    const { closeness, opening } = await wordGains(context, ranked.slice(0, window), closeWords);
    if (closeWords.length > 1) ranked = applyGains(ranked, CLOSENESS_PART, closeness);
    const gains = ranked
      .slice(0, OPENING_WINDOW)
      .map(({ url, score }) => [url, score * (opening.get(url) ?? 0)] as const);
    ranked = applyGains(ranked, OPENING_PART, new Map(gains));
  }
  if (rerankBy) {
    const gains = await queryGains(context, ranked.slice(0, RERANK_WINDOW), rerankBy);
    ranked = applyGains(ranked, RERANK_PART, gains);
  }
  return ranked;
}
