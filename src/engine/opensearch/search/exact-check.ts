import type { Near } from '../../../query/tree.js';
import { hasPlace } from '../../matching/places.js';
import { asLinkTextQuery, wordsOf } from '../../matching/words.js';
import { allOf, anyOf, type Clause, terms } from '../client/clauses.js';
import type { Cluster } from '../client/cluster.js';
import { queryTooComplex } from '../client/failures.js';
import { search } from '../client/requests.js';
import { among, loadEntries, REFERENCES_ONLY, type Reference, referenceOf } from '../layout/stored.js';
import type { FilterTranslator } from '../query/matcher.js';
import { DocumentWords } from './document-words.js';

const MAX_CHECKED_DOCUMENTS = 5000;
const MAX_CHECKED_CHARACTERS = 100_000_000;

async function findCandidates(cluster: Cluster, query: Clause): Promise<Reference[]> {
  const body = { query, size: MAX_CHECKED_DOCUMENTS + 1, sort: ['_doc'], ...REFERENCES_ONLY };
  const candidates = (await search(cluster, body)).hits.hits.map(referenceOf);
  const characters = candidates.reduce((sum, { textLength }) => sum + textLength, 0);
  if (candidates.length <= MAX_CHECKED_DOCUMENTS && characters <= MAX_CHECKED_CHARACTERS) return candidates;
  throw queryTooComplex(
    'Too many documents hold the words of this chain of distance operators. Add a rarer word or a filter.',
  );
}

/**
 * Gives the query that `translate` builds, made exact. Where it needs a `Near` that OpenSearch cannot
 * evaluate, the documents that might match are fetched and checked here, and the node becomes their list.
 */
export async function translateExactly(
  cluster: Cluster,
  matcher: FilterTranslator,
  translate: () => Clause,
): Promise<Clause> {
  const tooWide = translate();
  if (matcher.undecided.size === 0) return tooWide;

  const { deadline } = cluster;
  const inDoubt = anyOf([...matcher.undecided.values()]);
  const candidates = await findCandidates(cluster, allOf([tooWide, inDoubt]));
  const matched = new Map<Near, string[]>([...matcher.undecided.keys()].map((node) => [node, []]));
  const sought = [...matched.keys()].flatMap(wordsOf);
  for await (const entry of loadEntries(cluster, candidates)) {
    const words = DocumentWords.ofDocument(entry, sought);
    for (const [node, urls] of matched) {
      const inLinkText = asLinkTextQuery(node);
      const matches = inLinkText
        ? hasPlace(inLinkText, DocumentWords.ofLinkText(entry, sought), deadline)
        : hasPlace(node, words, deadline);
      if (matches) urls.push(entry.document.url);
      if (deadline.isDue()) await deadline.pause();
    }
  }
  for (const [node, urls] of matched) matcher.decide(node, terms('url', urls));
  // The lists say nothing of these, but even the wide query did not match them.
  const unchecked = allOf([inDoubt], [among(candidates)]);
  return { bool: { must: translate(), must_not: unchecked } };
}
