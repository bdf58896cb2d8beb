import { setTimeout as sleep } from 'node:timers/promises';
import type { Area, Config } from '../../config/config.js';
import { followConfigFile, hasFileChanged } from '../../config/file-changes.js';
import { loadConfig } from '../../config/load.js';
import { codeOf, YserverError } from '../../src/core/errors.js';
import { BackgroundEmbedding } from '../background-embedding.js';
import { FolderWatch } from '../files/folder-watch.js';
import { sourceOf } from '../registry.js';
import type { IndexOptions, IndexReport } from '../report.js';
import { chooseAreas, indexAreas } from './run-index.js';

/** A save is often several events, and a copy many. */
const SETTLE_SECONDS = 0.3;
/** Network shares report no change that another machine makes, so there is a pass now and then anyway. */
const POLL_SECONDS = { usual: 60, afterTrouble: 5 };
/** However large the folders, passes that nothing asked for take no more than this share of the time. */
const POLL_SHARE = 0.1;

export interface WatchOptions extends IndexOptions {
  readonly signal: AbortSignal;
  /** The config's file now has a mistake. Nothing is indexed until it is mended. */
  readonly onBadConfig?: (error: unknown) => void;
}

function foldersToWatch(config: Config, { area }: WatchOptions): Area[] {
  const folders = chooseAreas(config, area).filter((chosen) => sourceOf(chosen).isWatchable);
  if (folders.length > 0) return folders;
  const message =
    'There is no folder to watch. To crawl sites again and again, set Schedule and run "yserver serve".';
  throw new YserverError('usage', 'nothing-to-watch', message);
}

/** Undefined if the file now has a mistake. */
async function reload({ file }: Config, options: WatchOptions): Promise<Config | undefined> {
  try {
    const config = await loadConfig(file);
    foldersToWatch(config, options);
    return config;
  } catch (error) {
    options.onBadConfig?.(error);
    return undefined;
  }
}

/**
 * Runs once over all chosen areas, then again over the folders whenever they or the config's file change,
 * until `signal`. No pass begins under a config that is older than its file.
 */
export async function* watchIndex(config: Config, options: WatchOptions): AsyncIterable<IndexReport> {
  const { signal } = options;
  foldersToWatch(config, options);

  let changed = new AbortController();
  let hasNewConfig = false;
  const wake = () => changed.abort();
  const watch = new FolderWatch(wake);
  const stopFollowing = followConfigFile(config, () => {
    hasNewConfig = true;
    wake();
  });
  signal.addEventListener('abort', wake);
  const first = { ...options, onFolder: (path: string | Buffer) => watch.add(path) };
  const later = { ...first, full: false, confirmRemoval: false, wait: false };
  const embedding = new BackgroundEmbedding({ problemsChanged: wake });
  const passOver = async (areas: readonly Area[], passOptions: IndexOptions) =>
    embedding.follow(config, await indexAreas(config, areas, passOptions), passOptions);
  const passOverFolders = () => passOver(foldersToWatch(config, options), later);
  try {
    const areas = chooseAreas(config, options.area);
    let report: IndexReport | undefined = await watch.renew(() => passOver(areas, first));
    let walkSeconds = 0;
    while (true) {
      if (report) yield report;
      const poll = report?.complete && !watch.isPartial ? POLL_SECONDS.usual : POLL_SECONDS.afterTrouble;
      await pause(Math.max(poll, walkSeconds / POLL_SHARE), changed.signal);
      await pause(SETTLE_SECONDS, signal);
      if (signal.aborted) return;
      changed = new AbortController();
      if (hasNewConfig) {
        hasNewConfig = false;
        config = (await reload(config, options)) ?? config;
      }
      report = hasFileChanged(config) ? undefined : await watch.renew(passOverFolders).catch(unlessOvertaken);
      walkSeconds = report?.seconds ?? 0;
    }
  } finally {
    signal.removeEventListener('abort', wake);
    stopFollowing();
    watch.close();
    await embedding.stop();
  }
}

/** Ends early, with no error, when the signal is aborted. */
function pause(seconds: number, signal: AbortSignal): Promise<void> {
  return sleep(seconds * 1000, undefined, { signal }).catch(() => {});
}

/** The lock is free between passes, so that a scheduled crawl can have its turn. */
function unlessOvertaken(error: unknown): undefined {
  if (codeOf(error) !== 'index-locked' && codeOf(error) !== 'outdated-config') throw error;
}
