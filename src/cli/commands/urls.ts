import { loadConfig } from '../../../config/load.js';
import { openInspector } from '../../../indexers/inspect/inspector.js';
import { openCatalog } from '../../catalog/catalog.js';
import { readableUrl } from '../../core/url.js';
import type { UrlsOptions } from '../options.js';
import { print, printJson } from '../output.js';

const LINES_PER_WRITE = 1000;

export async function run(options: UrlsOptions): Promise<void> {
  const config = await loadConfig(options.config);
  // With no index, an empty list would hide that there is none.
  openCatalog(config.indexDir).close();
  const inspector = openInspector(config);
  try {
    const urls = inspector.urls(options.state);
    if (options.json) printJson([...urls]);
    else printLines(urls);
  } finally {
    inspector.close();
  }
}

function printLines(urls: Iterable<string>): void {
  const lines: string[] = [];
  for (const url of urls) {
    // A program that reads them needs the exact URLs.
    if (lines.push(process.stdout.isTTY ? readableUrl(url) : url) === LINES_PER_WRITE)
      print(lines.splice(0).join('\n'));
  }
  if (lines.length > 0) print(lines.join('\n'));
}
