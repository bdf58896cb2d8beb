/**
 * Pseudo-relevance feedback: the best documents are ranked again by the words that the very best share.
 * It lifts documents that say the same thing as a question in other words.
 */
import { LRUCache } from 'lru-cache';
import { lemmaKeys } from '../../analysis/lemmas.js';
import { sharedTokenizer } from '../../analysis/tokens.js';
import { anyOf, weighted } from '../../query/build.js';
import { toWord } from '../../query/compile.js';
import { isAnyStopWord } from '../../query/stop-words.js';
import type { Query, Word } from '../../query/tree.js';
import { type Excerpted, readExcerpts } from '../results/excerpts.js';
import { candidatesOf, gainsNamed, type Rescorer, weightOf } from './rescoring.js';

const FEEDBACK = {
  window: 100,
  documents: 10,
  excerpts: 4,
  words: 20,
  /** A document's say is its share of the best score to this power, so a clear winner is not outvoted. */
  trustExponent: 10,
  /** Of all these words together, against all the typed ones. */
  weight: 0.8,
};

const TOPIC_WORD = /^\p{L}{3,}$/u;
const MAX_KEPT_KEYS = 20_000;

interface FeedbackDocument extends Excerpted {
  readonly score: number;
}

/** A word in all its forms, as the best documents use it. */
interface Topic {
  readonly form: string;
  weight: number;
  readonly firstExample: FeedbackDocument;
  isShared: boolean;
}

/** Stemming every word of ten documents would cost more than the rest of feedback. */
const topicKeys = new LRUCache<string, { readonly language: string; readonly key?: string }>({
  max: MAX_KEPT_KEYS,
});

/** What the forms of one word have in common. Undefined for a word that can be no topic. */
function topicKeyOf(form: string, language: string): string | undefined {
  const known = topicKeys.get(form);
  if (known?.language === language) return known.key;
  const isTopic = TOPIC_WORD.test(form) && !isAnyStopWord(form);
  const key = isTopic ? (lemmaKeys(form, [language]).at(-1) ?? form) : undefined;
  topicKeys.set(form, { language, key });
  return key;
}

/** A word weighs its share of each example's text, times the trust that the example's score earns. */
function topicsOf(examples: readonly FeedbackDocument[]): Topic[] {
  const topics = new Map<string, Topic>();
  for (const example of examples) {
    const { document, excerpts, score } = example;
    const tokenizer = sharedTokenizer();
    tokenizer.scanText([document.title, ...excerpts.map((excerpt) => excerpt.text)].join('\n'));
    const { count, formIds, vocabulary } = tokenizer;
    const weight = (score / examples[0].score) ** FEEDBACK.trustExponent / count;
    for (let token = 0; token < count; token++) {
      const form = vocabulary.forms[formIds[token]];
      const key = topicKeyOf(form, document.language);
      if (key === undefined) continue;
      const topic = topics.get(key);
      if (topic) {
        topic.weight += weight;
        topic.isShared ||= topic.firstExample !== example;
      } else {
        topics.set(key, { form, weight, firstExample: example, isShared: false });
      }
    }
  }
  return [...topics.values()];
}

function sharedWords(examples: readonly FeedbackDocument[], keywords: readonly Word[]): Query | undefined {
  const topics = topicsOf(examples)
    .filter((topic) => topic.isShared)
    .sort((first, second) => second.weight - first.weight)
    .slice(0, FEEDBACK.words);
  if (topics.length === 0) return undefined;
  const totalWeight = topics.reduce((sum, topic) => sum + topic.weight, 0);
  const scale = (FEEDBACK.weight * new Set(keywords.map((word) => word.form)).size) / totalWeight;
  return anyOf(topics.map(({ form, weight }) => weighted(weight * scale, toWord({ form, match: 'lemma' }))));
}

export function feedback(keywords: readonly Word[]): Rescorer {
  return {
    window: FEEDBACK.window,
    async gainsOf(hits, view) {
      const best = hits.slice(0, FEEDBACK.documents).filter((hit) => hit.score > 0);
      const read = await readExcerpts(view.searcher, candidatesOf(best), keywords, FEEDBACK.excerpts);
      const examples = read.flatMap((example, index) =>
        example && !example.document.noSnippet ? { ...example, score: best[index].score } : [],
      );
      const query = sharedWords(examples, keywords);
      if (!query) return [];
      const [scores] = await view.searcher.score([query], candidatesOf(hits));
      const gains = hits.map((hit, index) => (scores[index] ?? 0) * weightOf(hit, view));
      return gainsNamed('related words', gains);
    },
  };
}
