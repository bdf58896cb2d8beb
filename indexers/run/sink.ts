/**
 * Where a source reports what one area holds. The source names each document with a version and its rights,
 * in any order, and hands over the content only when that is needed. The sink keeps the versions, stamps the
 * ACLs, and works out what has gone.
 *
 * The invariant: a document leaves the index only on evidence, which is a verdict, or its absence from a
 * listing that came to its end. So a source that fails half-way removes nothing.
 */
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Area, Config } from '../../config/config.js';
import type { UrlRow } from '../../src/catalog/url-row.js';
import { isSameAcl, nobody, type Rights } from '../../src/core/acl.js';
import { readableUrl } from '../../src/core/url.js';
import { prefixCovers } from '../../src/core/url-prefix.js';
import type { Verdict } from '../verdict.js';
import type { Content, Results } from '../worker/jobs.js';
import type { WorkerPool } from '../worker/pool.js';
import { keepsOldText } from '../worker/retries.js';
import { KnownUrls } from './known-urls.js';
import type { Pass } from './pass.js';
import type { Run } from './run.js';

/** A source that waits for nothing must let timers and signals in now and then. */
const STEPS_PER_TURN = 256;
const DELETED: Verdict = { state: 'skipped', cause: 'deleted', reason: 'it was deleted', evidence: 'config' };
const RIGHTS_IN_DOUBT = nobody('its rights have changed, and it could not be read again');

/** A document as a source lists it. */
export interface Item {
  /** Its identity: a URL in normal form, under the area's prefix. */
  readonly url: string;
  /** Differs whenever the content or the link does. It need not differ when only the rights do. */
  readonly version: string;
  /** Absent if it has none of its own. Give one object for equal rights where that is easy: it is quicker. */
  readonly rights?: Rights;
  /** What a result links to, if that is not `url`. */
  readonly link?: string;
}

export class Sink<Options = unknown> {
  readonly area: Area;
  readonly config: Config;
  readonly options: Options;
  /** Once it is aborted, the source gives up and returns. */
  readonly signal: AbortSignal;
  readonly #pool: WorkerPool;
  #known: KnownUrls;
  readonly #neededRows = new WeakMap<Item, UrlRow>();
  /** By their URLs, with no final slash. What lies in them is not absent, but out of sight. */
  readonly #skippedContainers = new Map<string, Verdict>();
  #steps = 0;

  constructor(
    readonly run: Run,
    readonly pass: Pass,
  ) {
    this.area = pass.area;
    this.config = run.config;
    this.options = pass.area.sourceOptions as Options;
    this.signal = run.signal;
    this.#pool = pass.isLive ? run.livePool : run.pool;
    this.#known = new KnownUrls(run.tables.urls, pass.area.prefix);
  }

  /** False for a document or a folder that this run leaves aside. A source may then spare itself the work. */
  wants(url: string): boolean {
    return this.pass.covers(url) || (this.pass.targets ?? []).some((target) => prefixCovers(url, target));
  }

  /** Notes that the source has this document, and says whether to `add` its content. */
  needs(item: Item): boolean {
    const { pass, run } = this;
    if (!pass.covers(item.url)) return false;
    const forbidden = pass.rules.forbidIndexing(item.url);
    if (forbidden) {
      this.skip(item.url, forbidden);
      return false;
    }
    const known = this.#known.get(item.url);
    if (known && run.listed.has(known.id) && !pass.isLive) {
      run.note(`${readableUrl(item.url)} is listed more than once. Each document needs an id of its own.`);
      return false;
    }
    const version = this.#versionOf(item);
    const isCurrent = (stored: string | null) => stored === version && !pass.rereadsAll;
    if (known && isCurrent(known.version) && isSameAcl(known.acl, pass.aclOf(item.rights))) {
      run.listed.add(known.id);
      pass.counts.unchanged++;
      pass.healthy++;
      return false;
    }

    const row = this.#list(item.url, known !== undefined);
    if (pass.leavesAlone(row) || isCurrent(row.version)) {
      if (known) run.recorder.unchanged(pass, this.#stamp(row, item.rights));
      return false;
    }
    this.#neededRows.set(item, row);
    return true;
  }

  /** Sends a document that is needed to the workers. Pass the very object that `needs` was given. */
  add(item: Item, content: Content): void {
    const { pass } = this;
    const previous = this.#neededRows.get(item);
    if (!previous) throw new Error(`${item.url} was added, but is not needed.`);
    const { id, url } = previous;
    const acl = pass.aclOf(item.rights, previous.acl);
    const checksum = pass.rereadsAll ? null : previous.checksum;
    const last = { state: previous.state, checksum: previous.checksum };
    const { position: area, settings } = pass;
    const columns = { version: this.#versionOf(item), acl, link: item.link ?? null };
    const job = {
      kind: 'file',
      id,
      url,
      link: item.link,
      acl,
      area,
      settings,
      checksum,
      content,
      last,
    } as const;
    this.#pool.add(job, this.#costOf(content), (result, rejection) => {
      if (result) this.#record(previous, columns, result, rejection);
    });
  }

