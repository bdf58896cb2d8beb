import type { UrlRow } from '../../src/catalog/url-row.js';
import type { Pass } from '../run/pass.js';
import type { Run } from '../run/run.js';
import type { Results } from '../worker/jobs.js';
import type { Entry } from './folder-listing.js';

/** Any difference is a change, so a wrong clock or an old date hides nothing. */
export function versionOf(pass: Pass, { size, modified, changed }: Entry): string {
  return `${pass.settings}:${size}:${Math.floor(modified)}:${Math.floor(changed)}`;
}

/** Sends a file to the workers if it is new or has changed. */
export function checkFile(run: Run, pass: Pass, entry: Entry, previous: UrlRow): void {
  const version = versionOf(pass, entry);
  if (pass.leavesAlone(previous) || (previous.version === version && !pass.rereadsAll)) {
    run.recorder.unchanged(pass, previous);
    return;
  }
  const { id, url } = previous;
  const checksum = pass.rereadsAll ? null : previous.checksum;
  const job = { kind: 'file', id, url, area: pass.position, settings: pass.settings, checksum } as const;
  const cost = entry.size > run.config.limits.documentSize ? 0 : entry.size;
  run.pool.add(job, cost, (result, rejection) => {
    if (result) record(run, pass, previous, version, result, rejection);
  });
}

function record(
  { recorder }: Run,
  pass: Pass,
  previous: UrlRow,
  version: string,
  result: Results['file'],
  rejection?: string,
): void {
  if (result.kind === 'gone') recorder.absent(pass, previous);
  else if (result.kind === 'unchanged') recorder.unchanged(pass, previous, { columns: { version } });
  else if (result.kind === 'unreadable') {
    if (result.verdict.evidence === 'none') {
      pass.markIncomplete(`Cannot read a file: ${result.verdict.reason}.`);
    }
    recorder.verdict(pass, previous, result.verdict);
  } else {
    const reading = { ...result, columns: { version, ...result.columns } };
    if (reading.verdict) recorder.verdict(pass, previous, reading.verdict, reading);
    else recorder.written(pass, previous, reading, rejection);
  }
}
