import type { Database } from '../../src/catalog/database.js';
import {
  HELD_BACK,
  NO_CONTENT,
  NO_VERDICT,
  type UrlRow,
  type VerdictColumns,
} from '../../src/catalog/url-row.js';
import type { Change } from '../report.js';
import type { Verdict } from '../verdict.js';
import type { Reading } from '../worker/jobs.js';
import { retryColumns } from '../worker/retries.js';
import { DeferredChanges } from './deferred-changes.js';
import type { Pass } from './pass.js';
import type { PendingCommit } from './pending-commit.js';
import { CauseTally, type Explained } from './tally.js';

/** What was read of a URL. */
export interface Findings {
  readonly columns: Partial<UrlRow>;
  readonly links?: Uint8Array;
}

/** A document that is to leave the index if the end of the pass agrees. */
export interface Removal {
  readonly previous: UrlRow;
  readonly verdict: Verdict;
  /** Absent for a file that is gone, whose URL is forgotten. */
  readonly content?: Findings;
}

const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;
const NOTHING_READ: Findings = { columns: {} };
const ABSENT: Verdict = {
  state: 'failed',
  cause: 'absent',
  reason: 'it is no longer there',
  evidence: 'gone',
};

function verdictColumns({ cause, reason, rule, status, target }: Partial<Verdict>): VerdictColumns {
  return {
    cause: cause ?? null,
    reason: reason ?? null,
    rule: rule ?? null,
    status: status ?? null,
    target: target ?? null,
  };
}

/** Turns what became of each URL into a change of its row, and counts it. */
export class Recorder {
  readonly causes = new CauseTally();
  /** Grouped by their evidence. */
  readonly removals: DeferredChanges<Removal>;
  truncated = 0;
  nameOnly = 0;
  unread = 0;
  readonly #keptCopies = { count: 0, oldest: Number.POSITIVE_INFINITY };

  constructor(
    database: Database,
    private readonly pending: PendingCommit,
    private readonly run: number,
    readonly announce: (change: Change) => void,
  ) {
    this.removals = new DeferredChanges(database, 'removals');
  }