  /** In place of `add`, for a document that must not be published yet. An old copy stays. */
  postpone(item: Item, verdict: Verdict): void {
    const { pass, run } = this;
    const previous = this.#neededRows.get(item);
    if (!previous) throw new Error(`${item.url} was postponed, but is not needed.`);
    run.recorder.verdict(pass, this.#closeIfRightsDiffer(previous, item), verdict);
  }

  /** The rights of all the area's documents are out of reach. They stay, and are shown to no one. */
  async closeAll(): Promise<void> {
    for (const row of this.run.tables.urls.inArea(this.pass.row.id)) {
      this.#stamp(row, RIGHTS_IN_DOUBT);
      await this.ready();
    }
  }

  /**
   * For an unchanged file that holds many documents, such as a mailbox: those whose URLs have this beginning
   * are still there, with these rights. It gives false, and notes nothing, if some have to be read again.
   */
  keepMembers(beginning: string, rights?: Rights): boolean {
    const { pass, run } = this;
    if (!pass.covers(beginning)) return true;
    for (const { version } of run.tables.urls.under(beginning)) {
      if (version === null && pass.area.update !== 'Keep') return false;
    }
    for (const row of run.tables.urls.under(beginning)) {
      run.listed.add(row.id);
      run.recorder.unchanged(pass, this.#stamp(row, rights));
    }
    return true;
  }

  /**
   * Call it before such a file is read again. Members that were indexed under other rights are shown to no one
   * until they are listed, since some may stay although the file cannot be read, or no longer has them.
   */
  async closeMembers(beginning: string, file: Pick<Item, 'rights'>): Promise<void> {
    let hasClosed = false;
    for (const row of this.run.tables.urls.under(beginning)) {
      if (this.#closeIfRightsDiffer(row, file) !== row) hasClosed = true;
    }
    if (hasClosed) await this.commit();
  }

  /**
   * Such a file was read to its end. The members that it no longer has lose their version, so that it is read
   * again until they are gone: their removal comes at the end of the pass, and may be held back.
   */
  async endMembers(beginning: string): Promise<void> {
    const { tables, listed, pending } = this.run;
    let hasLost = false;
    for (const row of tables.urls.under(beginning)) {
      if (listed.has(row.id) || row.version === null) continue;
      pending.save(row, { ...row, version: null });
      hasLost = true;
    }
    if (hasLost) await this.commit();
  }

  /** Such a file cannot be read now. Its members stay as they are. */
  holdMembers(beginning: string): void {
    const { pass, run } = this;
    for (const row of run.tables.urls.under(beginning)) {
      run.listed.add(row.id);
      run.recorder.unchanged(pass, row);
    }
  }

  /** Resolves when all that was added is committed. Await it between a file's members and the file itself. */
  async commit(): Promise<void> {
    await this.run.commitAll(this.#pool);
    this.#known = new KnownUrls(this.run.tables.urls, this.area.prefix);
  }

  /** The source was told to delete this document, so no guard holds its removal back. */
  remove(url: string): void {
    const row = this.run.tables.urls.get(url);
    if (row) this.run.recorder.absent(this.pass, row, DELETED);
  }

  /**
   * This URL gives no document, nor does anything in it. That of a folder ends in a slash. Pass the `item` if
   * its present rights are known, since an old copy may stay.
   */
  skip(url: string, verdict: Verdict, item?: Pick<Item, 'rights'>): void {
    const { pass, run } = this;
    if (!this.wants(url)) return;
    const row = this.#list(url, this.#known.get(url) !== undefined);
    const isAsBefore =
      !row.searchable && row.reason === verdict.reason && row.rule === (verdict.rule ?? null);
    if (isAsBefore) run.recorder.unchanged(pass, row);
    else this.#judge(item ? this.#closeIfRightsDiffer(row, item) : row, verdict);

    // What could not even be looked at may be a folder.
    const container = url.replace(/\/$/, '');
    if (verdict.state === 'failed' || verdict.cause === 'other-area')
      this.#skippedContainers.set(container, verdict);
    if (verdict.evidence !== 'none' || verdict.state !== 'failed') return;
    if (verdict.cause === 'read-error' || run.tables.urls.hasSearchableUnder(`${container}/`)) {
      const address = readableUrl(url).replace(/^file:\/\//, '');
      this.incomplete(`Cannot read ${address}: ${verdict.reason}. Nothing was removed.`);
    }
  }

  /** Await it after each document: it is the back-pressure. It rejects when the run has failed. */
  ready(): Promise<void> | undefined {
    const isDue = ++this.#steps % STEPS_PER_TURN === 0 || !this.#pool.hasRoomFor('file');
    return isDue ? this.#pause() : undefined;
  }

  /** The source has named all that it has, so the rest of the area's documents are gone. */
  async endListing(): Promise<void> {
    const { pass, run } = this;
    const { urls } = run.tables;
    pass.stillAnswers = true;
    // This lets go of the rows that were read ahead.
    this.#known = new KnownUrls(urls, pass.area.prefix);
    for (const id of this.#coveredIds()) {
      if (this.signal.aborted) return;
      const row = run.listed.has(id) ? undefined : urls.byId(id);
      if (!row) continue;
      const verdict = this.#verdictOnContainer(row.url);
      if (verdict?.evidence === 'refused' && row.searchable) this.#judge(row, verdict);
      else if (verdict?.evidence !== 'none' && pass.area.update !== 'Keep')
        run.recorder.absent(pass, row, verdict);
      await this.ready();
    }
  }

  /** The source has missed something. Nothing is removed for its absence, and the run exits with 1. */
  incomplete(problem: string): void {
    this.pass.markIncomplete(problem);
  }

  /** A line for the summary. */
  note(text: string): void {
    this.run.note(text);
  }

  *#coveredIds(): Iterable<number> {
    const { pass } = this;
    const { urls } = this.run.tables;
    if (!pass.targets) return yield* urls.idsIn(pass.row.id);
    const ids = new Set<number>();
    for (const target of pass.targets) {
      for (const { id, url, area } of urls.under(target)) {
        if (area === pass.row.id && pass.covers(url)) ids.add(id);
      }
    }
    yield* ids;
  }

  #versionOf({ version }: Item): string {
    return `${this.pass.settings}:${version}`;
  }

  #costOf(content: Content): number {
    if (content.kind === 'mailbox') return 0;
    if (content.kind === 'text') return content.text.length;
    if (content.kind === 'bytes') return content.bytes?.length ?? 0;
    return content.size > this.config.limits.documentSize ? 0 : content.size;
  }

  #list(url: string, isKnown: boolean): UrlRow {
    const { tables, listed } = this.run;
    const row = (isKnown ? tables.urls.get(url) : undefined) ?? tables.urls.draft(url, this.pass.row.id);
    listed.add(row.id);
    return row;
  }

  /** Gives a document these rights, with no parsing. */
  #stamp(previous: UrlRow, rights?: Rights): UrlRow {
    const acl = this.pass.aclOf(rights, previous.acl);
    if (acl === previous.acl || !previous.searchable) return previous;
    const row = { ...previous, acl };
    this.run.pending.save(previous, row);
    return row;
  }

