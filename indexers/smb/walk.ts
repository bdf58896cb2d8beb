/**
 * Lists one area of a share. The DACL of every file is read in every run, since no date tells of a change in
 * it; only new and changed files are downloaded.
 */
import { FormatRegistry } from '../../parsers/registry.js';
import { parseSettingsOf } from '../../parsers/settings.js';
import { codeOf, messageOf } from '../../src/core/errors.js';
import { MEGABYTE } from '../../src/core/limits.js';
import { caselessPathOf, encodePath, uncPathOf } from '../../src/core/url.js';
import { skipByName } from '../files/skips.js';
import { MailboxIntake } from '../run/mailboxes.js';
import type { Item, Sink } from '../run/sink.js';
import type { Verdict } from '../verdict.js';
import { findDangers } from './closed-folders.js';
import { chainOf, descriptorIn, descriptorsDownTo, type FolderChain, listFolder } from './folder-chain.js';
import { LinkTargets } from './link-targets.js';
import { ATTRIBUTES, type SmbEntry, type SmbListing, UNKNOWN_ID } from './listing.js';
import type { SmbOutcome } from './operations.js';
import { type ShareOptions, smbOptionsOf } from './options.js';
import { closedRootMessage, openFile } from './original.js';
import { reasonFor, type SmbOptions, SmbPool } from './pool.js';
import { Requests } from './requests.js';

const FILES_IN_A_BATCH = 64;
const BYTES_IN_A_BATCH = 4 * MEGABYTE;

const HIDDEN: Verdict = { state: 'skipped', cause: 'hidden', reason: 'it is hidden', evidence: 'forbidden' };
const LINK: Verdict = {
  state: 'skipped',
  cause: 'symlink',
  reason: 'it is a link to another folder or share; give its target an area of its own',
  evidence: 'forbidden',
};
const IN_CLOSED_AREA: Verdict = {
  ...LINK,
  reason: 'a link joins it with a file or a folder of a more closed area',
};
const OTHER_AREA: Verdict = {
  state: 'skipped',
  cause: 'other-area',
  reason: 'it is the folder of another area, which the config spells in other letter case',
  evidence: 'config',
};
const POSTPONED: Verdict = {
  state: 'failed',
  cause: 'closed-folder-missing',
  reason: 'it is not read while the folder of a closed area near it is missing or replaced',
  evidence: 'none',
};

interface ListedFile extends SmbEntry {
  readonly url: string;
}

interface NeededFile {
  readonly item: Item;
  readonly size: number;
  readonly modified: number;
}

/** How the walk has come to a folder. */
interface Descent {
  /** Those of the folder and the folders around it. */
  readonly ids: readonly string[];
  readonly chain: FolderChain;
}

function isGone(error: string): boolean {
  return error === 'ENOENT' || error === 'ENOTDIR';
}

function verdictOnFailure(error: string): Verdict {
  if (error === 'EACCES' || error === 'EPERM') {
    return { state: 'failed', cause: 'no-permission', reason: 'permission denied', evidence: 'refused' };
  }
  return {
    state: 'failed',
    cause: error === 'EBUSY' ? 'locked' : 'read-error',
    reason: reasonFor(error),
    evidence: 'none',
  };
}

export async function walkShare(sink: Sink<ShareOptions>): Promise<void> {
  if (sink.pass.rules.forbidFolder(sink.area.prefix)) return;
  const options = smbOptionsOf(sink.options);
  const pool = new SmbPool(options);
  const stop = () => pool.end();
  sink.signal.addEventListener('abort', stop);
  try {
    await new ShareWalk(sink, pool, options).run();
  } catch (error) {
    if (codeOf(error) !== 'share-unavailable') throw error;
    const problem = `The share ${uncPathOf(sink.area.prefix)} is unavailable: ${messageOf(error)}. Nothing was removed.`;
    if (!sink.signal.aborted) sink.incomplete(problem);
  } finally {
    sink.signal.removeEventListener('abort', stop);
    stop();
  }
}

class ShareWalk {
  private readonly root: string;
  private readonly formats: FormatRegistry;
  private readonly mailboxes: MailboxIntake;
  /** Nested areas are walked by their own passes. */
  private readonly prefixesByPath: ReadonlyMap<string, string>;
  private readonly requests: Requests;
  private readonly linkTargets: LinkTargets;
  private publishesNothingNew = false;
  private closedToAll?: { readonly example: string; count: number };