  /** The document is in a batch that waits for the commit, unless the engine gave a `rejection`. */
  written(pass: Pass, previous: UrlRow, reading: Reading, rejection?: string): void {
    if (rejection !== undefined) {
      this.verdict(pass, previous, {
        state: 'failed',
        cause: 'rejected',
        reason: rejection,
        evidence: 'none',
      });
      return;
    }
    const { url } = previous;
    const { failure, columns, links } = reading;
    const state = failure ? 'failed' : 'indexed';
    const verdict = failure ? verdictColumns(failure) : NO_VERDICT;
    this.#save(
      previous,
      [NO_CONTENT, verdict, columns, retryColumns(previous, reading), { state, searchable: 1 }],
      links,
    );
    pass.healthy++;
    if (reading.isTruncated) this.truncated++;
    if (reading.isNameOnly) this.nameOnly++;
    this.unread += reading.unread ?? 0;
    if (failure) this.causes.add(pass.counts, url, { ...failure, state });
    else pass.counts[previous.searchable ? 'updated' : 'added']++;
    this.announce({ action: previous.searchable ? 'update' : 'add', url });
  }

  /** It stays as it is, in or out of the index. Its row is written only if there is something new to say. */
  unchanged(pass: Pass, previous: UrlRow, content?: Findings): void {
    const isIndexed = previous.state === 'indexed';
    const hasRecovered = isIndexed && previous.cause !== null;
    const changes = [isIndexed ? NO_VERDICT : {}, content?.columns ?? {}];
    if (content || hasRecovered) this.#save(previous, changes, content?.links);
    if (previous.searchable || previous.state === 'duplicate') pass.healthy++;
    if (isIndexed) pass.counts.unchanged++;
    else this.causes.add(pass.counts, previous.url, explained(previous));
  }

  /** It stays out of the index for now, while another page stands for it. */
  duplicate(
    pass: Pass,
    previous: UrlRow,
    { columns, links }: Findings,
    verdict: Pick<Verdict, 'cause' | 'reason'>,
  ): void {
    const state = 'duplicate';
    this.#save(previous, [NO_CONTENT, verdictColumns(verdict), columns, { state, searchable: 0 }], links);
    pass.healthy++;
    if (previous.searchable) this.#countRemoval(pass, previous);
    else this.causes.add(pass.counts, previous.url, { ...verdict, state });
  }

  /** It gave no document. What happens to one that is in the index depends on the evidence. */
  verdict(pass: Pass, previous: UrlRow, verdict: Verdict, content = NOTHING_READ): void {
    if (previous.searchable) {
      this.#weigh(pass, { previous, verdict, content });
      return;
    }
    this.#saveVerdict(previous, verdict, content);
    this.causes.add(pass.counts, previous.url, verdict);
  }

  /** A file or a folder is no longer there, or no longer this area's. */
  absent(pass: Pass, previous: UrlRow, verdict = ABSENT): void {
    if (previous.searchable) this.#weigh(pass, { previous, verdict });
    else this.pending.forget(previous);
  }

  remove(pass: Pass, { previous, verdict, content }: Removal): void {
    if (content) this.#saveVerdict(previous, verdict, content);
    else this.pending.forget(previous);
    this.#countRemoval(pass, previous);
  }

  /** The old copy stays, and its row says why there is no new one. */
  keep(
    pass: Pass,
    previous: UrlRow,
    verdict: Omit<Verdict, 'evidence'>,
    columns: Partial<UrlRow> = {},
  ): void {
    // A name-only document loses its cause here, so it is read again to get that back.
    const content = previous.state === 'indexed' ? {} : { version: null, checksum: null };
    const readAt = previous.readAt ?? previous.checkedAt ?? Date.now();
    this.#save(previous, [verdictColumns(verdict), content, columns, { readAt }]);
    this.causes.add(pass.counts, previous.url, verdict);
    this.#keptCopies.count++;
    this.#keptCopies.oldest = Math.min(this.#keptCopies.oldest, readAt);
  }

  /** Its parser has died for the first time. The old text stays, and the next run tries again. */
  keepUntilRetry(pass: Pass, previous: UrlRow, reading: Reading): void {
    const { cause = 'crashed', reason = '' } = reading.failure ?? {};
    this.keep(pass, previous, { state: 'failed', cause, reason }, retryColumns(previous, reading));
    pass.healthy++;
  }

  /** A line for the summary, if any old copy was kept. */
  describeKeptCopies(): string[] {
    const { count, oldest } = this.#keptCopies;
    if (count === 0) return [];
    const days = Math.max(0, Math.floor((Date.now() - oldest) / DAY_MILLISECONDS));
    const age = `${days} ${days === 1 ? 'day' : 'days'} old, from ${new Date(oldest).toISOString()}`;
    return [`Documents that keep an older text, since their check failed: ${count}. The oldest is ${age}.`];
  }

  #weigh(pass: Pass, removal: Removal): void {
    const { previous, verdict } = removal;
    // What is pushed is meant, and the same URL may come again before the pass ends.
    const isOrdered =
      verdict.evidence === 'config' || (pass.isLive && removal.content && verdict.evidence !== 'none');
    if (isOrdered) this.remove(pass, removal);
    else if (verdict.evidence === 'none') {
      pass.doubtful++;
      this.keep(pass, previous, verdict);
    } else if (pass.leavesAlone(previous)) this.unchanged(pass, previous);
    else if (pass.confirms(previous) && (verdict.evidence !== 'suspected' || previous.cause === HELD_BACK)) {
      // The guards judge the rest of the area as if this document had already gone.
      pass.documents--;
      this.remove(pass, removal);
    } else this.removals.add(pass.row.id, verdict.evidence, removal);
  }

  #countRemoval(pass: Pass, { url }: UrlRow): void {
    pass.counts.removed++;
    this.announce({ action: 'remove', url });
  }

  #saveVerdict(previous: UrlRow, verdict: Verdict, { columns, links }: Findings): void {
    const noDocument = { state: verdict.state, searchable: 0, textHash: null, canonical: null } as const;
    this.#save(previous, [NO_CONTENT, verdictColumns(verdict), columns, noDocument], links);
  }

  /** Copying a row once and assigning to it is several times quicker than spreading each change. */
  #save(previous: UrlRow, changes: readonly Partial<UrlRow>[], links?: Uint8Array): void {
    const row = Object.assign({ ...previous, readAt: null }, ...changes, {
      run: this.run,
      checkedAt: Date.now(),
    });
    this.pending.save(previous, row, links);
  }
}

export function explained({ state, cause, reason }: UrlRow): Explained {
  return { state, cause: cause ?? state, reason: reason ?? '' };
}
