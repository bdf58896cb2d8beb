import { lemmaKeys } from '../../analysis/lemmas.js';
import { tokenize } from '../../analysis/tokens.js';
import type { Hit } from '../../engine/engine.js';
import { FEEDBACK } from '../../engine/ranking.js';
import { anyOf, weighted } from '../../query/build.js';
import { toWord } from '../../query/compile.js';
import { isAnyStopWord } from '../../query/stop-words.js';
import type { Query, Word } from '../../query/tree.js';
import type { View } from '../view.js';

const EXCERPTS = 4;
const TOPIC_WORD = /^\p{L}{3,}$/u;

/** A word in all its forms, as the best documents use it. */
interface Topic {
  readonly form: string;
  weight: number;
  readonly hits: Set<Hit>;
}

function formsOf({ document, excerpts }: Hit): string[] {
  const texts = [document.title, ...excerpts.map((excerpt) => excerpt.text)];
  return tokenize(texts.join('\n')).map((token) => token.form);
}

/** A word weighs its share of each hit's text, times the trust that the hit's score earns. */
function topicsOf(hits: readonly Hit[]): Topic[] {
  const topics = new Map<string, Topic>();
  for (const hit of hits) {
    const forms = formsOf(hit);
    const weight = (hit.score / hits[0].score) ** FEEDBACK.trustExponent / forms.length;
    for (const form of forms.filter((each) => TOPIC_WORD.test(each) && !isAnyStopWord(each))) {
      const key = lemmaKeys(form, [hit.document.language]).at(-1) ?? form;
      const topic = topics.get(key) ?? { form, weight: 0, hits: new Set() };
      topic.weight += weight;
      topic.hits.add(hit);
      topics.set(key, topic);
    }
  }
  return [...topics.values()];
}

/**
 * The words that the best documents share, as a query to rank again by. It lifts documents that say
 * the same thing as a question in other words.
 */
export async function feedbackFor(
  query: Query,
  keywords: readonly Word[],
  view: View,
): Promise<Query | undefined> {
  const request = {
    query,
    limit: FEEDBACK.documents,
    onlyHits: true,
    closeWords: keywords,
    excerptWords: keywords,
    excerptCount: EXCERPTS,
  };
  const hits = (await view.search(request)).hits.filter((hit) => hit.score > 0 && !hit.document.noSnippet);
  const topics = topicsOf(hits)
    .filter((topic) => topic.hits.size > 1)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, FEEDBACK.words);
  if (topics.length === 0) return undefined;
  const totalWeight = topics.reduce((sum, topic) => sum + topic.weight, 0);
  const scale = (FEEDBACK.weight * new Set(keywords.map((word) => word.form)).size) / totalWeight;
  return anyOf(topics.map(({ form, weight }) => weighted(weight * scale, toWord({ form, match: 'lemma' }))));
}
