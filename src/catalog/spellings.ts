/** Windows takes a path in any letter case, so people type one that the index knows in another. */
import { caselessPathOf } from '../core/url.js';
import { openExistingCatalog } from './catalog.js';
import type { Database } from './database.js';
import { pastPrefix } from './url-table.js';

/** Of the files and folders directly in a folder. One look-up passes all that lies in each. */
function namesIn(database: Database, folder: string): Set<string> {
  const next = database.prepare<{ url: string }>(
    'SELECT url FROM urls WHERE url > ? AND url < ? ORDER BY url LIMIT 1',
  );
  const names = new Set<string>();
  for (let row = next.get(folder, pastPrefix(folder)); row; ) {
    const [name, inner] = row.url.slice(folder.length).split('/', 2);
    names.add(name);
    row = next.get(inner === undefined ? row.url : pastPrefix(`${folder}${name}/`), pastPrefix(folder));
  }
  return names;
}

/** The known files and folders under the folder `prefix` that are `url` but for letter case. It may be among them. */
export function spellingsOf(indexDir: string, prefix: string, url: string): string[] {
  const catalog = openExistingCatalog(indexDir);
  if (!catalog) return [];
  try {
    let spellings = [prefix.slice(0, -1)];
    for (const typed of url.slice(prefix.length).split('/')) {
      spellings = spellings.flatMap((folder) => {
        const names = typed === '' ? [''] : [...namesIn(catalog, `${folder}/`)];
        return names
          .filter((name) => caselessPathOf(name) === caselessPathOf(typed))
          .map((name) => `${folder}/${name}`);
      });
    }
    return spellings;
  } finally {
    catalog.close();
  }
}
