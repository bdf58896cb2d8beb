/**
 * Samba shows a symbolic link as the file or folder that it leads to, and only the id tells that both are one.
 * So before an area is walked, the ids of all that lies behind a closed folder or in a more closed area are noted.
 * Whatever has such an id is then guarded as it is there, under any path.
 */
import type { Area } from '../../config/config.js';
import { admitsMore } from '../../src/core/acl.js';
import { caselessPathOf, encodePath, shareUrlOf } from '../../src/core/url.js';
import type { Sink } from '../run/sink.js';
import { areasOfShare } from './closed-folders.js';
import { FolderChain, listFolder } from './folder-chain.js';
import { ATTRIBUTES, type SmbListing, UNKNOWN_ID } from './listing.js';
import type { Requests } from './requests.js';

/** Each holds the whole share again, under other ids. */
const SNAPSHOTS = /^\.zfs$|^[.#@~].*snapshots?$/i;

/** A folder's `..` is its true parent, wherever it is shown. */
function isLinked({ id, parentId }: SmbListing, shownInId?: string): boolean {
  return shownInId !== undefined && ![shownInId, id, UNKNOWN_ID].includes(parentId);
}

export class LinkTargets {
  readonly #inClosedAreas = new Set<string>();
  readonly #chains = new Map<string, FolderChain>();

  constructor(
    private readonly sink: Sink,
    private readonly requests: Requests,
  ) {}

  isInClosedArea(id: string): boolean {
    return this.#inClosedAreas.has(id);
  }

  /** What the folders on all the paths to this file or folder demand. */
  chainTo(id: string): FolderChain {
    return this.#chains.get(id) ?? FolderChain.EMPTY;
  }

  async findClosedAreas(): Promise<void> {
    const areas = areasOfShare(this.sink);
    const paths = new Set(areas.map(({ prefix }) => caselessPathOf(prefix)));
    const isClosed = ({ access }: Area) => admitsMore(this.sink.area.access, access);
    for (const { prefix } of areas.filter(isClosed)) {
      await this.#survey(prefix, {
        withRights: false,
        enters: (url) => !paths.has(caselessPathOf(url)),
        note: (id) => this.#inClosedAreas.add(id),
      });
    }
  }

  async findClosedFolders(): Promise<void> {
    await this.#survey(shareUrlOf(this.sink.area.prefix), {
      withRights: true,
      enters: () => true,
      note: (id, chain) => {
        if (!chain.isEmpty) this.#chains.set(id, chain.and(this.chainTo(id)));
      },
    });
  }

  /** Notes each folder and file below `top`. It follows no link to a folder, and leaves out what cannot be listed. */
  async #survey(top: string, { withRights, enters, note }: Survey): Promise<void> {
    const root = this.sink.area.prefix;
    const seen = new Set([UNKNOWN_ID]);
    const planFolder = (url: string, above: FolderChain, shownInId?: string) =>
      this.requests.plan(
        (connection) => listFolder(connection, { url, root, above, withRights }),
        ({ listing, chain }) => {
          if ('error' in listing || isLinked(listing.value, shownInId) || seen.has(listing.value.id)) return;
          const { id, entries } = listing.value;
          seen.add(id);
          note(id, chain);
          for (const entry of entries) {
            if (entry.attributes & ATTRIBUTES.reparsePoint || entry.id === UNKNOWN_ID) continue;
            const folderUrl = `${url}${encodePath(entry.name)}/`;
            if (!(entry.attributes & ATTRIBUTES.folder)) note(entry.id, chain);
            else if (!SNAPSHOTS.test(entry.name) && enters(folderUrl)) planFolder(folderUrl, chain, id);
          }
        },
      );
    planFolder(top, FolderChain.EMPTY);
    await this.requests.finish();
  }
}

interface Survey {
  readonly withRights: boolean;
  enters(folderUrl: string): boolean;
  note(id: string, chain: FolderChain): void;
}
