import { realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { codeOf } from '../../src/core/errors.js';
import type { Sink } from '../run/sink.js';
import type { Verdict } from '../verdict.js';
import { type BytePath, type Entry, listFolder, toSystemPath } from './folder-listing.js';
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

export async function walkFolders(sinks: readonly Sink[]): Promise<undefined> {
  const [{ config }] = sinks;
  const skips = new EntrySkips(config);
  const prefixes = new Set(config.areas.map(({ prefix }) => prefix));
  for (const sink of sinks) await new FolderWalk(sink, skips, prefixes).run();
}

/** Lists the files of one area, in the byte order of their URLs. */
class FolderWalk {
  /** The real path of the area's folder. */
  #root: BytePath = '';

  constructor(
    private readonly sink: Sink,
    private readonly skips: EntrySkips,
    /** Nested areas are walked by their own passes. */
    private readonly areaPrefixes: ReadonlySet<string>,
  ) {}

  async run(): Promise<void> {
    const { sink } = this;
    // `applyRules` has already removed what such an area held.
    if (sink.signal.aborted || sink.pass.rules.forbidFolder(sink.area.prefix)) return;
    const root = await this.#openRoot();
    if (!root) return;
    if (root.entries.length + sink.pass.documents === 0) sink.note(`${folderOf(sink.area)} is empty.`);
    await this.#walk(this.#root, root.entries, root.device);
    await sink.endListing();
  }

  async #openRoot(): Promise<{ entries: Entry[]; device: number } | undefined> {
    const folder = folderOf(this.sink.area);
    try {
      this.#root = realpathSync.native(folder, 'latin1');
      const entries = await this.#list(this.#root, this.sink.area.prefix);
      return { entries, device: statSync(toSystemPath(this.#root)).dev };
    } catch (error) {
      const reason = ROOT_ERRORS.get(codeOf(error) ?? '') ?? readFailure(error).reason;
      this.sink.incomplete(`The folder ${folder} is unavailable: ${reason}. Nothing was removed.`);
      return undefined;
    }
  }

  #list(path: BytePath, url: string): Promise<Entry[]> {
    this.sink.run.options.onFolder?.(toSystemPath(path));
    return listFolder(path, url);
  }

  async #walk(folder: BytePath, entries: readonly Entry[], device: number): Promise<void> {
    const { sink } = this;
    for (const entry of entries) {
      await sink.ready();
      if (sink.signal.aborted) return;
      if (entry.kind === 'folder' && this.areaPrefixes.has(entry.url)) continue;

      const verdict = this.skips.verdictOn(this.#root, folder, entry) ?? this.#verdictOn(entry);
      if (verdict) sink.skip(entry.url, verdict);
      else if (entry.kind === 'folder') await this.#enter(folder + sep + entry.name, entry, device);
      else this.#offer(entry);
    }
  }

  #verdictOn({ kind, url, error }: Entry): Verdict | undefined {
    const { rules } = this.sink.pass;
    if (kind === 'folder') return rules.forbidFolder(url);
    return kind === 'unreadable' ? (rules.forbidIndexing(url) ?? readFailure(error)) : undefined;
  }

  /** Any difference is a change, so a wrong clock or an old date hides nothing. */
  #offer({ url, size, modified, changed }: Entry): void {
    const item = { url, version: `${size}:${Math.floor(modified)}:${Math.floor(changed)}` };
    if (this.sink.needs(item)) this.sink.add(item, { kind: 'file', size, modified: Math.round(modified) });
  }

  async #enter(path: BytePath, folder: Entry, parentDevice: number): Promise<void> {
    let entries: Entry[];
    try {
      entries = await this.#list(path, folder.url);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.sink.skip(folder.url, readFailure(error));
      return;
    }
    const isUnmounted = this.#isUnmounted(folder.url, folder.device !== parentDevice, entries.length === 0);
    if (isUnmounted) this.sink.skip(folder.url, UNMOUNTED);
    else await this.#walk(path, entries, folder.device);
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
