import { realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { UrlRow } from '../../src/catalog/url-row.js';
import { pastPrefix } from '../../src/catalog/url-table.js';
import { codeOf } from '../../src/core/errors.js';
import type { Pass } from '../run/pass.js';
import type { Run } from '../run/run.js';
import type { Verdict } from '../verdict.js';
import { checkFile, versionOf } from './file-check.js';
import { type BytePath, type Entry, listFolder, toSystemPath } from './folder-listing.js';
import { KnownUrls } from './known-urls.js';
import { MountPoints } from './mount-points.js';
import { pathOfUrl } from './paths.js';
import { EntrySkips, readFailure } from './skips.js';

const STEPS_PER_TURN = 256;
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

/** Walks the folder of one area and holds it against the catalog. */
export class FolderSource {
  readonly #run: Run;
  readonly #known: KnownUrls;
  readonly #mountPoints: MountPoints;
  /** Nested areas are walked by their own passes. */
  readonly #otherPrefixes: Set<string>;
  /** By their URLs. What lies below them is not absent, but out of sight. */
  readonly #closedFolders = new Map<string, Verdict>();
  #steps = 0;

  constructor(
    run: Run,
    private readonly pass: Pass,
    private readonly folder: string,
  ) {
    this.#run = run;
    this.#known = new KnownUrls(run.tables.urls.versions(pass.row.id, pass.area.prefix));
    this.#mountPoints = new MountPoints(run);
    this.#otherPrefixes = new Set(run.config.areas.map(({ prefix }) => prefix));
  }

  async run(): Promise<void> {
    const { pass } = this;
    const { prefix } = pass.area;
    // `applyRules` has already removed what such an area held.
    if (pass.rules.forbidFolder(prefix)) return;
    const root = await this.#openRoot();
    if (!root) return;
    if (root.entries.length + pass.documents === 0) this.#run.note(`${this.folder} is empty.`);
    await this.#walk(root.path, root.entries, root.device, new EntrySkips(this.#run.config, root.path));
    await this.#passAbsent(pastPrefix(prefix));
  }

  async #openRoot(): Promise<{ path: BytePath; entries: Entry[]; device: number } | undefined> {
    try {
      const path = realpathSync.native(this.folder, 'latin1');
      const entries = await this.#list(path, this.pass.area.prefix);
      return { path, entries, device: statSync(toSystemPath(path)).dev };
    } catch (error) {
      const reason = ROOT_ERRORS.get(codeOf(error) ?? '') ?? readFailure(error).reason;
      this.pass.markIncomplete(`The folder ${this.folder} is unavailable: ${reason}. Nothing was removed.`);
      return undefined;
    }
  }

  #list(path: BytePath, url: string): Promise<Entry[]> {
    this.#run.options.onFolder?.(toSystemPath(path));
    return listFolder(path, url);
  }

  async #walk(folder: BytePath, entries: readonly Entry[], device: number, skips: EntrySkips): Promise<void> {
    for (const entry of entries) {
      if (++this.#steps % STEPS_PER_TURN === 0) await this.#pause();
      if (this.#known.hasBefore(entry.url)) await this.#passAbsent(entry.url);
      if (this.#run.signal.aborted) return;
      if (entry.kind === 'folder' && this.#otherPrefixes.has(entry.url)) continue;

      const verdict = skips.verdictOn(folder, entry) ?? this.#verdictOn(entry);
      if (verdict) await this.#skip(entry, verdict);
      else if (entry.kind === 'folder') await this.#enter(folder + sep + entry.name, entry, device, skips);
      else this.#checkFile(entry);
    }
  }

  #verdictOn(entry: Entry): Verdict | undefined {
    const { rules } = this.pass;
    if (entry.kind === 'folder') return rules.forbidFolder(entry.url);
    return (
      rules.forbidIndexing(entry.url) ?? (entry.kind === 'unreadable' ? readFailure(entry.error) : undefined)
    );
  }

  #checkFile(entry: Entry): void {
    const { pass } = this;
    const known = this.#known.takeExactly(entry.url);
    if (known?.[1] === versionOf(pass, entry) && !pass.rereadsAll) {
      pass.counts.unchanged++;
      pass.healthy++;
    } else {
      checkFile(this.#run, pass, entry, this.#rowOf(entry.url, known !== undefined));
    }
  }

  async #enter(path: BytePath, folder: Entry, parentDevice: number, skips: EntrySkips): Promise<void> {
    let entries: Entry[];
    try {
      entries = await this.#list(path, folder.url);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') await this.#skip(folder, readFailure(error));
      return;
    }
    if (this.#mountPoints.isUnmounted(folder.url, folder.device !== parentDevice, entries.length === 0)) {
      await this.#skip(folder, UNMOUNTED);
    } else {
      await this.#walk(path, entries, folder.device, skips);
    }
  }

  async #skip({ url, kind }: Entry, verdict: Verdict): Promise<void> {
    const { recorder } = this.#run;
    const { pass } = this;
    const row = this.#rowOf(url, this.#known.takeExactly(url) !== undefined);
    const isAsBefore =
      !row.searchable && row.reason === verdict.reason && row.rule === (verdict.rule ?? null);
    if (isAsBefore) recorder.unchanged(pass, row);
    else recorder.verdict(pass, row, verdict);

    // What could not even be looked at may be a folder, whose URLs sort a little later.
    const folderUrl = kind === 'folder' ? url : `${url}/`;
    if (verdict.state === 'failed' || verdict.cause === 'other-area') {
      this.#closedFolders.set(folderUrl, verdict);
    }
    if (verdict.state !== 'failed') return;
    const hidesDocuments = this.#run.tables.urls.hasSearchableUnder(folderUrl);
    if (hidesDocuments || verdict.cause === 'read-error') {
      pass.markIncomplete(
        `Cannot read ${pathOfUrl(pass.area, url)}: ${verdict.reason}. Nothing was removed.`,
      );
    }
  }

  /** The walk has gone past these URLs without meeting them. */
  async #passAbsent(limit: string): Promise<void> {
    const { recorder, signal } = this.#run;
    for (
      let url = this.#known.takeBefore(limit);
      url && !signal.aborted;
      url = this.#known.takeBefore(limit)
    ) {
      const verdict = this.#verdictOnFolderAbove(url);
      if (verdict?.state !== 'failed') recorder.absent(this.pass, this.#rowOf(url, true), verdict);
      if (++this.#steps % STEPS_PER_TURN === 0) await this.#pause();
    }
  }

  #verdictOnFolderAbove(url: string): Verdict | undefined {
    for (
      let end = url.indexOf('/', this.pass.area.prefix.length);
      end >= 0;
      end = url.indexOf('/', end + 1)
    ) {
      const verdict = this.#closedFolders.get(url.slice(0, end + 1));
      if (verdict) return verdict;
    }
    return undefined;
  }

  #rowOf(url: string, isKnown: boolean): UrlRow {
    const { urls } = this.#run.tables;
    return (isKnown ? urls.get(url) : undefined) ?? urls.draft(url, this.pass.row.id);
  }

  async #pause(): Promise<void> {
    await nextTurn();
    await this.#run.pool.roomFor('file');
    await this.#run.keepUp();
  }
}
