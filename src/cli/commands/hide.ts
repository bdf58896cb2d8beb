import type { Config } from '../../../config/config.js';
import { loadConfig } from '../../../config/load.js';
import { hide, listHidden, unhide } from '../../../indexers/inspect/hide.js';
import { openInspector } from '../../../indexers/inspect/inspector.js';
import { YserverError } from '../../core/errors.js';
import { readableUrl } from '../../core/url.js';
import { type HiddenEntry, prefixesOf } from '../../engine/hidden.js';
import type { HideOptions } from '../options.js';
import { log, print, printJson } from '../output.js';

/** A mistyped name would otherwise pass for a leak that is closed. Another indexer may know more. */
function warnOfEmpty(config: Config, entries: readonly HiddenEntry[]): void {
  const inspector = openInspector(config);
  try {
    for (const entry of entries) {
      if (prefixesOf(entry, config.areas).some((prefix) => inspector.hasDocumentsAt(prefix))) continue;
      log(`Warning: this machine has indexed nothing at ${readableUrl(entry.url)}. Check the spelling.`);
    }
  } finally {
    inspector.close();
  }
}

export async function run(urlsOrPaths: readonly string[], options: HideOptions): Promise<void> {
  if (options.list === urlsOrPaths.length > 0) {
    throw new YserverError('usage', 'bad-usage', 'Name the URLs or paths to hide, or give --list alone.');
  }
  const config = await loadConfig(options.config);
  const change = options.undo ? unhide : hide;
  const entries = await (options.list ? listHidden(config) : change(config, urlsOrPaths));
  if (options.json) {
    printJson(entries.map(({ url, since }) => ({ url, since })));
  } else if (options.list) {
    for (const { url } of entries) print(process.stdout.isTTY ? readableUrl(url) : url);
    if (entries.length === 0) log('Nothing is hidden.');
  } else {
    for (const { url } of entries)
      print(`${options.undo ? 'No longer hidden' : 'Hidden'}: ${readableUrl(url)}`);
  }
  if (options.list || options.undo) return;
  try {
    warnOfEmpty(config, entries);
  } catch {
    // The documents are hidden, whatever is wrong with the catalog.
  }
}
