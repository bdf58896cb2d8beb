import type { BrokenLink, CauseCount, Counts, IndexReport } from '../../indexers/report.js';
import { COUNT_NAMES } from '../../indexers/run/tally.js';
import { readableUrl } from '../core/url.js';

const SHOWN_BROKEN_LINKS = 10;
const SHOWN_REFERRERS = 3;

const number = (count: number) => String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');

export function describeCounts(counts: Counts): string {
  return COUNT_NAMES.map((name) => `${number(counts[name])} ${name}`).join(', ');
}

/** The causes, broken links and notes of a run, as lines for people. */
export function describeDetails(report: IndexReport): string[] {
  const { causes, brokenLinks, truncated, nameOnly, unread, notes, embedding } = report;
  const counted = (count: number, what: string, advice = '') =>
    count > 0 ? [`${what}: ${number(count)}.${advice}`] : [];
  const losses = [
    ...counted(
      nameOnly,
      'Files found by name only, such as pictures, programs and keys',
      ' "yserver explain" says why.',
    ),
    ...counted(
      unread,
      'Attachments, members and objects left unread',
      ' "yserver explain" names those of a document.',
    ),
    ...counted(truncated, 'Documents cut short at a limit'),
  ];
  return [
    ...section('Failed', causes.filter(({ state }) => state === 'failed').flatMap(describeCause)),
    ...section('Skipped', causes.filter(({ state }) => state === 'skipped').flatMap(describeCause)),
    ...section('Broken links', describeBrokenLinks(brokenLinks)),
    ...section('Notes', [...losses, ...notes]),
    ...counted(embedding?.passages ?? 0, 'Passages embedded'),
  ];
}

/** Why the run does not count as done. */
export function describeProblems({ areas, embedding, interrupted }: IndexReport): string[] {
  const problems = areas.flatMap(({ name, problems, status }) => {
    const label = status === 'incomplete' ? `Area ${name} is incomplete` : `Area ${name}`;
    return problems.map((problem) => `${label}: ${problem}`);
  });
  for (const problem of embedding?.problems ?? []) {
    problems.push(`Words are searchable, but embedding is incomplete: ${problem}`);
  }
  return interrupted
    ? [...problems, 'Interrupted. The work so far is kept, and the next run goes on from it.']
    : problems;
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line}`)] : [];
}

function describeCause({ state, cause, count, examples }: CauseCount): string[] {
  const lines = examples.map(({ url, reason }) => `  ${readableUrl(url)}: ${reason}`);
  const listedAs = cause === 'duplicate' || cause === 'canonical' ? 'duplicate' : state;
  if (count > examples.length) {
    const where = /redirect|refresh/.test(cause) && state === 'skipped' ? 'redirect' : listedAs;
    lines.push(`  and ${number(count - examples.length)} more: see "yserver urls --state ${where}"`);
  }
  return [`${cause} (${number(count)})`, ...lines];
}

function describeBrokenLinks(links: readonly BrokenLink[]): string[] {
  const lines = links
    .slice(0, SHOWN_BROKEN_LINKS)
    .flatMap(({ url, referrers }) => [
      readableUrl(url),
      ...referrers.slice(0, SHOWN_REFERRERS).map((referrer) => `  linked from ${readableUrl(referrer)}`),
    ]);
  return links.length > SHOWN_BROKEN_LINKS ? [...lines, 'and more: see /admin'] : lines;
}
