// Measures search by meaning: across languages, the speed of embedding, and a large index.
import { Command } from 'commander';
import type { Searcher } from '../src/search/types.js';
import { type Collection, ndcg } from './relevance/collection.js';
import { rankByUs, withSearcher } from './relevance/ours.js';
import { buildLargeIndex } from './semantic/large-index.js';
import { LANGUAGES, readParallelSets } from './semantic/parallel-sets.js';
import { measureScale } from './semantic/scale.js';
import { scratchFolder } from './support/files.js';
import { printTable } from './support/report.js';

/** Those that the large index is searched for. */
const ONE_QUERY_IN = 15;

interface Options {
  readonly model?: string;
  readonly url?: string;
  readonly passages: string;
}

async function measure(searcher: Searcher, collection: Collection, semantic: boolean) {
  const start = performance.now();
  const rankings = await rankByUs(searcher, collection, { semantic });
  return { ndcg: ndcg(collection, rankings), milliseconds: (performance.now() - start) / rankings.length };
}

async function run(corpus: string, { model, url, passages }: Options): Promise<void> {
  const settings = { Semantic: { Model: model, Url: url } };
  const rows: (string | number)[][] = [];
  for (const set of readParallelSets(corpus)) {
    const own = new Map<string, number>();
    const across = new Map<string, { words: number; hybrid: number }>();
    for (const documents of LANGUAGES) {
      const collection = set.collection(documents, documents);
      await withSearcher(
        collection,
        { folder: scratchFolder(), settings },
        async (searcher, config, report) => {
          const [words, hybrid] = [
            await measure(searcher, collection, false),
            await measure(searcher, collection, true),
          ];
          own.set(documents, hybrid.ndcg);
          const rate = Math.round((report.embedding?.passages ?? 0) / report.seconds);
          const times = `${words.milliseconds.toFixed(1)} ms by words, ${hybrid.milliseconds.toFixed(1)} ms hybrid`;
          console.error(`${collection.name}: ${rate} passages a second; ${times}`);

          const [queries] = LANGUAGES.filter((language) => language !== documents);
          const foreign = set.collection(queries, documents);
          across.set(queries, {
            words: (await measure(searcher, foreign, false)).ndcg,
            hybrid: (await measure(searcher, foreign, true)).ndcg,
          });
          const texts = collection.queries
            .filter((_, index) => index % ONE_QUERY_IN === 0)
            .map(({ text }) => text);
          if (collection.name === 'libreoffice-en-en' && Number(passages) > 0) {
            const plan = {
              collection,
              real: config,
              semantic: settings.Semantic,
              passages: Number(passages),
            };
            await measureScale(await buildLargeIndex(scratchFolder(), plan), texts);
          }
        },
      );
    }
    for (const [queries, { words, hybrid }] of across) {
      const ownNdcg = own.get(queries) ?? 0;
      const figures = [ownNdcg, words, hybrid].map((figure) => figure.toFixed(3));
      rows.push([set.name, queries, ...figures, `${Math.round((100 * hybrid) / ownNdcg)}%`]);
    }
  }
  printTable(['Set', 'Queries', 'Own language', 'Across, by words', 'Across, hybrid', 'Of own'], rows);
}

await new Command('npm run bench:semantic --')
  .argument('<corpus>', 'a folder that scripts/corpus has filled')
  .option('--model <name-or-folder>', 'in place of the default model')
  .option('--url <url>', 'an embeddings server, in place of a local model')
  .option('--passages <number>', 'the size of the large index; 0 leaves it out', '1000000')
  .action(run)
  .parseAsync();
