import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Config } from '../../../config/config.js';
import { messageOf } from '../../core/errors.js';
import type { SearchRequest, SearchResponse } from '../../search/types.js';
import type { Background } from './background.js';
import { emptyTally, type QueryReport, type QueryTally } from './query-store.js';

const FILE_NAME = 'queries.sqlite';
const SAVE_EVERY_MS = 2000;
const EXPIRE_EVERY_MS = 60 * 60 * 1000;
const LONGEST_QUERY = 200;
/** For this long, a person who comes back to a query is still at the same search. */
const SAME_SEARCH_MS = 15 * 60 * 1000;
const MAX_RECENT_SEARCHES = 20_000;

/** The spelling that the log counts a query under. */
export function loggedText(query: string): string {
  return query
    .slice(0, LONGEST_QUERY)
    .toLowerCase()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

function searchKeyOf({ ip, headers, visitor }: FastifyRequest, query: string): string {
  return createHash('sha256')
    .update(JSON.stringify([ip, headers['user-agent'], visitor.name, query]))
    .digest('base64');
}

/** Whether no document has what was typed, and no best bet answers for it. */
function isMiss({ results, correction }: SearchResponse): boolean {
  if (results.some(({ pinned }) => pinned)) return false;
  return correction?.applied === true || results.every(({ missing }) => missing.length > 0);
}

/**
 * How often each query was asked on each day, and what came of it. What it stores says nothing of who
 * asked, from where or at what hour, or of which result was opened.
 */
export class QueryLog {
  /** Under a hash of the caller and the query, and in memory alone. */
  private readonly recent = new LRUCache<string, { isOpened: boolean }>({
    max: MAX_RECENT_SEARCHES,
    ttl: SAME_SEARCH_MS,
  });
  private unsaved = new Map<string, QueryTally>();
  private readonly timers = [
    setInterval(() => this.unsaved.size > 0 && this.save(), SAVE_EVERY_MS).unref(),
    setInterval(() => existsSync(this.file) && this.save(), EXPIRE_EVERY_MS).unref(),
  ];

  constructor(
    private readonly config: () => Config,
    private readonly background: Background,
    private readonly log: Logger,
  ) {}

  /**
   * Turning a page, sorting and filtering go on with a search, and so does a reload where it `isWatched`: on
   * the search page and in the widget. A program may ask for many people, so its plain searches all count.
   */
  record(caller: FastifyRequest, request: SearchRequest, response: SearchResponse, isWatched: boolean): void {
    if (request.page || !this.config().server.queryLog.enabled) return;
    const key = searchKeyOf(caller, request.text);
    const isRefined = request.order === 'newest' || Boolean(request.filters?.length);
    if ((isWatched || isRefined) && this.recent.has(key)) return;
    this.recent.set(key, { isOpened: false });
    this.count(request.text, 'searches');
    if (isMiss(response)) this.count(request.text, 'misses');
    else if (isWatched) this.count(request.text, 'watched');
  }

  /** Counts once for a search, and only for one that this caller has just made. */
  recordOpening(caller: FastifyRequest, query: string): void {
    const search = this.recent.get(searchKeyOf(caller, query));
    if (search?.isOpened !== false || !this.config().server.queryLog.enabled) return;
    search.isOpened = true;
    this.count(query, 'opened');
  }

  /** Undefined if the log is switched off, or has no folder to live in. */
  async report(days: number, limit: number, offset = 0): Promise<QueryReport | undefined> {
    if (!this.config().server.queryLog.enabled || !this.hasFolder) return undefined;
    await this.save();
    return this.background.run('reportQueries', this.file, days, limit, offset);
  }

  async close(): Promise<void> {
    for (const timer of this.timers) clearInterval(timer);
    if (this.unsaved.size > 0) await this.save();
  }

  private count(query: string, what: keyof QueryTally): void {
    const text = loggedText(query);
    if (text === '') return;
    const tally = this.unsaved.get(text) ?? emptyTally();
    tally[what]++;
    this.unsaved.set(text, tally);
  }

  private get file(): string {
    return join(this.config().indexDir, FILE_NAME);
  }

  /** A server in front of OpenSearch may have no local state at all. */
  private get hasFolder(): boolean {
    return existsSync(this.config().indexDir);
  }

  /** Searches go on whatever happens to their log. */
  private async save(): Promise<void> {
    const tallies = this.unsaved;
    this.unsaved = new Map();
    if (!this.hasFolder) return;
    try {
      await this.background.run(
        'saveQueries',
        this.file,
        tallies,
        this.config().server.queryLog.retentionDays,
      );
    } catch (error) {
      this.log.warn({ file: this.file, detail: messageOf(error) }, 'Cannot write the query log');
    }
  }
}
