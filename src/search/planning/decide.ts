/**
 * Chooses how to read a typed text. The text is run once as it stands. Only if that finds too little is it
 * read as pasted text, corrected or relaxed, so most searches cost one retrieval.
 */
import type { IndexDocument } from '../../core/document.js';
import type { Retrieval, Retrieved } from '../../engine/engine.js';
import { QUERY_WEIGHTS } from '../../engine/ranking.js';
import { group, weighted } from '../../query/build.js';
import { toWord } from '../../query/compile.js';
import { possibleAttributes } from '../../query/filter-syntax.js';
import { checkLimit } from '../../query/limits.js';
import { parseQuery, parseWords } from '../../query/parse.js';
import { isPlain, listTerms, type Syntax, wordsOf } from '../../query/syntax.js';
import type { Query } from '../../query/tree.js';
import type { SemanticIndex } from '../../semantic/semantic-index.js';
import type { Access } from '../access.js';
import { type CorrectionTask, correctQuery } from '../correction/correct.js';
import type { Lexicon } from '../lexicon.js';
import type { BestBets } from '../ranking/best-bets.js';
import type { Correction } from '../types.js';
import type { View } from '../view.js';
import { QueryExpansion } from './expansion.js';
import { isPastedText } from './pasted.js';
import { itemsOf, type Plan, planQuery } from './plan.js';
import { ENOUGH_RESULTS, type Relaxation } from './relaxation.js';
import type { Synonyms } from './synonyms.js';

export interface SearchContext {
  readonly view: View;
  readonly access: Access;
  readonly synonyms: Synonyms;
  readonly bestBets: BestBets;
  /** By its URL or, for a record, by the link that its result shows. */
  readonly findDocument: (url: string) => Promise<IndexDocument | undefined>;
  readonly lexicon: () => Promise<Lexicon>;
  /** Absent without `Semantic`. */
  readonly semantic?: SemanticIndex;
}

/** What is asked of the engine for each reading, besides its query. */
export type Wanted = Omit<Retrieval, 'query'>;

/** A reading of a text, with the documents that have all of it. */
interface Attempt {
  readonly plan: Plan;
  /** It matches as `plan.strict` does, and ranks a verbatim copy of the text higher. */
  readonly query: Query;
  readonly verbatim: readonly Query[];
  readonly found: Retrieved;
}

export interface Decision extends Attempt {
  readonly correction: Correction | null;
  /** Present if the query is to be relaxed. */
  readonly relaxation?: Relaxation;
}

/** A text of this many words may well be copied from a document, as an error message is. */
const COPIED_WORDS = { min: 4, max: 64 };

export async function readQuery(text: string, view: View): Promise<Syntax | undefined> {
  checkLimit('characters', text.length);
  return parseQuery(text, await view.attributesAmong(possibleAttributes(text)), view.principal.areas);
}

function onlyExcludesWords(root: Syntax): boolean {
  return itemsOf(root).every((item) => item.kind === 'excluded') && listTerms(root).length > 0;
}

/** The whole text as one phrase, if it may be a copy. */
function verbatimOf(root: Syntax, isPasted: boolean): Query[] {
  const uses = listTerms(root);
  const mayBeCopy =
    isPasted || (uses.length >= COPIED_WORDS.min && uses.every(({ role }) => role === 'wanted'));
  if (!mayBeCopy) return [];
  const words = uses.flatMap(({ term }) => wordsOf(term)).map(({ form }) => toWord({ form, match: 'exact' }));
  if (words.length < 2 || words.length > COPIED_WORDS.max) return [];
  return [weighted(QUERY_WEIGHTS.verbatim, { kind: 'phrase', words })];
}

function withBonuses(query: Query, optional: readonly Query[]): Query {
  return optional.length > 0 ? group({ required: [query], optional }) : query;
}

/** The query of a relaxed decision, in which documents with every word come first. */
export function relaxedQuery({ plan, verbatim, found }: Decision, { query }: Relaxation): Query {
  if (found.total === 0) return query;
  const weight = plan.isSentence ? QUERY_WEIGHTS.wholeSentence : QUERY_WEIGHTS.allKeywords;
  return withBonuses(query, [...verbatim, weighted(weight, plan.strict)]);
}

/** Runs the readings of one request, each text once. */
class Attempts {
  private readonly byText = new Map<string, Promise<Attempt | undefined>>();

  constructor(
    private readonly context: SearchContext,
    private readonly wanted: (plan: Plan) => Wanted,
  ) {}

  of(text: string): Promise<Attempt | undefined> {
    const attempt = this.byText.get(text) ?? this.asTyped(text);
    this.byText.set(text, attempt);
    return attempt;
  }

  /** Reads signs as operators, unless they turn out to be part of a pasted text. */
  private async asTyped(text: string): Promise<Attempt | undefined> {
    const { view } = this.context;
    const root = await readQuery(text, view);
    if (!root) return undefined;
    const typed = onlyExcludesWords(root) ? undefined : await this.run(text, root, { isPasted: false });
    const isNegativeNumber = /^\s*-\d\S*\s*$/.test(text);
    const mayBePasted = !itemsOf(root).every(isPlain);
    if (!isNegativeNumber && !(mayBePasted && (await isPastedText(text, !typed?.found.total, view))))
      return typed;
    const words = parseWords(text);
    return words && this.run(text, words, { isPasted: true });
  }

  private async run(text: string, root: Syntax, { isPasted }: { isPasted: boolean }): Promise<Attempt> {
    const { view, synonyms } = this.context;
    const plan = planQuery(text, root, await QueryExpansion.of(text, root, synonyms, view));
    const verbatim = verbatimOf(root, isPasted);
    const query = withBonuses(plan.strict, verbatim);
    const wanted = this.wanted(plan);
    const found = await view.searcher.retrieve({ ...wanted, query: wanted.limit > 0 ? query : plan.strict });
    return { plan, query, verbatim, found };
  }
}

async function relaxationOf({ plan, found }: Attempt, view: View): Promise<Relaxation | undefined> {
  const relaxation = found.total < ENOUGH_RESULTS ? plan.relaxation() : undefined;
  if (!relaxation || found.total >= relaxation.below) return undefined;
  const lastResort = plan.lastResort();
  return lastResort && (await view.count(relaxation.query)) === 0 ? lastResort : relaxation;
}

/** Chooses among the typed query, its correction and their relaxed forms. Undefined if the text asks for nothing. */
export async function decide(
  text: string,
  context: SearchContext,
  wanted: (plan: Plan) => Wanted,
  { correct } = { correct: true },
): Promise<Decision | undefined> {
  const attempts = new Attempts(context, wanted);
  const typed = await attempts.of(text);
  if (!typed) return undefined;
  const task: CorrectionTask = {
    ...context,
    text,
    root: typed.plan.root,
    withVariants: typed.plan.withVariants,
    total: typed.found.total,
    count: async (other) => (await attempts.of(other))?.found.total ?? 0,
  };
  const correction = correct ? await correctQuery(task) : null;
  const chosen = (correction?.applied && (await attempts.of(correction.text))) || typed;
  return { ...chosen, correction, relaxation: await relaxationOf(chosen, context.view) };
}
