import type { Counts, Progress } from '../report.js';
import type { Pass } from './pass.js';
import type { Run } from './run.js';
import { COUNT_NAMES, sumOf } from './tally.js';

function settledIn(counts: Counts): number {
  return COUNT_NAMES.reduce((sum, name) => sum + counts[name], 0);
}

export function progressOf(run: Run, passes: readonly Pass[], phase: Progress['phase']): Progress {
  const counts = sumOf(passes.map((pass) => pass.counts));
  const { unread, unsettled, lastUrl } = run.pool.progress;
  const done = settledIn(counts) + unsettled;
  const known = passes.reduce((sum, { documents, targets }) => sum + (targets ? 0 : documents), 0);
  const total = phase === 'finishing' ? done : Math.max(done + unread + run.countUnvisited(), known);
  const areas = passes.map((pass) => ({
    prefix: pass.area.prefix,
    done: settledIn(pass.counts),
    before: pass.documents,
  }));
  return { ...counts, phase, done, total, url: lastUrl, areas };
}
