import { readableUrl } from '../../src/core/url.js';
import { findBrokenLinks } from '../links/broken-links.js';
import { SOURCES, sourceOf } from '../registry.js';
import type { IndexReport, Progress } from '../report.js';
import type { Scan, SourceType } from '../source.js';
import { applyRules, dropOldAreas, reassignUrls, requeueMissing } from './config-changes.js';
import { publishAllLinks } from './link-stage.js';
import { Pass, secondsSince } from './pass.js';
import { progressOf } from './progress.js';
import { applyConfirmation, settleRemovals } from './removals.js';
import type { Run } from './run.js';
import { Sink } from './sink.js';
import { restamp } from './stamps.js';
import { sumOf } from './tally.js';
import type { Targets } from './targets.js';

const PROGRESS_MILLISECONDS = 200;
const REPORTED_BROKEN_LINKS = 100;

/** The stages of a run, in order. Each starts from what is committed, so a killed run needs no recovery. */
export async function passOver(run: Run, targets: Targets): Promise<IndexReport> {
  const startTick = performance.now();
  const allPasses = await prepare(run, targets);
  const passes = allPasses.filter((pass) => !isSidePass(pass));
  saveStart(run, passes);

  let phase: Progress['phase'] = 'reading';
  const ticker = setInterval(() => {
    run.options.onProgress?.(progressOf(run, passes, phase));
    // A backlog that lasts is worth another worker.
    run.pool.dispatch();
    run.livePool.dispatch();
  }, PROGRESS_MILLISECONDS);
  try {
    const scans = await scanSources(run, allPasses);
    await run.commitAll();
    phase = 'finishing';
    if (!run.signal.aborted) await finish(run, passes, scans);
    return saveReport(run, passes, startTick);
  } finally {
    clearInterval(ticker);
  }
}

/** One that only brings rights up to date, or only takes in what is pushed meanwhile. It is not reported. */
function isSidePass({ area, targets }: Pass): boolean {
  return area.update === 'Keep' || targets?.length === 0;
}

async function prepare(run: Run, targets: Targets): Promise<Pass[]> {
  const { config, tables, options } = run;
  await reassignUrls(run);
  await requeueMissing(run);
  const passes = config.areas.flatMap((area) => {
    const source = sourceOf(area);
    const isChosen = targets.has(area);
    // An area that is kept as it is has a pass only to bring its rights up to date.
    if ((!isChosen && !source.isLive) || (area.update === 'Keep' && !source.hasOwnRights?.(area))) return [];
    const ownTargets = source.isLive ? undefined : targets.get(area);
    const urls = isChosen ? ownTargets : [];
    const isFull = isChosen && (options.full ?? false);
    return new Pass(config, area, tables.areas.getOrAdd(area.prefix), isFull, source, urls);
  });
  for (const pass of passes) {
    if (isSidePass(pass)) continue;
    await applyRules(run, pass);
    pass.documents = tables.urls.countSearchable(pass.row.id);
    if (!pass.isLive && (pass.rereadsAll || pass.row.lastRun === null)) run.pool.warmUp();
  }
  await restamp(run);
  // A server that waits for its first push must be able to answer, and an index exists from its first commit.
  if (passes.some(({ isLive }) => isLive) && !tables.urls.hasSearchableUnder('')) {
    await run.engine.commit({ batches: [], removedUrls: [] }, () => {});
  }
  applyConfirmation(run, passes);
  return passes;
}

/** Runs the sources side by side. Gives what they have left to do, by their names. */
async function scanSources(run: Run, passes: readonly Pass[]): Promise<Map<string, Scan>> {
  const scans = new Map<string, Scan>();
  const fail = (error: unknown) => run.fail(error);
  const scanAll = (sources: readonly SourceType[]) =>
    Promise.all(sources.map((source) => scanOne(source).catch(fail)));
  const scanOne = async (source: SourceType) => {
    const sinks = passes.filter(({ area }) => area.source === source.name).map((pass) => new Sink(run, pass));
    const scan = sinks.length > 0 ? await source.scan(sinks) : undefined;
    if (scan) scans.set(source.name, scan);
  };
  const readOthers = async () => {
    await scanAll(SOURCES.filter(({ isLive }) => !isLive));
    await run.commitAll().catch(fail);
    run.isReadingOthers = false;
  };
  run.isReadingOthers = true;
  await Promise.all([readOthers(), scanAll(SOURCES.filter(({ isLive }) => isLive))]);
  return scans;
}

