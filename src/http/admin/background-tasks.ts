import type { Config } from '../../../config/config.js';
import type { Inspector } from '../../../indexers/inspect/types.js';
import type { Backlog, Inbox, Push } from '../../../indexers/push/inbox.js';
import type { Caller } from '../../core/acl.js';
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

async function explain(config: Config, urlOrPath: string, caller?: Caller) {
  const { withHidden } = await import('../../../indexers/inspect/visibility.js');
  return withHidden(config, await inspect(config, (inspector) => inspector.explain(urlOrPath, caller)));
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
  causes: (config: Config, examples: number) => inspect(config, (inspector) => inspector.causes(examples)),
  brokenLinks: (config: Config, limit: number) =>
    inspect(config, (inspector) => inspector.brokenLinks(limit)),
};

export type Tasks = typeof tasks;

/** The entry point of the background thread. */
export default function runTask({ name, inputs }: { name: keyof Tasks; inputs: never[] }): unknown {
  const task: (...inputs: never[]) => unknown = tasks[name];
  return task(...inputs);
}
