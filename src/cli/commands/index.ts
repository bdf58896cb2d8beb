import { accessWarnings } from '../../../config/access-warnings.js';
import type { Config } from '../../../config/config.js';
import { loadConfig } from '../../../config/load.js';
import type { Change, Counts, IndexOptions, IndexReport } from '../../../indexers/report.js';
import { runIndex } from '../../../indexers/run/run-index.js';
import { noCounts, sumOf } from '../../../indexers/run/tally.js';
import { messageOf } from '../../core/errors.js';
import { openProgressDisplay, type ProgressDisplay } from '../index-progress.js';
import { describeCounts, describeDetails, describeProblems } from '../index-summary.js';
import type { IndexCommandOptions } from '../options.js';
import { log, print, printJson } from '../output.js';
import { tuneV8ForIndexing } from '../v8-tuning.js';

/** npm passes on a Ctrl-C that the terminal has already sent us, so one press may arrive twice. */
const ECHO_MILLISECONDS = 1000;

type Settings = IndexOptions & { readonly signal: AbortSignal };

export async function run(urlsOrPaths: readonly string[], options: IndexCommandOptions): Promise<void> {
  const config = await loadConfig(options.config);
  for (const warning of accessWarnings(config)) log(`Warning: ${warning}`);
  tuneV8ForIndexing();
  const display = await openProgressDisplay();
  const { area, full, confirmRemoval, dryRun, json } = options;
  const urls = urlsOrPaths.length > 0 ? urlsOrPaths : undefined;
  const onWait = (reason: string) => log(`${reason} Waiting for it to end.`);
  const settings = {
    urls,
    onWait,
    area,
    full,
    confirmRemoval,
    dryRun,
    signal: stopSignal(),
    onProgress: display.show,
  };
  try {
    await (options.watch ? watch : indexOnce)(config, settings, display, json);
  } finally {
    display.clear();
  }
}

/** The first signal ends the run in good order, and a later one ends the process. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = () => {
    controller.abort();
    setTimeout(() => process.off('SIGINT', stop).off('SIGTERM', stop), ECHO_MILLISECONDS).unref();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}

async function indexOnce(
  config: Config,
  settings: Settings,
  display: ProgressDisplay,
  json: boolean,
): Promise<void> {
  const changes: Change[] = [];
  const onChange = settings.dryRun ? (change: Change) => changes.push(change) : undefined;
  const report = await runIndex(config, { ...settings, onChange });
  display.clear();
  if (!report.complete) process.exitCode = 1;

  if (!json) for (const { action, url } of changes) print(`${action}\t${url}`);
  summarize(
    report,
    json ? log : print,
    settings.dryRun ? 'Dry run, nothing was changed. A real one would give: ' : '',
  );
  if (json) printJson(settings.dryRun ? { ...sumOf([report]), changes } : sumOf([report]));
}

async function watch(
  config: Config,
  settings: Settings,
  display: ProgressDisplay,
  json: boolean,
): Promise<void> {
  const { watchIndex } = await import('../../../indexers/run/watch.js');
  let totals: Counts | undefined;
  let lastTroubles = '';
  const onBadConfig = (error: unknown) =>
    log(`${messageOf(error)}\nNothing is indexed until the config is mended.`);
  for await (const report of watchIndex(config, { ...settings, onBadConfig })) {
    display.clear();
    const troubles = [report.failed, ...describeProblems(report)].join();
    const isNews = report.added + report.updated + report.removed > 0 || troubles !== lastTroubles;
    if (isNews) summarize(report, json ? log : print);
    if (!totals) log('Watching for changes. Press Ctrl-C to stop.');
    lastTroubles = troubles;
    const { unchanged, skipped, failed } = report;
    totals = { ...sumOf([totals ?? noCounts(), report]), unchanged, skipped, failed };
  }
  if (json) printJson(totals);
}

function summarize(report: IndexReport, write: (line: string) => void, opening = ''): void {
  for (const line of describeDetails(report)) write(line);
  write(`${opening}${describeCounts(report)} in ${report.seconds.toFixed(1)} s`);
  for (const line of describeProblems(report)) log(line);
}
