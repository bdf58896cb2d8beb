import { FormatRegistry } from '../../parsers/registry.js';
import { parseSettingsOf } from '../../parsers/settings.js';
import type { UrlRow } from '../../src/catalog/url-row.js';
import { DuplicateElection } from '../run/duplicates.js';
import { PageIntake } from '../run/page-intake.js';
import type { Pass } from '../run/pass.js';
import { settleRemovals } from '../run/removals.js';
import type { Run } from '../run/run.js';
import type { Verdict } from '../verdict.js';
import type { Results } from '../worker/jobs.js';
import { CatalogQueue } from './catalog-queue.js';
import type { Crawl, FetchedPage, PageReading, QueuedUrl } from './crawl.js';
import { failRedirectLoops, forgetUnlinked } from './dead-ends.js';
import { NOT_MODIFIED } from './http/answer.js';
import { createWebSource } from './source.js';

const NOTHING_NEW: PageReading = { links: [], textHash: 0, wordsHash: 0, isLoginForm: false };

/** The run's side of a crawl: it feeds the web source with URLs and takes what that brings. */
export class CrawlSession implements Crawl {
  readonly signal: AbortSignal;
  readonly prefixes: readonly string[];
  readonly queue: CatalogQueue;
  readonly #run: Run;
  readonly #passes: Map<string, Pass>;
  readonly #intake: PageIntake;
  readonly #formats: FormatRegistry;

  constructor(run: Run, passes: readonly Pass[]) {
    this.#run = run;
    this.#passes = new Map(passes.map((pass) => [pass.area.prefix, pass]));
    this.#intake = new PageIntake(run);
    this.#formats = new FormatRegistry(parseSettingsOf(run.config));
    this.signal = run.signal;
    this.prefixes = [...this.#passes.keys()];
    this.queue = new CatalogQueue(run, passes);
    run.countUnvisited = () => this.queue.waiting;
  }

  async run(): Promise<void> {
    const { catalog, tables, config, number } = this.#run;
    catalog.quickTransaction(() => {
      for (const { row } of this.#passes.values()) {
        tables.areas.set(row.id, 'openSince', row.openSince ?? number);
      }
    });
    await createWebSource(config, this).run();
  }

  /** The end of the pass over one area. Each step needs the rows of the one before. */
  async finish(pass: Pass): Promise<void> {
    const run = this.#run;
    await this.#intake.releaseUniqueTexts(pass);
    await run.commitAll();
    await settleRemovals(run, pass, this.#intake);
    await run.commitAll();
    await new DuplicateElection(run, pass).hold();
    await failRedirectLoops(run, pass);
    await run.commitAll();
    if (!pass.isIncomplete && !pass.heldBack) await forgetUnlinked(run, pass, this.queue);
    run.catalog.quickTransaction(() => {
      run.tables.spares.deleteUnused(pass.row.id);
      run.tables.areas.set(pass.row.id, 'openSince', null);
    });
  }

  canRead(url: string, contentType?: string, fileName?: string): boolean {
    return this.#formats.mimeOf({ url, contentType: contentType ?? '', name: fileName }) !== undefined;
  }

  async submit(queued: QueuedUrl, page: FetchedPage): Promise<PageReading> {
    const { pool, recorder } = this.#run;
    await this.#run.keepUp();
    const [pass, previous] = this.#find(queued);
    const { id, url, lastmod } = previous;
    const mayBeUnchanged = !pass.rereadsAll && (previous.searchable || previous.state === 'duplicate');
    const checksum =
      mayBeUnchanged && previous.version === this.queue.versionIn(pass) ? previous.checksum : null;
    const acl = pass.aclOf(undefined, previous.acl);
    const job = {
      kind: 'page',
      id,
      url,
      area: pass.position,
      settings: pass.settings,
      checksum,
      acl,
      page,
      lastmod,
    } as const;
    const result = await new Promise<Results['page'] | null>((resolve) =>
      pool.add(job, page.bytes.length, resolve),
    );
    if (!result) return NOTHING_NEW;

    const { status, etag = null, lastModified = null } = page;
    const check = { version: this.queue.versionIn(pass), status, etag, lastModified, acl };
    if (result.kind === 'unchanged') {
      recorder.unchanged(pass, previous, { columns: check });
      return NOTHING_NEW;
    }
    this.#intake.accept(pass, previous, { ...result, columns: { ...check, ...result.columns } });
    return result.forCrawler;
  }

  unchanged(queued: QueuedUrl): void {
    const [pass, previous] = this.#find(queued);
    const acl = pass.aclOf(undefined, previous.acl);
    this.#run.recorder.unchanged(pass, previous, { columns: { status: NOT_MODIFIED, acl } });
  }

  record(queued: QueuedUrl, verdict: Verdict): void {
    const [pass, previous] = this.#find(queued);
    this.#run.recorder.verdict(pass, previous, verdict);
  }

  incomplete(prefix: string, reason: string): void {
    this.#passes.get(prefix)?.markIncomplete(reason);
  }

  note(text: string): void {
    this.#run.note(text);
  }

  recall(key: string): string | undefined {
    return this.#run.tables.notes.get(key);
  }

  remember(key: string, value: string): void {
    const { catalog, tables } = this.#run;
    catalog.quickTransaction(() => tables.notes.set(key, value));
  }

  #find(queued: QueuedUrl): [Pass, UrlRow] {
    const pass = this.#passes.get(queued.prefix);
    const row = this.queue.rowOf(queued);
    if (!pass || !row) throw new Error(`${queued.url} was not taken from the queue.`);
    // If this run removes the document, `explain` can still say why until the next one.
    if (row.searchable) this.queue.mentioned.add(row.id);
    return [pass, row];
  }
}
