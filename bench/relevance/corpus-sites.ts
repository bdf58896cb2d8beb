/** The sites that measure known-item search, as `scripts/corpus` unpacks them. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { scratchFolder } from '../support/files.js';
import type { Collection } from './collection.js';
import { type KnownItemOptions, readKnownItems } from './known-items.js';
import { readManual } from './manual.js';

/** By name, the folder of each below the corpus. */
const TUNING_SITES = {
  postgresql: 'postgresql-doc-15/usr/share/doc/postgresql-doc-15/html',
  apache: 'apache2-doc/usr/share/doc/apache2-doc/manual/en',
  python: 'python3.11-doc/usr/share/doc/python3.11/html',
  cppreference: 'cppreference-doc-en-html/usr/share/cppreference/doc/html',
  'java.base': 'openjdk-17-doc/usr/share/doc/openjdk-17-jre-headless/api/java.base',
  'libreoffice-ru': 'libreoffice-help-ru/usr/share/libreoffice/help',
  'handbook-ru': 'debian-handbook/usr/share/doc/debian-handbook/html/ru-RU',
};

/** Choose no weight by these, and do not study their failures, or they will no longer tell what a new site gets. */
const HELD_OUT_SITES = {
  qt: 'qtbase5-doc-html/usr/share/qt5/doc',
  linux: 'linux-doc-6.1/usr/share/doc/linux-doc-6.1/html',
  sqlite: 'sqlite3-doc/usr/share/doc/sqlite3',
  git: 'git-doc/usr/share/doc/git-doc',
  'gimp-ru': 'gimp-help-ru/usr/share/gimp/2.0/help/ru',
};

/** Each is read when its turn comes, since together they would fill the memory. */
export function* readCorpusSites(
  corpora: readonly string[],
  options: KnownItemOptions,
): Iterable<Collection> {
  for (const [name, path] of Object.entries({ ...TUNING_SITES, ...HELD_OUT_SITES })) {
    const root = corpora.map((corpus) => resolve(corpus, path)).find((folder) => existsSync(folder));
    if (!root) {
      console.error(`Leaving out ${name}: no corpus has ${path}.`);
      continue;
    }
    const hasChosenWeights = name in TUNING_SITES;
    if (path === TUNING_SITES.postgresql) yield { ...readManual(root), hasChosenWeights };
    yield { ...readKnownItems(name, root, scratchFolder(), options), hasChosenWeights };
  }
}
