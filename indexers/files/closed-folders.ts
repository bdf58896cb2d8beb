/**
 * A closed area inside a more open one is closed only by its path. Once its folder is renamed, the files
 * turn up under another path in the open area. So while such a folder is missing, or is no longer the one
 * that was indexed, the areas around it publish nothing new.
 */
import { existsSync, type Stats, statSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import type { Area, Config } from '../../config/config.js';
import type { Tables } from '../../src/catalog/tables.js';
import { admitsMore } from '../../src/core/acl.js';
import { codeOf } from '../../src/core/errors.js';
import { AreaRules } from '../url-rules.js';
import { type BytePath, listFolder } from './folder-listing.js';
import { folderOf, pathOfUrl } from './paths.js';
import { realPathOf, skipByName } from './skips.js';

const IDENTITIES_NOTE = 'closed-folders';
const SAMPLED_DOCUMENTS = 100;

/** What a folder keeps when it is renamed. A new one may get the same inode, but is born later. */
type FolderIdentity = Pick<Stats, 'dev' | 'ino' | 'birthtimeMs'>;

/** A device's number may change when the machine restarts. */
function isSameFolder(a: FolderIdentity, b: FolderIdentity): boolean {
  return a.ino === b.ino && a.birthtimeMs === b.birthtimeMs;
}

export interface Danger {
  /** The areas that must publish nothing new. */
  readonly exposed: readonly Area[];
  readonly problem: string;
}

interface Guard {
  readonly closed: Area;
  /** The more open areas under the same outermost folder. Empty unless one of them holds the closed one. */
  readonly exposed: readonly Area[];
}

interface Layout {
  readonly guards: readonly Guard[];
  readonly areasByFolder: ReadonlyMap<BytePath, Area>;
}

const layouts = new WeakMap<Config['areas'], Layout>();

function layoutOf({ areas }: Config): Layout {
  const known = layouts.get(areas);
  if (known) return known;
  const onDisk = areas.filter(({ folder }) => folder);
  const closedAreas = onDisk.filter(
    ({ access, accessFrom, prefix }) => access !== 'Everyone' && accessFrom === prefix,
  );
  const paths = new Map(
    closedAreas.length > 0 ? onDisk.map((area) => [area, realPathOf(folderOf(area))]) : [],
  );
  const areasByFolder = new Map([...paths].map(([area, path]) => [path, area]));

  const outersOf = (path: BytePath): Area[] => {
    const parent = dirname(path);
    return parent === path ? [] : [...outersOf(parent), ...[areasByFolder.get(parent) ?? []].flat()];
  };
  const outers = new Map([...paths].map(([area, path]) => [area, outersOf(path)]));
  const trees = new Map<Area, Area[]>();
  for (const [area, [outermost = area]] of outers) {
    trees
      .set(outermost, trees.get(outermost) ?? [])
      .get(outermost)
      ?.push(area);
  }

  const guards = closedAreas.map((closed): Guard => {
    const around = outers.get(closed) ?? [];
    const isMoreOpen = ({ access }: Area) => admitsMore(access, closed.access);
    return {
      closed,
      // With thousands of areas this is dear, and it is needed only once something is amiss.
      get exposed() {
        return around.some(isMoreOpen) ? (trees.get(around[0]) ?? []).filter(isMoreOpen) : [];
      },
    };
  });
  const layout = { guards, areasByFolder };
  layouts.set(areas, layout);
  return layout;
}

/** The closed folders of one config, held against what the last run saw. */
export class ClosedFolders {
  readonly #layout: Layout;
  /** By the folders of the config. */
  readonly #identities = new Map<string, FolderIdentity>();
  readonly #areasByInode = new Map<number, Area[]>();

  constructor(
    config: Config,
    private readonly tables?: Tables,
  ) {
    this.#layout = layoutOf(config);
    const recorded: Record<string, FolderIdentity> = JSON.parse(tables?.notes.get(IDENTITIES_NOTE) ?? '{}');
    for (const { closed } of this.#layout.guards) {
      const identity = recorded[folderOf(closed)];
      if (identity) this.#remember(closed, identity);
    }
  }

  static existIn(config: Config): boolean {
    return layoutOf(config).guards.length > 0;
  }

  /** A replaced folder that the operator has confirmed is accepted, unless the old one lies in the open. */
  async findDangers(isConfirmed = (_closed: Area) => false): Promise<Danger[]> {
    const dangers: Danger[] = [];
    for (const guard of this.#layout.guards) {
      const trouble = await this.#troubleWith(guard, isConfirmed(guard.closed));
      if (!trouble) continue;
      const { closed, exposed } = guard;
      const { file, line } = closed.location;
      const around = [...new Set(exposed.map(({ name }) => `"${name}"`))].join(', ');
      const problem =
        `The closed folder ${closed.folder} (${file}:${line}) ${trouble.what}. Its files may now lie in the open, ` +
        `so nothing new in ${around} is published. ${trouble.remedy}`;
      dangers.push({ exposed, problem });
    }
    return dangers;
  }

  /** A quick answer that errs on the safe side, for a request. */
  mayExpose(area: Area): boolean {
    return this.#layout.guards.some((guard) => {
      const present = presentStateOf(guard.closed);
      const isAmiss = typeof present === 'string' || (present && this.#isReplaced(guard.closed, present));
      return isAmiss && guard.exposed.some(({ prefix }) => prefix === area.prefix);
    });
  }

  /** The closed area whose folder this is, if `area` is more open. A folder may be moved during a walk. */
  movedHere(folder: FolderIdentity, area: Area): Area | undefined {
    return this.#areasByInode.get(folder.ino)?.find((closed) => {
      const identity = this.#identities.get(folderOf(closed));
      return (
        identity?.dev === folder.dev &&
        isSameFolder(identity, folder) &&
        admitsMore(area.access, closed.access)
      );
    });
  }

  /** Keeps the folders that `findDangers` has accepted for the next run. Call it inside a transaction. */
  save(): void {
    const note = JSON.stringify(Object.fromEntries(this.#identities));
    if (note !== (this.tables?.notes.get(IDENTITIES_NOTE) ?? '{}'))
      this.tables?.notes.set(IDENTITIES_NOTE, note);
  }

  async #troubleWith(
    guard: Guard,
    isConfirmed: boolean,
  ): Promise<{ what: string; remedy: string } | undefined> {
    const { closed } = guard;
    const present = presentStateOf(closed);
    if (typeof present === 'string') {
      const isExposed = guard.exposed.some((area) => existsSync(folderOf(area)));
      return isExposed
        ? { what: present, remedy: 'Put it back, or correct its path in the config.' }
        : undefined;
    }
    if (!present) return undefined;
    if (this.#isReplaced(closed, present) && guard.exposed.length > 0) {
      const old = await this.#findOldFolder(guard);
      if (old) {
        const what = `has been replaced, and the old one is now ${Buffer.from(old, 'latin1')}`;
        return { what, remedy: 'Move that away, exclude it, or give it an area of its own.' };
      }
      if (!isConfirmed && !this.#holdsItsDocuments(closed)) {
        const remedy =
          'Put the old one back or, if its files are gone for good, run "yserver index --confirm-removal".';
        return { what: 'has been replaced by another', remedy };
      }
    }
    this.#remember(closed, present);
    return undefined;
  }

  #remember(closed: Area, { dev, ino, birthtimeMs }: FolderIdentity): void {
    this.#identities.set(folderOf(closed), { dev, ino, birthtimeMs });
    this.#areasByInode.set(ino, [...(this.#areasByInode.get(ino) ?? []), closed]);
  }

  #isReplaced(closed: Area, present: FolderIdentity): boolean {
    const recorded = this.#identities.get(folderOf(closed));
    return recorded !== undefined && !isSameFolder(recorded, present);
  }

  /** As after a restore from a backup, or on a mount that numbers its inodes anew. */
  #holdsItsDocuments(closed: Area): boolean {
    const id = this.tables?.areas.get(closed.prefix)?.id;
    const sample: string[] = [];
    for (const { url } of id === undefined ? [] : (this.tables?.urls.documentsIn(id) ?? [])) {
      if (sample.push(url) === SAMPLED_DOCUMENTS) break;
    }
    return sample.filter((url) => existsSync(pathOfUrl(closed, url))).length >= sample.length / 2;
  }

  /** Looks wherever an exposed area would read. */
  async #findOldFolder({ closed, exposed }: Guard): Promise<BytePath | undefined> {
    const wanted = this.#identities.get(folderOf(closed));
    const search = async (folder: BytePath, url: string, rules: AreaRules): Promise<BytePath | undefined> => {
      for (const entry of await listFolder(folder, url).catch(() => [])) {
        const path = folder + sep + entry.name;
        if (entry.kind !== 'folder' || this.#layout.areasByFolder.has(path)) continue;
        if (skipByName(entry.name, true) || rules.forbidFolder(entry.url)) continue;
        const found = wanted && isSameFolder(entry, wanted) ? path : await search(path, entry.url, rules);
        if (found) return found;
      }
      return undefined;
    };
    for (const area of exposed) {
      const found = await search(realPathOf(folderOf(area)), area.prefix, new AreaRules(area));
      if (found) return found;
    }
    return undefined;
  }
}

/** The folder, or what is wrong with it. Undefined behind a folder that the indexer may not enter. */
function presentStateOf(closed: Area): Stats | string | undefined {
  try {
    const stats = statSync(folderOf(closed));
    return stats.isDirectory() ? stats : 'is not a folder';
  } catch (error) {
    if (codeOf(error) === 'EACCES') return undefined;
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? 'is missing' : 'cannot be read';
  }
}
