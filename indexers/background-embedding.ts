/**
 * Embedding for a process that runs again and again, as a watcher does. It may take hours, and a new file or a
 * change of rights must not wait for it. So one pass goes on beside the runs, and another follows if they ask.
 */
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/config.js';
import { messageOf } from '../src/core/errors.js';
import type { IndexOptions, IndexReport } from './report.js';

interface Request {
  readonly config: Config;
  readonly words: IndexReport;
  readonly options: IndexOptions;
}

export class BackgroundEmbedding {
  #next?: Request;
  #present?: { readonly config: Config; readonly stopper: AbortController };
  #working?: Promise<void>;
  #problems: readonly string[] = [];

  constructor(private readonly listener: { problemsChanged?(): void } = {}) {}

  /** Has what a run has committed embedded soon. Gives its report, with the problems of the last pass. */
  follow(config: Config, words: IndexReport, options: IndexOptions): IndexReport {
    if (!isDeepStrictEqual(config.semantic, this.#present?.config.semantic)) this.#present?.stopper.abort();
    if (!config.semantic || options.dryRun || words.interrupted) return words;
    this.#next = { config, words, options };
    this.#working ??= this.#work();
    const problems = [...this.#problems];
    if (problems.length === 0) return words;
    return { ...words, complete: false, embedding: { documents: 0, passages: 0, problems } };
  }

  async stop(): Promise<void> {
    this.#next = undefined;
    this.#present?.stopper.abort();
    await this.#working;
  }

  async #work(): Promise<void> {
    for (let request = this.#next; request; request = this.#next) {
      this.#next = undefined;
      const stopper = new AbortController();
      this.#present = { config: request.config, stopper };
      const problems = await embed(request, stopper.signal).catch((error) => [messageOf(error)]);
      if (isDeepStrictEqual(problems, this.#problems)) continue;
      this.#problems = problems;
      this.listener.problemsChanged?.();
    }
    this.#working = undefined;
  }
}

/** Gives the problems. */
async function embed({ config, words, options }: Request, signal: AbortSignal): Promise<readonly string[]> {
  const { embedDocuments } = await import('./embedding.js');
  const report =
    config.semantic && (await embedDocuments(config, config.semantic, { ...options, signal }, words));
  return report?.embedding?.problems ?? [];
}
