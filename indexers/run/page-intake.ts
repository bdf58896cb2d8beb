import type { UrlRow } from '../../src/catalog/url-row.js';
import type { IndexDocument } from '../../src/core/document.js';
import type { Verdict } from '../verdict.js';
import type { ParsedPage, Reading } from '../worker/jobs.js';
import { keepsOldText } from '../worker/retries.js';
import { DeferredChanges } from './deferred-changes.js';
import type { Pass } from './pass.js';
import type { Replacements } from './removals.js';
import type { Run } from './run.js';

/**
 * A new text waits until this many more pages of its area have been read. The first page of a site that
 * has gone into maintenance looks like any other edit, until the second shows the same text.
 */
const PAGES_TO_WAIT = 50;

/** The end of the pass decides which page stands for it, and says so. */
const DUPLICATE = { cause: 'duplicate', reason: 'another page has the same text, or is its canonical URL' };

interface Arrival {
  readonly previous: UrlRow;
  readonly reading: Reading;
  readonly document: IndexDocument;
}

function loginVerdict({ searchable }: UrlRow): Verdict {
  const state = searchable ? 'failed' : 'skipped';
  return { state, cause: 'login-page', reason: 'the answer is a login form', evidence: 'suspected' };
}

/** A maintenance notice often says noindex. Under another text, that is no word on the document itself. */
function pageVerdict(pass: Pass, previous: UrlRow, reading: Reading): Verdict | undefined {
  const { verdict } = reading;
  const mayBeNotice = verdict && pass.documents > 1 && replacesText(previous, reading);
  return mayBeNotice ? { ...verdict, evidence: 'gone' } : verdict;
}

function isSameDocument(previous: UrlRow, { columns }: Reading): boolean {
  const hasDocument = previous.searchable === 1 || previous.state === 'duplicate';
  return hasDocument && columns.checksum === previous.checksum && columns.textHash === previous.textHash;
}

function replacesText({ searchable, textHash }: UrlRow, { columns }: Reading): boolean {
  return searchable === 1 && textHash !== null && columns.textHash !== textHash;
}

/** Decides what a parsed page does to the index: nothing, an addition, a replacement or a duplicate. */
export class PageIntake implements Replacements {
  readonly #replacements: DeferredChanges<Arrival>;
  /** Texts that are on their way into the index, by area. The catalog shows them only after a commit. */
  readonly #uncommittedTexts = new Set<string>();
  readonly #turns = new Map<Pass, number>();

  constructor(private readonly run: Run) {
    this.#replacements = new DeferredChanges(run.catalog, 'replacements');
  }

  accept(pass: Pass, previous: UrlRow, page: ParsedPage): void {
    const turn = (this.#turns.get(pass) ?? 0) + 1;
    this.#turns.set(pass, turn);
    this.#sort(pass, previous, page, turn);
    const due = this.#replacements.takeUnique(pass.row.id, turn - PAGES_TO_WAIT);
    for (const arrival of due) this.#place(pass, arrival);
  }

  #sort(pass: Pass, previous: UrlRow, page: ParsedPage, turn: number): void {
    const { document, forCrawler, mainTextHash, ...reading } = page;
    const { recorder } = this.run;
    // This comes first, because a login form often says noindex, which is no word on the document behind it.
    const login = forCrawler.isLoginForm ? loginVerdict(previous) : undefined;
    const verdict = login ?? pass.rules.forbidIndexing(previous.url) ?? pageVerdict(pass, previous, reading);
    if (verdict) {
      const columns = login ? { ...reading.columns, version: null } : reading.columns;
      recorder.verdict(pass, previous, verdict, { ...reading, columns });
    } else if (pass.leavesAlone(previous)) {
      recorder.unchanged(pass, previous, { columns: { acl: pass.aclOf(undefined, previous.acl) } });
    } else if (keepsOldText(previous, reading)) {
      recorder.keepUntilRetry(pass, previous, reading);
    } else if (!pass.rereadsAll && isSameDocument(previous, reading)) {
      recorder.unchanged(pass, previous, reading);
    } else if (document && replacesText(previous, reading) && !pass.confirms(previous)) {
      // No text at all is suspect even on one page, so that has no turn and waits for the end.
      const arrival = { previous, reading, document };
      this.#replacements.add(pass.row.id, mainTextHash, arrival, mainTextHash === '' ? undefined : turn);
    } else if (document) {
      this.#place(pass, { previous, reading, document });
    }
  }

  /** Lets through the new texts that no other page has come to share. */
  async releaseUniqueTexts(pass: Pass): Promise<void> {
    await this.#placeAll(pass, this.#replacements.takeUnique(pass.row.id));
  }

  count(pass: Pass): number {
    return this.#replacements.count(pass.row.id);
  }

  async settle(pass: Pass, heldBack?: Omit<Verdict, 'evidence'>): Promise<void> {
    const arrivals = this.#replacements.takeAll(pass.row.id);
    if (!heldBack) return this.#placeAll(pass, arrivals);
    for (const { previous } of arrivals) {
      this.run.recorder.keep(pass, previous, heldBack);
      await this.run.keepUp();
    }
  }

  async #placeAll(pass: Pass, arrivals: Iterable<Arrival>): Promise<void> {
    for (const arrival of arrivals) {
      this.#place(pass, arrival);
      await this.run.pool.roomFor('page');
      await this.run.keepUp();
    }
  }

  #place(pass: Pass, arrival: Arrival): void {
    const { previous, reading, document } = arrival;
    const { textHash, canonical } = reading.columns;
    if (!textHash) {
      this.#write(pass, arrival);
      return;
    }

    const { catalog, tables, recorder } = this.run;
    const hasDuplicate =
      this.#uncommittedTexts.has(`${pass.row.id} ${textHash}`) ||
      tables.urls.hasDuplicate(previous, textHash);
    if (hasDuplicate || canonical) {
      catalog.quickTransaction(() => tables.spares.save(pass.row.id, textHash, document));
    }
    const keepsItsPlace = previous.searchable && (!hasDuplicate || previous.textHash === textHash);
    if (keepsItsPlace || !(hasDuplicate || canonical)) this.#write(pass, arrival);
    else recorder.duplicate(pass, previous, reading, DUPLICATE);
  }

  #write(pass: Pass, { previous, reading, document }: Arrival): void {
    const { pool, recorder, pending } = this.run;
    const text = `${pass.row.id} ${reading.columns.textHash}`;
    this.#uncommittedTexts.add(text);
    pool.add({ kind: 'write', document }, document.text.length, (result, rejection) => {
      if (result) recorder.written(pass, previous, reading, rejection);
      pending.afterCommit(() => this.#uncommittedTexts.delete(text));
    });
  }
}