async function finish(run: Run, passes: readonly Pass[], scans: ReadonlyMap<string, Scan>): Promise<void> {
  for (const pass of passes) {
    await (scans.get(pass.area.source)?.finish(pass) ?? settleRemovals(run, pass));
  }
  await run.commitAll();
  noteEmptyAreas(run, passes);
  await dropOldAreas(run, passes);
  // The workers give up their memory while the links begin to need theirs.
  await Promise.all([run.pool.close(), run.livePool.close(), publishAllLinks(run)]);
  await dropStrays(run, passes);
  // This reads every row, so a run over a few pages leaves it to the next whole one that changes rights.
  if (run.pending.hasChangedAcls && !run.options.urls) {
    run.catalog.quickTransaction(() => run.tables.urls.acls.deleteUnused());
  }
  await run.engine.finish();
}

/** Obeying a ban is no failure, but the operator who expects documents must not miss that there are none. */
function noteEmptyAreas(run: Run, passes: readonly Pass[]): void {
  for (const { area, row, counts, isIncomplete, targets } of passes) {
    if (targets && !isIncomplete && Object.values(counts).every((count) => count === 0)) {
      run.note(`Nothing was found at ${targets.map(readableUrl).join(', ')}.`);
    }
    if (!area.index || isIncomplete || counts.skipped + counts.failed === 0) continue;
    if (run.tables.urls.countSearchable(row.id) > 0) continue;
    run.note(
      `Nothing under ${readableUrl(area.prefix)} is in the index: all that was found there was skipped or failed.`,
    );
  }
}

/** An index that lives elsewhere can hold documents that the catalog has never heard of. */
async function dropStrays({ engine, tables: { urls } }: Run, passes: readonly Pass[]): Promise<void> {
  for (const { area, row, isIncomplete, heldBack, healthy, targets } of passes) {
    if (targets || isIncomplete || heldBack || healthy === 0) continue;
    const isIndexed = (url: string) => urls.get(url)?.searchable === 1;
    await engine.dropStrays?.(area.prefix, { count: urls.countSearchable(row.id), isIndexed });
  }
}

/** Each pass stands as interrupted until its report is saved, so that a killed run leaves the truth behind. */
function saveStart({ catalog, tables }: Run, passes: readonly Pass[]): void {
  const whole = passes.filter(({ targets, isLive }) => !targets && !isLive);
  if (whole.length === 0 && tables.notes.runningAreas.length === 0) return;
  catalog.quickTransaction(() => {
    for (const pass of whole)
      tables.areas.set(pass.row.id, 'lastRun', JSON.stringify({ ...pass.report(true), seconds: 0 }));
    tables.notes.runningAreas = whole.map(({ area }) => area.prefix);
  });
}

function saveReport(run: Run, passes: readonly Pass[], startTick: number): IndexReport {
  const { tables, recorder } = run;
  const interrupted = run.signal.aborted;
  const areas = passes.map((pass) => pass.report(interrupted));
  run.catalog.quickTransaction(() => {
    for (const [position, { row, targets }] of passes.entries()) {
      if (!targets) tables.areas.set(row.id, 'lastRun', JSON.stringify(areas[position]));
    }
    if (tables.notes.runningAreas.length > 0) tables.notes.runningAreas = [];
  });
  const counts = sumOf(areas);
  const hasCrawled = passes.some(({ area, targets }) => area.startUrls.length > 0 && !targets);
  return {
    ...counts,
    removed: counts.removed + run.removedWithAreas,
    complete: !interrupted && areas.every(({ status }) => status === 'complete'),
    interrupted,
    seconds: secondsSince(startTick),
    truncated: recorder.truncated,
    nameOnly: recorder.nameOnly,
    unread: recorder.unread,
    areas,
    causes: recorder.causes.list(),
    brokenLinks: hasCrawled ? findBrokenLinks(tables, REPORTED_BROKEN_LINKS) : [],
    notes: [...recorder.describeKeptCopies(), ...run.notes],
  };
}
