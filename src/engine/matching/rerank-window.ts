import type { EngineRequest } from '../engine.js';
import { CLOSENESS_WINDOW, OPENING_WINDOW, RERANK_WINDOW } from '../ranking.js';

/** How many of the best documents the request ranks again. */
export function rerankWindow({ order, rerankBy, closeWords = [] }: EngineRequest): number {
  if (order !== 'relevance') return 0;
  if (rerankBy) return RERANK_WINDOW;
  if (closeWords.length > 1) return CLOSENESS_WINDOW;
  return closeWords.length > 0 ? OPENING_WINDOW : 0;
}
