import type { UrlRow } from '../../src/catalog/url-row.js';
import { findReferrers } from '../links/broken-links.js';
import type { Pass } from '../run/pass.js';
import { explained } from '../run/recorder.js';
import type { Run } from '../run/run.js';
import type { CatalogQueue } from './catalog-queue.js';

/** Each round reads all rows of links once. */
const CANDIDATES_PER_ROUND = 100_000;

/** A redirect that never arrives anywhere is a failure. */
export async function failRedirectLoops(run: Run, pass: Pass): Promise<void> {
  const { tables, pending, recorder } = run;
  for (const previous of tables.urls.inState(pass.row.id, 'redirect')) {
    if (!isInLoop(run, previous)) continue;
    const reason = `it redirects in a loop, by way of ${previous.target}`;
    const row = { ...previous, state: 'failed', cause: 'redirect-loop', reason, version: null } as const;
    pending.save(previous, row);
    recorder.causes.withdraw(pass.counts, row.url, explained(previous));
    recorder.causes.add(pass.counts, row.url, explained(row));
    await run.keepUp();
  }
}

function isInLoop({ tables, config }: Run, start: UrlRow): boolean {
  const visited = new Set<string>();
  let row: UrlRow | undefined = start;
  while (row?.target && (row.state === 'redirect' || row.cause === 'redirect-loop')) {
    if (visited.has(row.url)) return true;
    if (visited.add(row.url).size > config.limits.redirects) break;
    row = tables.urls.get(row.target);
  }
  return false;
}

/** Forgets broken links, redirects and skips that nothing leads to any more, so that they are asked for no more. */
export async function forgetUnlinked(run: Run, pass: Pass, queue: CatalogQueue): Promise<void> {
  if (pass.targets) return;
  const candidates: UrlRow[] = [];
  const forgetCandidates = async () => {
    const urls = candidates.map(({ url }) => url);
    const linked = findReferrers(run.tables, urls, 1);
    for (const row of candidates.splice(0)) {
      if (!linked.has(row.url)) run.pending.forget(row);
    }
    await run.pending.commit();
  };
  for (const row of run.tables.urls.deadEnds(pass.row.id)) {
    if (!queue.mentioned.has(row.id) && candidates.push(row) >= CANDIDATES_PER_ROUND)
      await forgetCandidates();
  }
  await forgetCandidates();
}
