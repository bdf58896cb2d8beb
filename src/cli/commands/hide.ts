import { loadConfig } from '../../../config/load.js';
import { hide, hidesNothingKnown, listHidden, unhide } from '../../../indexers/inspect/hide.js';
import { YserverError } from '../../core/errors.js';
import { readableUrl } from '../../core/url.js';
import type { HideOptions } from '../options.js';
import { log, print, printJson } from '../output.js';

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
  for (const { url } of entries.filter((entry) => hidesNothingKnown(config, entry)))
    log(`Warning: this machine has indexed nothing at ${readableUrl(url)}. Check the spelling.`);
}