  /** For an old copy of what has changed: neither its old rights nor the new ones are safe for it. */
  #closeIfRightsDiffer(previous: UrlRow, { rights }: Pick<Item, 'rights'>): UrlRow {
    const hasSameRights = this.pass.aclOf(rights, previous.acl) === previous.acl;
    return hasSameRights ? previous : this.#stamp(previous, RIGHTS_IN_DOUBT);
  }

  /** What the indexer may no longer read is shown to no one, even if its removal is held back or never comes. */
  #judge(row: UrlRow, verdict: Verdict): void {
    const { pass, run } = this;
    const isClosed = verdict.evidence === 'refused' && pass.hasOwnRights;
    const previous = isClosed ? this.#stamp(row, RIGHTS_IN_DOUBT) : row;
    if (pass.area.update !== 'Keep') run.recorder.verdict(pass, previous, verdict);
  }

  #verdictOnContainer(url: string): Verdict | undefined {
    for (let end = this.area.prefix.length; end < url.length; end++) {
      const endsName = url[end] === '/' || url[end] === '?';
      const verdict = endsName ? this.#skippedContainers.get(url.slice(0, end)) : undefined;
      if (verdict) return verdict;
    }
    return undefined;
  }

  #record(
    previous: UrlRow,
    columns: Pick<UrlRow, 'version' | 'acl' | 'link'>,
    result: Results['file'],
    rejection?: string,
  ): void {
    const { pass } = this;
    const { recorder } = this.run;
    if (result.kind === 'unchanged') {
      recorder.unchanged(pass, previous, { columns });
      return;
    }
    const isRetried = result.kind === 'read' && keepsOldText(previous, result);
    const isWritten = result.kind === 'read' && !result.verdict && !isRetried && rejection === undefined;
    // An old copy may stay for a while. Neither its old rights nor the new ones are safe for it.
    const row = isWritten || columns.acl === previous.acl ? previous : this.#stamp(previous, RIGHTS_IN_DOUBT);
    if (result.kind === 'gone') recorder.absent(pass, row);
    else if (result.kind === 'unreadable') {
      if (result.verdict.evidence === 'none')
        this.incomplete(`Cannot read a file: ${result.verdict.reason}.`);
      recorder.verdict(pass, row, result.verdict);
    } else {
      const reading = { ...result, columns: Object.assign(columns, result.columns) };
      if (reading.verdict) recorder.verdict(pass, row, reading.verdict, reading);
      else if (isRetried) recorder.keepUntilRetry(pass, row, reading);
      else recorder.written(pass, row, reading, rejection);
    }
  }

  async #pause(): Promise<void> {
    await nextTurn();
    await this.#pool.roomFor('file');
    await this.run.keepUp();
  }
}
