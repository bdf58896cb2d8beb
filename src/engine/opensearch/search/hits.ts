import type { Excerpt, Hit } from '../../engine.js';
import { chooseExcerpts, DEFAULT_EXCERPT_COUNT, MAX_EXCERPT_WORDS } from '../../matching/excerpts.js';
import { search } from '../client/requests.js';
import { among, type Entry, loadEntries, REFERENCES_ONLY, referenceOf } from '../layout/stored.js';
import type { Candidate } from './candidates.js';
import { DocumentWords } from './document-words.js';
import { type SearchContext, translate } from './search-context.js';

/** For each URL, the numbers of the probes that it matches. */
async function runProbes(
  context: SearchContext,
  page: readonly Candidate[],
): Promise<Map<string, Set<number>>> {
  const { probes = [] } = context.request;
  if (probes.length === 0 || page.length === 0) return new Map();
  const filter = among(page);
  const query = await translate(context, (matcher) => {
    const should = probes.map((probe, at) => ({
      constant_score: { filter: matcher.matches(probe), _name: String(at) },
    }));
    return { bool: { filter, should } };
  });
  const { hits } = await search(context.view.cluster, { query, size: page.length, ...REFERENCES_ONLY });
  return new Map(hits.hits.map((hit) => [referenceOf(hit).url, new Set(hit.matched_queries?.map(Number))]));
}

function excerptsOf(entry: Entry, { request, rarityOf }: SearchContext): Excerpt[] {
  const { excerptWords, excerptCount = DEFAULT_EXCERPT_COUNT } = request;
  if (!excerptWords) return [];
  const { text } = entry.document;
  const rarest = excerptWords
    .toSorted((first, second) => rarityOf(second) - rarityOf(first))
    .slice(0, MAX_EXCERPT_WORDS);
  const document = DocumentWords.ofDocument(entry, rarest);
  const words = excerptWords
    .filter((word) => rarest.includes(word))
    .map((word) => ({ positions: document.positionsOf(word), rarity: rarityOf(word) }));
  const spans = chooseExcerpts(words, document.sentences(), text.length, excerptCount);
  return spans.map(([start, end]) => ({ start, text: text.slice(start, end) }));
}

export async function toHits(context: SearchContext, page: readonly Candidate[]): Promise<Hit[]> {
  const { probes = [], withScoreParts } = context.request;
  const probed = await runProbes(context, page);
  const hits: Hit[] = [];
  for await (const entry of loadEntries(context.view.cluster, page)) {
    const { id: _id, text: _text, headings: _headings, ...document } = entry.document;
    const { url, score, scoreParts, group } = entry.reference;
    hits.push({
      document,
      score,
      matchedProbes: probes.map((_, at) => probed.get(url)?.has(at) ?? false),
      excerpts: excerptsOf(entry, context),
      scoreParts: withScoreParts ? scoreParts : undefined,
      group,
    });
  }
  return hits;
}
