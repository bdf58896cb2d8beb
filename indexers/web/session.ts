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
import type { Crawl, FetchedPage, PageReading, ParsedAnswer, QueuedUrl } from './crawl.js';
import { failRedirectLoops, forgetUnlinked } from './dead-ends.js';
import { NOT_MODIFIED } from './http/answer.js';
import { createWebSource } from './source.js';

const WITNESSES = { first: 3, last: 3 };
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
  /** Pages that have read normally in this run. */
  readonly #witnesses = new Map<Pass, QueuedUrl[]>();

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

  async parse(queued: QueuedUrl, page: FetchedPage): Promise<ParsedAnswer> {
    const { recorder } = this.#run;
    await this.#run.keepUp();
    const [pass, previous] = this.#find(queued);
    const mayBeUnchanged = !pass.rereadsAll && (previous.searchable || previous.state === 'duplicate');
    const checksum =
      mayBeUnchanged && previous.version === this.queue.versionIn(pass) ? previous.checksum : null;
    const acl = pass.aclOf(undefined, previous.acl);
    const result = await this.#parse(pass, previous, page, checksum);
    if (!result) return { ...NOTHING_NEW, accept: () => {} };

    const { status } = page;
    const { etag = null, lastModified = null } = page.isVolatile ? {} : page;
    const check = { version: this.queue.versionIn(pass), status, etag, lastModified, acl };
    if (result.kind === 'unchanged') {
      const accept = () => {
        recorder.unchanged(pass, previous, { columns: check });
        this.#addWitness(pass, queued);
      };
      return { ...NOTHING_NEW, accept };
    }
    const accept = (objection?: Verdict) => {
      const verdict = objection ?? result.verdict;
      this.#intake.accept(pass, previous, { ...result, verdict, columns: { ...check, ...result.columns } });
      if (!objection && !result.forCrawler.isLoginForm) this.#addWitness(pass, queued);
    };
    return { ...result.forCrawler, document: result.document, accept };
  }

  unchanged(queued: QueuedUrl): void {
    const [pass, previous] = this.#find(queued);
    const acl = pass.aclOf(undefined, previous.acl);
    this.#run.recorder.unchanged(pass, previous, { columns: { status: NOT_MODIFIED, acl } });
    this.#addWitness(pass, queued);
  }

  record(queued: QueuedUrl, verdict: Verdict): void {
    const [pass, previous] = this.#find(queued);
    const isRedirectedAgain =
      verdict.state === 'redirect' && verdict.evidence === 'none' && previous.target !== null;
    this.#run.recorder.verdict(
      pass,
      previous,
      isRedirectedAgain ? { ...verdict, evidence: 'suspected' } : verdict,
    );
  }

  async recheck(fetch: Parameters<Crawl['recheck']>[0]): Promise<void> {
    const { removals } = this.#run.recorder;
    const readsNormally = async (queued: QueuedUrl) => {
      const page = await fetch(queued);
      if (page === undefined || page === 'unchanged') return page === 'unchanged';
      const result = await this.#parse(...this.#find(queued), page, null);
      return result?.kind === 'read' && !result.forCrawler.isLoginForm;
    };
    for (const [pass, witnesses] of this.#witnesses) {
      const hasTrouble = pass.isIncomplete || pass.doubtful > 0;
      if (removals.count(pass.row.id, hasTrouble ? undefined : 'suspected') === 0) continue;
      pass.stillAnswers = true;
      for (const witness of witnesses) pass.stillAnswers &&= await readsNormally(witness);
    }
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

  /** Keeps the first pages that read normally, and the last ones: a session may expire at any point. */
  #addWitness(pass: Pass, queued: QueuedUrl): void {
    const witnesses = this.#witnesses.get(pass) ?? [];
    if (witnesses.push(queued) > WITNESSES.first + WITNESSES.last) witnesses.splice(WITNESSES.first, 1);
    this.#witnesses.set(pass, witnesses);
  }

  #parse(
    pass: Pass,
    row: UrlRow,
    page: FetchedPage,
    checksum: string | null,
  ): Promise<Results['page'] | null> {
    const { id, url, lastmod } = row;
    const { position: area, settings } = pass;
    const acl = pass.aclOf(undefined, row.acl);
    const job = { kind: 'page', id, url, area, settings, checksum, acl, page, lastmod } as const;
    return new Promise((resolve) => this.#run.pool.add(job, page.bytes.length, resolve));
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