  constructor(
    private readonly sink: Sink<ShareOptions>,
    private readonly pool: SmbPool,
    private readonly options: SmbOptions,
  ) {
    const { area, config } = sink;
    this.root = area.prefix;
    this.requests = new Requests(pool, options.connections, sink);
    this.linkTargets = new LinkTargets(sink, this.requests);
    this.formats = new FormatRegistry(parseSettingsOf(config));
    this.mailboxes = new MailboxIntake(sink, (url) => openFile(pool, area, url));
    this.prefixesByPath = new Map(config.areas.map(({ prefix }) => [caselessPathOf(prefix), prefix]));
  }

  async run(): Promise<void> {
    const { sink } = this;
    const listing = await this.pool.next().call('listRoot', this.root);
    if (listing === undefined) {
      sink.incomplete(`${closedRootMessage(this.root)} Nothing was removed.`);
      // Whatever has locked the account out may have locked others out too.
      if (sink.pass.hasOwnRights) await sink.closeAll();
      return;
    }
    for (const problem of await findDangers(sink, this.pool)) {
      this.publishesNothingNew = true;
      sink.incomplete(problem);
    }
    const folders = sink.pass.hasOwnRights
      ? await descriptorsDownTo(this.root, this.root, this.pool.next())
      : [];
    await this.findLinkTargets(folders.some(({ isPosix }) => isPosix));
    this.takeListing(this.root, listing, { ids: [], chain: chainOf(folders) });
    await this.requests.finish().finally(() => this.mailboxes.finish());
    if (sink.signal.aborted) return;
    if (this.closedToAll)
      sink.note(
        `Files whose rights cannot be read, and that no one finds: ${this.closedToAll.count}, such as ${this.closedToAll.example}.`,
      );
    await sink.endListing();
  }

  private async findLinkTargets(isPosix: boolean): Promise<void> {
    if (!this.options.findLinks) return;
    await this.linkTargets.findClosedAreas();
    if (isPosix) await this.linkTargets.findClosedFolders();
  }

  private takeListing(folder: string, { id, entries }: SmbListing, outer: Descent): void {
    const descent = { ids: [...outer.ids, id], chain: outer.chain.and(this.linkTargets.chainTo(id)) };
    const files: ListedFile[] = [];
    const listed = entries.map((entry) => {
      const isFolder = (entry.attributes & ATTRIBUTES.folder) !== 0;
      return { ...entry, isFolder, url: folder + encodePath(entry.name) + (isFolder ? '/' : '') };
    });
    // Planned last to first, so that they are taken in the order of their URLs, which the catalog reads fastest.
    for (const entry of listed.sort((a, b) => (a.url < b.url ? 1 : -1))) {
      const { url, isFolder } = entry;
      if (!this.sink.wants(url) || (isFolder && this.prefixesByPath.get(caselessPathOf(url)) === url))
        continue;
      const verdict = this.verdictOn(entry, descent.ids);
      if (verdict) this.sink.skip(url, verdict);
      else if (isFolder) this.planListing(url, descent);
      else files.push(entry);
    }
    for (let start = 0; start < files.length; start += FILES_IN_A_BATCH) {
      this.planRights(files.slice(start, start + FILES_IN_A_BATCH).reverse(), descent.chain);
    }
  }

  private verdictOn(
    entry: ListedFile & { isFolder: boolean },
    outerIds: readonly string[],
  ): Verdict | undefined {
    const { name, url, attributes, id, isFolder } = entry;
    const { rules } = this.sink.pass;
    if (isFolder && this.prefixesByPath.has(caselessPathOf(url))) return OTHER_AREA;
    const byName = skipByName(name, isFolder) ?? (attributes & ATTRIBUTES.hidden ? HIDDEN : undefined);
    const ruledOut = byName ?? (isFolder ? undefined : rules.forbidIndexing(url));
    if (ruledOut) return ruledOut;
    if (this.linkTargets.isInClosedArea(id)) return IN_CLOSED_AREA;
    if (!isFolder) return undefined;
    const isLoop = id !== UNKNOWN_ID && outerIds.includes(id);
    return attributes & ATTRIBUTES.reparsePoint || isLoop ? LINK : rules.forbidFolder(url);
  }

