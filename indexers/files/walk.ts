import { realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import type { Area } from '../../config/config.js';
import { codeOf } from '../../src/core/errors.js';
import { readableUrl } from '../../src/core/url.js';
import { MailboxIntake } from '../run/mailboxes.js';
import type { Sink } from '../run/sink.js';
import { noteWalked } from '../run/stamps.js';
import type { Verdict } from '../verdict.js';
import { ClosedFolders, type Danger } from './closed-folders.js';
import { type FolderRights, RightsReader } from './file-rights.js';
import { type BytePath, type FolderEntry, listFolder, toSystemPath, versionOf } from './folder-listing.js';
import { openFile } from './original.js';
import { folderOf } from './paths.js';
import { EntrySkips, readFailure } from './skips.js';

const UNMOUNTED: Verdict = {
  state: 'failed',
  cause: 'unmounted',
  reason: 'it is an empty mount point',
  evidence: 'none',
};
const ROOT_ERRORS = new Map([
  ['ENOENT', 'it does not exist'],
  ['ENOTDIR', 'it is not a folder'],
]);
const POSTPONED: Verdict = {
  state: 'failed',
  cause: 'closed-folder-missing',
  reason: 'it is not read while the folder of a closed area near it is missing or replaced',
  evidence: 'none',
};

interface Folder {
  readonly path: BytePath;
  readonly entries: readonly FolderEntry[];
  readonly device: number;
  /** Absent under `FileRights: Ignore`. */
  readonly rights?: FolderRights;
}

/** What all the walks of one run share. */
interface WalkContext {
  readonly skips: EntrySkips;
  /** Nested areas are walked by their own passes. */
  readonly areaPrefixes: ReadonlySet<string>;
  readonly rights: RightsReader;
  readonly closedFolders: ClosedFolders;
  readonly dangers: readonly Danger[];
}

export async function walkFolders(sinks: readonly Sink[]): Promise<undefined> {
  const [{ config, run }] = sinks;
  const closedFolders = new ClosedFolders(config, run.tables);
  const isConfirmed = (closed: Area) =>
    run.options.confirmRemoval === true ||
    sinks.some(({ area, pass }) => area === closed && pass.confirmed !== 'none');
  const context: WalkContext = {
    skips: new EntrySkips(config),
    areaPrefixes: new Set(config.areas.map(({ prefix }) => prefix)),
    rights: new RightsReader(config),
    closedFolders,
    dangers: await closedFolders.findDangers(isConfirmed),
  };
  run.catalog.quickTransaction(() => closedFolders.save());
  const readInFull: Area[] = [];
  for (const sink of sinks) {
    if ((await new FolderWalk(sink, context).run()) && !sink.pass.targets) readInFull.push(sink.area);
  }
  await noteWalked(run, readInFull);
}

/** Lists the files of one area, in the byte order of their URLs. */
class FolderWalk {
  /** The real path of the area's folder. */
  #root: BytePath = '';
  #publishesNothingNew = false;
  readonly #mailboxes: MailboxIntake;
  readonly #closedToAll = new Map<string, { example: string; count: number }>();

  constructor(
    private readonly sink: Sink,
    private readonly context: WalkContext,
  ) {
    this.#mailboxes = new MailboxIntake(sink, (url) => openFile(sink.area, url));
  }

  /** Gives whether the walk came to its end. */
  async run(): Promise<boolean> {
    const { sink, context } = this;
    // `applyRules` has already removed what such an area held.
    if (sink.signal.aborted || sink.pass.rules.forbidFolder(sink.area.prefix)) return false;
    for (const { exposed, problem } of context.dangers) {
      if (!exposed.includes(sink.area)) continue;
      this.#publishesNothingNew = true;
      sink.incomplete(problem);
    }
    const root = await this.#openRoot();
    if (!root) return false;
    if (root.entries.length + sink.pass.documents === 0) sink.note(`${folderOf(sink.area)} is empty.`);
    if (root.entries.length === 0 && sink.pass.targets && sink.pass.documents > 0) {
      sink.incomplete(`${folderOf(sink.area)} is unexpectedly empty. Nothing was removed.`);
    }
    const rights = sink.area.fileRights === 'Obey' ? context.rights.atRootOf(sink.area) : undefined;
    await this.#walk({ path: this.#root, ...root, rights }).finally(() => this.#mailboxes.finish());
    for (const [reason, { example, count }] of this.#closedToAll) {
      sink.note(
        `Files whose rights cannot be read, and that no one finds: ${count}, such as ${readableUrl(example)}: ${reason}.`,
      );
    }
    await sink.endListing();
    return !sink.signal.aborted;
  }

  async #openRoot(): Promise<{ entries: FolderEntry[]; device: number } | undefined> {
    const folder = folderOf(this.sink.area);
    try {
      this.#root = realpathSync.native(folder, 'latin1');
      const entries = await this.#list(this.#root, this.sink.area.prefix);
      return { entries, device: statSync(toSystemPath(this.#root)).dev };
    } catch (error) {
      const reason = ROOT_ERRORS.get(codeOf(error) ?? '') ?? readFailure(error).reason;
      this.sink.incomplete(`The folder ${folder} is unavailable: ${reason}. Nothing was removed.`);
      const { fileRights, accessFrom, prefix } = this.sink.area;
      // `Access` speaks only for the folder of the area that sets it. One further down may have been locked.
      if (codeOf(error) === 'EACCES' && fileRights === 'Obey' && accessFrom !== prefix)
        await this.sink.closeAll();
      return undefined;
    }
  }

  #list(path: BytePath, url: string): Promise<FolderEntry[]> {
    this.sink.run.options.onFolder?.(toSystemPath(path));
    return listFolder(path, url);
  }

  async #walk(folder: Folder): Promise<void> {
    const { sink, context } = this;
    for (const entry of folder.entries) {
      await sink.ready();
      if (sink.signal.aborted) return;
      if (!sink.wants(entry.url) || (entry.kind === 'folder' && context.areaPrefixes.has(entry.url)))
        continue;

      const verdict = context.skips.verdictOn(this.#root, folder.path, entry) ?? this.#verdictOn(entry);
      if (verdict) sink.skip(entry.url, verdict);
      else if (entry.kind === 'folder') await this.#enter(folder, entry);
      else await this.#offer(folder, entry);
    }
  }

  #verdictOn(entry: FolderEntry): Verdict | undefined {
    const { kind, url, error } = entry;
    const { rules } = this.sink.pass;
    if (kind === 'folder') return rules.forbidFolder(url) ?? this.#verdictOnMovedFolder(entry);
    return kind === 'unreadable' ? (rules.forbidIndexing(url) ?? readFailure(error)) : undefined;
  }

  #verdictOnMovedFolder(entry: FolderEntry): Verdict | undefined {
    const closed = this.context.closedFolders.movedHere(entry, this.sink.area);
    if (!closed) return undefined;
    const reason = `it is the folder of the closed area ${closed.folder}, under another path`;
    return { state: 'failed', cause: 'closed-folder-moved', reason, evidence: 'none' };
  }

  async #offer(folder: Folder, entry: FolderEntry): Promise<void> {
    const { url, size, modified } = entry;
    const rights = folder.rights?.rightsOf(folder.path + sep + entry.name, entry);
    if (rights && 'nobody' in rights) {
      const files = this.#closedToAll.get(rights.nobody) ?? { example: url, count: 0 };
      files.count++;
      this.#closedToAll.set(rights.nobody, files);
    }
    const item = { url, version: versionOf(entry), rights };
    const isNeeded = this.sink.needs(item);
    if (this.#mailboxes.mayBeMailbox(url)) {
      if (this.#publishesNothingNew) await this.#mailboxes.postpone(item, isNeeded);
      else if (await this.#mailboxes.take(item, isNeeded)) return;
    }
    if (!isNeeded) return;
    if (this.#publishesNothingNew) this.sink.postpone(item, POSTPONED);
    else
      this.sink.add(item, {
        kind: 'file',
        size,
        modified: Math.round(modified),
        changed: rights && entry.changed,
      });
  }

  async #enter(parent: Folder, entry: FolderEntry): Promise<void> {
    const path = parent.path + sep + entry.name;
    let entries: FolderEntry[];
    try {
      entries = await this.#list(path, entry.url);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.sink.skip(entry.url, readFailure(error));
      return;
    }
    const isUnmounted = this.#isUnmounted(entry.url, entry.dev !== parent.device, entries.length === 0);
    if (isUnmounted) this.sink.skip(entry.url, UNMOUNTED);
    else await this.#walk({ path, entries, device: entry.dev, rights: parent.rights?.enter(path, entry) });
  }

  /** Remembers which folders had another file system mounted on them: unmounted, one looks merely empty. */
  #isUnmounted(url: string, isOnOwnDevice: boolean, isEmpty: boolean): boolean {
    if (!isOnOwnDevice && !isEmpty) return false;
    const { catalog, tables } = this.sink.run;
    const key = `mount-point ${url}`;
    const wasMounted = tables.notes.get(key) === 'yes';
    const isUnmounted = wasMounted && !isOnOwnDevice && this.sink.pass.confirmed !== 'all';
    if (wasMounted !== isOnOwnDevice && !isUnmounted) {
      catalog.quickTransaction(() => tables.notes.set(key, isOnOwnDevice ? 'yes' : 'no'));
    }
    return isUnmounted;
  }
}
