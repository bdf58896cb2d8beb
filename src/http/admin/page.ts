import type { FastifyReply } from 'fastify';
import { listHidden } from '../../../indexers/inspect/hide.js';
import type { AreaStatus } from '../../../indexers/inspect/types.js';
import type { CauseCount } from '../../../indexers/report.js';
import type { Identity } from '../../core/acl.js';
import { YserverError } from '../../core/errors.js';
import { isFileUrl, normalizeUrl, readableUrl } from '../../core/url.js';
import { lookUpAccount, withSidNames } from '../access/accounts.js';
import { Frame, sendPage } from '../pages/frame.js';
import { pagingOf } from '../pages/paging.js';
import { readParameters } from '../parameters.js';
import type { Services } from '../services.js';
import { listCurations } from './curating.js';
import { ADMIN_MESSAGES } from './messages.js';
import { type AdminParameters, adminParameters, VIEWS } from './parameters.js';
import type { DayCount } from './query-store.js';
import { REASONS } from './reasons.js';
import { nextRun, schedulesOf } from './schedule.js';

const PERIODS = [7, 30, 90];
const PAGE_SIZE = 20;
const QUERY_LISTS = [
  { name: 'missed', by: 'misses', table: 'no-results' },
  { name: 'unopened', by: 'watched', table: 'not-opened' },
  { name: 'top', by: 'searches', table: 'queries' },
] as const;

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

/** The part of the overview that changes during a run. */
async function status({ background, indexing: { current, last }, setup: { config } }: Services) {
  const now = new Date();
  const statuses = await background.run('areas', config);
  const areas = await Promise.all(
    config.areas.map(async ({ source, prefix, folder, schedule, update }, position) => ({
      ...withSkipsJoined(statuses[position]),
      source,
      address:
        folder && !isFileUrl(prefix) ? `${folder} → ${readableUrl(prefix)}` : (folder ?? readableUrl(prefix)),
      schedule,
      nextRun: await nextRun(schedule ? [schedule] : [], now),
      canRun: update !== 'Keep',
      progress: current?.progress?.areas?.find((area) => area.prefix === prefix),
    })),
  );
  return {
    areas,
    totals: totalsOf(areas),
    current,
    last,
    isRunning: current !== undefined || areas.some(({ isRunning }) => isRunning),
    nextRun: await nextRun(schedulesOf(config), now),
  };
}

async function explain({ background, setup: { config } }: Services, typed: string, person?: Identity) {
  if (typed === '') return {};
  const found = await background.run('explain', config, typed, person);
  if (!found) return { refused: 'bad-url' };
  // The button that hides takes what is in the field, so that must name just the document that is explained.
  const readable = readableUrl(found.url);
  const exact = normalizeUrl(readable) === found.url ? readable : found.url;
  return { explanation: await withSidNames(config, found), url: found.checkedAt ? exact : typed };
}

async function overview(services: Services, url: string, person?: Identity) {
  return {
    ...(await status(services)),
    ...(await explain(services, url, person)),
    semanticProblem: await services.searcher.semanticProblem(),
  };
}

/** Turns the pages of the lists of one view. */
class Pager {
  constructor(
    private readonly parameters: AdminParameters,
    private readonly frame: Frame,
  ) {}

  offsetOf(name: string): number {
    return name === this.parameters.list ? this.parameters.p * PAGE_SIZE : 0;
  }

  /** What `admin-paging` shows. The name is also the list's id on the page. */
  slice(name: string, total: number) {
    const { view, days } = this.parameters;
    const offset = this.offsetOf(name);
    const pages = Math.ceil(total / PAGE_SIZE);
    const hrefOf = (p: number) => `${this.frame.link('admin', { view, days, list: name, p })}#${name}`;
    const paging = pagingOf(Math.min(offset / PAGE_SIZE, pages - 1), pages, hrefOf);
    return {
      name,
      total,
      first: Math.min(offset + 1, total),
      last: Math.min(offset + PAGE_SIZE, total),
      paging,
    };
  }
}