  private planListing(url: string, { ids, chain: above }: Descent): void {
    const withRights = this.sink.pass.hasOwnRights;
    this.requests.plan(
      (connection) => listFolder(connection, { url, root: this.root, above, withRights }),
      ({ listing, chain }) => {
        if ('value' in listing) this.takeListing(url, listing.value, { ids, chain });
        else if (!isGone(listing.error)) this.sink.skip(url, verdictOnFailure(listing.error));
      },
    );
  }

  private planRights(files: readonly ListedFile[], chain: FolderChain): void {
    const urls = files.map(({ url }) => url);
    this.requests.plan(
      async (connection) =>
        this.sink.pass.hasOwnRights ? connection.call('securityDescriptors', this.root, urls) : [],
      async (descriptors) => {
        const needed: NeededFile[] = [];
        for (const [position, file] of files.entries()) {
          const item = this.itemOf(
            file,
            chain.and(this.linkTargets.chainTo(file.id)),
            descriptors.at(position),
          );
          if (item && (await this.offer(item, file)))
            needed.push({ item, size: file.size, modified: Math.round(file.modified) });
        }
        this.planDownloads(needed);
      },
    );
  }

  /** Undefined for a file that has gone since it was listed, or is closed to the account. */
  private itemOf(
    { url, size, modified, created }: ListedFile,
    chain: FolderChain,
    descriptor?: SmbOutcome<string>,
  ): Item | undefined {
    if (descriptor && 'error' in descriptor) {
      if (isGone(descriptor.error)) return undefined;
      const verdict = verdictOnFailure(descriptor.error);
      if (verdict.evidence === 'refused') return void this.sink.skip(url, verdict);
    }
    const rights = descriptor && chain.rightsOf(descriptorIn(descriptor));
    if (rights && 'nobody' in rights) {
      this.closedToAll ??= { example: `${uncPathOf(url)}: ${rights.nobody}`, count: 0 };
      this.closedToAll.count++;
    }
    // The time of the last change would also move with the DACL, and have the file downloaded for nothing.
    return { url, version: `${size}:${modified}:${Math.floor(created)}`, rights };
  }

  /** Gives whether the file has to be downloaded. */
  private async offer(item: Item, { url, size, modified }: ListedFile): Promise<boolean> {
    const { sink, mailboxes } = this;
    const isNeeded = sink.needs(item);
    if (mailboxes.mayBeMailbox(url)) {
      if (this.publishesNothingNew) await mailboxes.postpone(item, isNeeded);
      else if (await mailboxes.take(item, isNeeded)) return false;
    }
    if (!isNeeded) return false;
    const isRead = size <= sink.config.limits.documentSize && this.formats.mimeOf({ url }) !== undefined;
    if (this.publishesNothingNew) sink.postpone(item, POSTPONED);
    else if (!isRead) sink.add(item, { kind: 'bytes', size, modified: Math.round(modified) });
    return isRead && !this.publishesNothingNew;
  }

  private planDownloads(files: readonly NeededFile[]): void {
    let batch: NeededFile[] = [];
    let bytes = 0;
    for (const [position, file] of files.entries()) {
      batch.push(file);
      bytes += file.size;
      if (bytes < BYTES_IN_A_BATCH && position < files.length - 1) continue;
      this.planDownload(batch, bytes);
      batch = [];
      bytes = 0;
    }
  }

  private planDownload(files: readonly NeededFile[], totalBytes: number): void {
    const wanted = files.map(({ item, size }) => ({ url: item.url, size }));
    this.requests.plan(
      (connection) => connection.call('contents', this.root, wanted),
      (outcomes) => {
        for (const [position, outcome] of outcomes.entries()) {
          const { item, size, modified } = files[position];
          // The bytes of a whole batch arrive in one buffer, and a worker takes its file's buffer away.
          if ('value' in outcome)
            this.sink.add(item, { kind: 'bytes', size, modified, bytes: new Uint8Array(outcome.value) });
          else this.takeFailure(item, outcome.error);
        }
      },
      totalBytes,
    );
  }

  /** A file that is open in another program, or has just gone, is tried again at the next run. */
  private takeFailure(item: Item, error: string): void {
    const verdict = verdictOnFailure(isGone(error) ? 'EBUSY' : error);
    if (verdict.evidence === 'refused') this.sink.skip(item.url, verdict);
    else
      this.sink.postpone(
        item,
        isGone(error) ? { ...verdict, reason: 'it was moved while it was read' } : verdict,
      );
    if (verdict.cause === 'read-error')
      this.sink.incomplete(`Cannot read ${uncPathOf(item.url)}: ${verdict.reason}.`);
  }
}
