import type { SearchConfig } from '../searcher.js';
import type { Caller, SearchRequest, SearchResponse } from '../types.js';

/** Orders arrive as they were sent, so a config binds every search that follows it. */
export type ThreadRequest =
  | { readonly kind: 'search'; readonly id: number; readonly request: SearchRequest; readonly caller: Caller }
  | { readonly kind: 'abort'; readonly id: number }
  | { readonly kind: 'config'; readonly config: SearchConfig }
  | { readonly kind: 'close' };

export type SearchOutcome =
  | { readonly kind: 'found'; readonly response: SearchResponse }
  /** The request is at fault: a `usage` error. */
  | { readonly kind: 'refused'; readonly code: string; readonly message: string }
  /** The main thread has to do this search. */
  | { readonly kind: 'returned'; readonly fault?: string };

export type ThreadMessage = 'ready' | { readonly id: number; readonly outcome: SearchOutcome };
