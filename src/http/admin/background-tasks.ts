import type { Config } from '../../../config/config.js';
import type { Inspector } from '../../../indexers/inspect/types.js';
import type { Backlog, Inbox, Push } from '../../../indexers/push/inbox.js';
import type { Caller } from '../../core/acl.js';
import { codeOf } from '../../core/errors.js';
import type { Language } from './messages.js';
import { closeQueries, reportQueries, saveQueries } from './query-store.js';

async function inspect<Result>(config: Config, read: (inspector: Inspector) => Result): Promise<Result> {
  const { openInspector } = await import('../../../indexers/inspect/inspector.js');
  const inspector = openInspector(config);
  try {
    return read(inspector);
  } finally {
    inspector.close();
  }
}

/** Undefined for what is neither a URL nor a path. An error would lose its code between threads. */
async function explain(config: Config, urlOrPath: string, caller?: Caller) {
  const { withAccessDates } = await import('../../engine/config-history.js');
  const { withHidden } = await import('../../../indexers/inspect/visibility.js');
  try {
    return await withHidden(
      config,
      await inspect(caller ? await withAccessDates(config) : config, (inspector) =>
        inspector.explain(urlOrPath, caller),
      ),
    );
  } catch (error) {
    if (codeOf(error) === 'bad-url') return undefined;
    throw error;
  }
}

let inbox: Inbox | undefined;

/** Gives true if too much waits to be indexed. Then only the deletions among these have been saved. */
async function savePushes(indexDir: string, pushes: readonly Push[], limit: Backlog): Promise<boolean> {
  inbox ??= new (await import('../../../indexers/push/inbox.js')).Inbox(indexDir);
  const { count, bytes } = inbox.backlog();
  const isFull = count >= limit.count || bytes >= limit.bytes;
  inbox.write(isFull ? pushes.filter(({ fields }) => !fields) : pushes);
  return isFull;
}

const tasks = {
  savePushes,
  saveQueries,
  reportQueries,
  close() {
    closeQueries();
    inbox?.close();
  },
  areas: (config: Config) => inspect(config, (inspector) => inspector.areas()),
  explain,
  causes: (config: Config, limit: number, offset: number) =>
    inspect(config, (inspector) => inspector.causes(limit, offset)),
  async brokenLinks(config: Config, limit: number, offset: number) {
    const { brokenLinksPage } = await import('./problems.js');
    return inspect(config, (inspector) => brokenLinksPage(config, inspector, limit, offset));
  },
  async brokenLinksCsv(config: Config, language: Language) {
    const { brokenLinksCsv } = await import('./problems.js');
    return inspect(config, (inspector) => brokenLinksCsv(config, inspector, language));
  },
  async failuresCsv(config: Config, language: Language) {
    const { failuresCsv } = await import('./problems.js');
    return inspect(config, (inspector) => failuresCsv(inspector, language));
  },
};

export type Tasks = typeof tasks;

/** The entry point of the background thread. */
export default function runTask({ name, inputs }: { name: keyof Tasks; inputs: never[] }): unknown {
  const task: (...inputs: never[]) => unknown = tasks[name];
  return task(...inputs);
}