async function problems(
  { background, setup: { config } }: Services,
  { list }: AdminParameters,
  pager: Pager,
) {
  const nameOf = ({ state, cause }: CauseCount) => `${state}-${cause}`;
  const firstPages = await background.run('causes', config, PAGE_SIZE, 0);
  const isTurned = firstPages.some((cause) => nameOf(cause) === list);
  const turned = isTurned ? await background.run('causes', config, PAGE_SIZE, pager.offsetOf(list)) : [];
  const all = firstPages.map((first) => ({
    ...(turned.find((cause) => nameOf(cause) === list && nameOf(first) === list) ?? first),
    slice: pager.slice(nameOf(first), first.count),
  }));
  const states = ['failed', 'skipped'].map((state) => {
    const causes = all.filter((cause) => cause.state === state);
    return { state, causes, total: sumOf(causes, ({ count }) => count) };
  });
  const links = await background.run('brokenLinks', config, PAGE_SIZE, pager.offsetOf('broken-links'));
  return { states, brokenLinks: { ...links, slice: pager.slice('broken-links', links.total) } };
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

async function queries({ queryLog, setup }: Services, { days, list }: AdminParameters, pager: Pager) {
  const report = await queryLog.report(days, PAGE_SIZE);
  if (report === undefined) return { isOff: !setup.config.server.queryLog.enabled };
  const offset = pager.offsetOf(list);
  const turned = offset > 0 ? await queryLog.report(days, PAGE_SIZE, offset) : report;
  return {
    report,
    lists: QUERY_LISTS.map(({ name, ...rest }) => ({
      name,
      ...rest,
      queries: (name === list ? turned : report)?.[name],
      slice: pager.slice(name, report.totals[name]),
    })),
    periods: PERIODS,
    searches: sumOf(report.days, ({ searches }) => searches),
    misses: sumOf(report.days, ({ misses }) => misses),
    chart: chartOf(report.days),
  };
}

async function lookUp(
  { setup }: Services,
  name: string,
): Promise<{ person?: Identity; userProblem?: YserverError }> {
  try {
    return name === '' ? {} : { person: await lookUpAccount(setup.config, name) };
  } catch (error) {
    if (error instanceof YserverError) return { userProblem: error };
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
  const { total, results } = await searcher.search({ text, numdoc: PAGE_SIZE }, person);
  return { total, results: results.map(({ url, title, address }) => ({ url, title, address })) };
}

function wordsFor({ t: { language } }: Frame) {
  return { a: ADMIN_MESSAGES[language], reasons: REASONS[language], readableUrl };
}

export async function sendAdminPage(reply: FastifyReply, services: Services, isIndexer: boolean) {
  const parameters = readParameters(adminParameters, reply.request.query);
  const { view, url, user, text } = parameters;
  const { config } = services.setup;
  const frame = new Frame(reply.request, services.setup);
  const pager = new Pager(parameters, frame);
  const common = { ...wordsFor(frame), ...parameters, views: VIEWS };
  // The pages must open while the cluster is down, since they tell of the runs that failed.
  if (view === 'queries') {
    const curations = await listCurations(config).catch(() => undefined);
    return sendPage(reply, frame, 'admin-queries', {
      ...common,
      ...(await queries(services, parameters, pager)),
      curations,
    });
  }
  const hidden = await listHidden(config).catch(() => []);
  const { person, userProblem } = await lookUp(services, user);
  const found = person && text !== '' ? await searchAs(reply, services, person, text) : undefined;
  const access = { hidden, userProblem, found };
  if (!isIndexer) return sendPage(reply, frame, 'admin-no-catalog', { ...common, ...access });
  const data = await (view === 'overview'
    ? overview(services, url, person)
    : problems(services, parameters, pager));
  return sendPage(reply, frame, `admin-${view}`, { ...common, ...data, ...access });
}

/** 204 once there is no run. */
export async function sendProgress(reply: FastifyReply, services: Services): Promise<FastifyReply> {
  const data = await status(services);
  if (!data.isRunning) return reply.code(204).send();
  const frame = new Frame(reply.request, services.setup);
  return sendPage(reply, frame, 'admin-status', { ...wordsFor(frame), ...data });
}
