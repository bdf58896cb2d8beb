import type { CauseCount, Counts } from '../report.js';
import type { Verdict } from '../verdict.js';

const EXAMPLES_EACH = 5;
export const COUNT_NAMES = ['added', 'updated', 'unchanged', 'removed', 'skipped', 'failed'] as const;

export type Explained = Pick<Verdict, 'cause' | 'reason'> & { readonly state: string };

export function noCounts(): Counts {
  return { added: 0, updated: 0, unchanged: 0, removed: 0, skipped: 0, failed: 0 };
}

export function sumOf(parts: readonly Counts[]): Counts {
  const sum = noCounts();
  for (const counts of parts) {
    for (const name of COUNT_NAMES) sum[name] += counts[name];
  }
  return sum;
}

/** A run's skips and failures by cause. */
export class CauseTally {
  readonly #causes = new Map<string, { -readonly [Key in keyof CauseCount]: CauseCount[Key] }>();

  /** Duplicates and redirects count as skipped. */
  add(counts: Counts, url: string, verdict: Explained): void {
    const entry = this.#entryOf(verdict);
    counts[entry.state]++;
    entry.count++;
    if (entry.examples.length < EXAMPLES_EACH) {
      entry.examples = [...entry.examples, { url, reason: verdict.reason }];
    }
  }

  /** Takes back a verdict that the end of the pass has overturned. */
  withdraw(counts: Counts, url: string, verdict: Explained): void {
    const entry = this.#entryOf(verdict);
    if (entry.count === 0 || counts[entry.state] === 0) return;
    counts[entry.state]--;
    entry.count--;
    entry.examples = entry.examples.filter((example) => example.url !== url);
  }

  list(): CauseCount[] {
    return [...this.#causes.values()].filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
  }

  #entryOf({ state: verdictState, cause }: Explained) {
    const state = verdictState === 'failed' ? 'failed' : 'skipped';
    const key = `${state} ${cause}`;
    const entry = this.#causes.get(key) ?? { state, cause, count: 0, examples: [] };
    this.#causes.set(key, entry);
    return entry;
  }
}
