import type { FastifyReply } from 'fastify';
import { listHidden } from '../../../indexers/inspect/hide.js';
import type { AreaStatus } from '../../../indexers/inspect/types.js';
import type { Identity } from '../../core/acl.js';
import { YserverError } from '../../core/errors.js';
import { readableUrl } from '../../core/url.js';
import { lookUpAccount, withSidNames } from '../access/accounts.js';
import { Frame, sendPage } from '../pages/frame.js';
import { readParameters } from '../parameters.js';
import type { Services } from '../services.js';
import { ADMIN_MESSAGES } from './messages.js';
import { adminParameters, VIEWS } from './parameters.js';
import type { DayCount } from './query-store.js';
import { nextRun, schedulesOf } from './schedule.js';

const PERIODS = [7, 30, 90];
const QUERIES_SHOWN = 15;
const RESULTS_SHOWN = 20;
const EXAMPLES_SHOWN = 20;
const BROKEN_LINKS_SHOWN = 100;

function sumOf<Item>(items: readonly Item[], numberOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + numberOf(item), 0);
}

/** As in the summary of a run, duplicates and redirects count as skipped. */
function withSkipsJoined(area: AreaStatus): AreaStatus {
  const { skipped, duplicate, redirect } = area.urls;
  return { ...area, urls: { ...area.urls, skipped: skipped + duplicate + redirect } };
}

function totalsOf(areas: readonly AreaStatus[]) {
  const states = ['indexed', 'skipped', 'failed', 'queued'] as const;
  return states.map((state) => ({ state, count: sumOf(areas, ({ urls }) => urls[state]) }));
}

async function overview(
  { background, indexing, searcher, setup: { config } }: Services,
  url: string,
  person?: Identity,
) {
  const areas = (await background.run('areas', config)).map(withSkipsJoined);
  return {
    areas,
    totals: totalsOf(areas),
    semanticProblem: await searcher.semanticProblem(),
    current: indexing.current,
    last: indexing.last,
    nextRun: await nextRun(schedulesOf(config), new Date()),
    url,
    explanation:
      url === ''
        ? undefined
        : await withSidNames(config, await background.run('explain', config, url, person)),
  };
}

async function problems({ background, setup: { config } }: Services) {
  const causes = await background.run('causes', config, EXAMPLES_SHOWN);
  return {
    failed: causes.filter(({ state }) => state === 'failed'),
    skipped: causes.filter(({ state }) => state === 'skipped'),
    brokenLinks: await background.run('brokenLinks', config, BROKEN_LINKS_SHOWN),
  };
}

/** Bars in percent of the chart, whose top is a round number. */
function chartOf(days: readonly DayCount[]) {
  const highest = Math.max(1, ...days.map(({ searches }) => searches));
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(highest)) - 1);
  const top = Math.ceil(highest / step) * step;
  const bars = days.map((day) => ({
    ...day,
    height: (100 * day.searches) / top,
    missed: (100 * day.misses) / top,
  }));
  return { top, bars };
}

async function queries({ queryLog, setup }: Services, days: number) {
  const report = await queryLog.report(days, QUERIES_SHOWN);
  if (report === undefined) return { isOff: !setup.config.server.queryLog.enabled };
  return {
    report,
    days,
    periods: PERIODS,
    searches: sumOf(report.days, ({ searches }) => searches),
    misses: sumOf(report.days, ({ misses }) => misses),
    chart: chartOf(report.days),
  };
}

async function lookUp(
  { setup }: Services,
  name: string,
): Promise<{ person?: Identity; userProblem?: string }> {
  try {
    return name === '' ? {} : { person: await lookUpAccount(setup.config, name) };
  } catch (error) {
    if (error instanceof YserverError) return { userProblem: error.message };
    throw error;
  }
}

/** Being an admin opens no document, so the page gives titles and addresses alone, and the log has a line. */
async function searchAs(
  { request }: FastifyReply,
  { searcher, log }: Services,
  person: Identity,
  text: string,
) {
  log.info({ by: request.visitor.name, as: person.name }, 'An admin searched as another person');
  const { total, results } = await searcher.search({ text, numdoc: RESULTS_SHOWN }, person);
  return { total, results: results.map(({ url, title, address }) => ({ url, title, address })) };
}

export async function sendAdminPage(reply: FastifyReply, services: Services, isIndexer: boolean) {
  const { view, url, user, text, days } = readParameters(adminParameters, reply.request.query);
  const frame = new Frame(reply.request, services.setup);
  const common = { a: ADMIN_MESSAGES[frame.t.language], views: VIEWS, view, readableUrl };
  if (view === 'queries') {
    return sendPage(reply, frame, 'admin-queries', { ...common, ...(await queries(services, days)) });
  }
  // The page must open while the cluster is down, since it tells of the runs that failed.
  const hidden = await listHidden(services.setup.config).catch(() => []);
  const { person, userProblem } = await lookUp(services, user);
  const found = person && text !== '' ? await searchAs(reply, services, person, text) : undefined;
  const access = { hidden, user, userProblem, text, found };
  if (!isIndexer) return sendPage(reply, frame, 'admin-no-catalog', { ...common, ...access });
  const data = view === 'overview' ? await overview(services, url, person) : await problems(services);
  return sendPage(reply, frame, `admin-${view}`, { ...common, ...data, ...access });
}

/** The part of the overview that changes during a run, or 204 once there is no run. */
export function sendProgress(reply: FastifyReply, { indexing: { current }, setup }: Services): FastifyReply {
  if (current === undefined) return reply.code(204).send();
  const frame = new Frame(reply.request, setup);
  return sendPage(reply, frame, 'admin-progress', {
    a: ADMIN_MESSAGES[frame.t.language],
    current,
    readableUrl,
  });
}
