import type { Progress } from '../report.js';
import type { Pass } from './pass.js';
import type { Run } from './run.js';
import { COUNT_NAMES, sumOf } from './tally.js';

export function progressOf(run: Run, passes: readonly Pass[], phase: Progress['phase']): Progress {
  const counts = sumOf(passes.map((pass) => pass.counts));
  const settled = COUNT_NAMES.reduce((sum, name) => sum + counts[name], 0);
  const { unread, unsettled, lastUrl } = run.pool.progress;
  const done = settled + unsettled;
  const known = passes.reduce((sum, { documents, targets }) => sum + (targets ? 0 : documents), 0);
  const total = phase === 'finishing' ? done : Math.max(done + unread + run.countUnvisited(), known);
  return { ...counts, phase, done, total, url: lastUrl };
}
