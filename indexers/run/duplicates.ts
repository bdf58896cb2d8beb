import { nameOf } from '../../parsers/labels.js';
import { NO_CONTENT, NO_VERDICT, type UrlRow, type VerdictColumns } from '../../src/catalog/url-row.js';
import { splitQuery } from '../../src/core/url.js';
import { searchablePath } from '../searchable-path.js';
import type { Pass } from './pass.js';
import { explained } from './recorder.js';
import type { Run } from './run.js';

const MAX_CANONICAL_HOPS = 10;
/** A canonical URL that more pages than this name, and more than half of the area, is a template's mistake. */
const PLAUSIBLE_VARIANTS = 20;
const INDEX_FILE = /\/(?:(?:index|default)\.\w+)?$/i;

function shortestFirst(a: UrlRow, b: UrlRow): number {
  return a.url.length - b.url.length || (a.url < b.url ? -1 : 1);
}

function yieldingToCanonical(target: string): Partial<VerdictColumns> {
  return { cause: 'canonical', reason: `it names ${target} as its canonical URL`, target };
}

function yieldingToDuplicate(target: string): Partial<VerdictColumns> {
  return { cause: 'duplicate', reason: `it is a duplicate: ${target} has the same text`, target };
}

function folderOrPage(url: string): string {
  return splitQuery(url)[0].replace(INDEX_FILE, '');
}

/**
 * Decides which page stands in the index for each text that several share, and for each page that names
 * another as canonical. It reads only committed rows, so the outcome does not depend on the order of a crawl.
 */
export class DuplicateElection {
  readonly #distrusted: Set<string>;
  readonly #frontPages: Set<string>;

  constructor(
    private readonly run: Run,
    private readonly pass: Pass,
  ) {
    const { urls } = run.tables;
    const { row, area, targets } = pass;
    const pages = targets ? pass.documents : pass.healthy;
    this.#distrusted = new Set(urls.canonicalsNamedByOver(row.id, Math.max(PLAUSIBLE_VARIANTS, pages / 2)));
    this.#frontPages = new Set([area.prefix, ...area.startUrls].map(folderOrPage));
  }

  async hold(): Promise<void> {
    const { run, pass } = this;
    for (const textHash of run.tables.urls.contestedTexts(pass.row.id)) {
      this.#elect(run.tables.urls.withText(pass.row.id, textHash).sort(shortestFirst));
      await run.pool.roomFor('page');
      await run.keepUp();
    }
  }

  #elect(duplicates: readonly UrlRow[]): void {
    const contenders = duplicates.map((row) => ({ row, canonical: this.#canonicalOf(row) }));
    const winner = contenders.find(({ canonical }) => canonical === undefined)?.row;
    // When a page only takes over from its duplicate, the counts stay as they are.
    const isSwap = winner?.searchable === 0 && duplicates.some((row) => row.searchable);
    const demoteOthers = () => {
      for (const { row, canonical } of contenders) {
        if (canonical) this.#demote(row, yieldingToCanonical(canonical), isSwap);
        else if (winner && row !== winner) this.#demote(row, yieldingToDuplicate(winner.url), isSwap);
      }
    };
    if (winner?.searchable === 0) this.#promote(winner, isSwap, demoteOthers);
    else demoteOthers();
  }

  /** The page at the end of a chain of canonical links and redirects, if it has a text of its own. */
  #canonicalOf(page: UrlRow): string | undefined {
    let row: UrlRow | undefined = page;
    for (let hops = 0; row && hops < MAX_CANONICAL_HOPS; hops++) {
      const next: string | null = row.state === 'redirect' ? row.target : this.#trustedCanonical(row);
      if (next === null) return row !== page && row.textHash !== null ? row.url : undefined;
      row = this.run.tables.urls.get(next);
    }
    return undefined;
  }

  /** Some sites name their front page as canonical on every page. */
  #trustedCanonical({ url, canonical }: UrlRow): string | null {
    if (canonical === null || this.#distrusted.has(canonical)) return null;
    const target = folderOrPage(canonical);
    return this.#frontPages.has(target) && folderOrPage(url) !== target ? null : canonical;
  }

  /** The losers leave in the commit that brings the winner in, so that the text is never missing. */
  #promote(previous: UrlRow, isSwap: boolean, demoteOthers: () => void): void {
    const { pass } = this;
    const { tables, pending, pool, recorder } = this.run;
    const { id, url } = previous;
    const spare = tables.spares.get(previous.area, previous.textHash ?? '');
    if (!spare) {
      pending.save(previous, { ...previous, ...NO_CONTENT, ...NO_VERDICT, state: 'queued' });
      return;
    }
    const title = spare.title === nameOf(spare) ? nameOf({ url }) : spare.title;
    const acl = pass.aclOf();
    const document = { ...spare, id, url, acl, title, path: searchablePath(pass.area.prefix, url) };
    pool.add({ kind: 'write', document }, document.text.length, (result, rejection) => {
      if (!result || rejection !== undefined) return;
      pending.save(previous, {
        ...previous,
        ...NO_VERDICT,
        acl,
        status: previous.status,
        state: 'indexed',
        searchable: 1,
      });
      recorder.causes.withdraw(pass.counts, url, explained(previous));
      if (!isSwap) pass.counts.added++;
      recorder.announce({ action: 'add', url });
      demoteOthers();
    });
  }

  #demote(previous: UrlRow, verdict: Partial<VerdictColumns>, isSwap: boolean): void {
    const { pending, recorder } = this.run;
    const { counts } = this.pass;
    const row: UrlRow = { ...previous, ...verdict, rule: null, state: 'duplicate', searchable: 0 };
    if (!previous.searchable && previous.reason === row.reason) return;
    pending.save(previous, row);
    if (previous.searchable) recorder.announce({ action: 'remove', url: row.url });
    else recorder.causes.withdraw(counts, row.url, explained(previous));
    if (previous.searchable && !isSwap) counts.removed++;
    else recorder.causes.add(counts, row.url, explained(row));
  }
}
