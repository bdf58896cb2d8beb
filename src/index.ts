// The library. The command line and the server are built on these same functions.

import type { Config } from '../config/config.js';
import type { DocumentInbox } from '../indexers/push/pushes.js';
import type { IndexOptions, IndexReport } from '../indexers/report.js';
import type { HiddenEntry } from './engine/hidden.js';
import type { ListenOptions, RunningServer } from './http/server.js';

export type { Area, Config } from '../config/config.js';
export { loadConfig, parseConfig } from '../config/load.js';
export type { DocumentInbox, PushedDocument } from '../indexers/push/pushes.js';
export type { AreaReport, Change, Counts, IndexOptions, IndexReport, Progress } from '../indexers/report.js';
export {
  parseRobots,
  type RobotsDialect,
  type RobotsPolicy,
  type RobotsVerdict,
} from '../indexers/web/robots/policy.js';
export type { Identity } from './core/acl.js';
export { type ErrorKind, YserverError } from './core/errors.js';
export type { ListenOptions, RunningServer } from './http/server.js';
export { openSearcher } from './search/searcher.js';
export type {
  Caller,
  MarkedDocument,
  Searcher,
  SearchRequest,
  SearchResponse,
  SearchResult,
  Snippet,
  Suggestion,
} from './search/types.js';
export type { HiddenEntry };

/** Brings the index up to date, as `yserver index` does. A program that only searches never loads the indexer. */
export async function runIndex(config: Config, options?: IndexOptions): Promise<IndexReport> {
  const indexer = await import('../indexers/run/run-index.js');
  return indexer.runIndex(config, options);
}

/** For areas with a `PushPrefix`, as `PUT` and `DELETE /documents`. A running server or the next run indexes the changes. */
export async function openInbox(config: Config): Promise<DocumentInbox> {
  return (await import('../indexers/push/pushes.js')).openInbox(config);
}

/** Serves the search page and the APIs, as `yserver serve` does. */
export async function startServer(config: Config, options?: ListenOptions): Promise<RunningServer> {
  const server = await import('./http/server.js');
  return server.startServer(config, options);
}

/** Takes documents, folders or prefixes out of every answer of every server, as `yserver hide` does. */
export async function hide(config: Config, urlsOrPaths: string | readonly string[]): Promise<HiddenEntry[]> {
  return (await import('../indexers/inspect/hide.js')).hide(config, [urlsOrPaths].flat());
}

/** Undoes `hide`. */
export async function unhide(
  config: Config,
  urlsOrPaths: string | readonly string[],
): Promise<HiddenEntry[]> {
  return (await import('../indexers/inspect/hide.js')).unhide(config, [urlsOrPaths].flat());
}

export async function listHidden(config: Config): Promise<readonly HiddenEntry[]> {
  return (await import('../indexers/inspect/hide.js')).listHidden(config);
}
