/**
 * What the folders on the way to a file demand. Windows lets everyone pass through folders, and a Unix kernel
 * does not. So a folder counts if its own rights, or those of the file, are POSIX ones.
 *
 * @example
 * const rights = FolderChain.EMPTY.enter(ofShare).enter(ofFolder).rightsOf(ofFile);
 */
import { allOf, type Rights } from '../../src/core/acl.js';
import { shareUrlOf } from '../../src/core/url.js';
import type { SmbOutcome } from './operations.js';
import type { SmbConnection } from './pool.js';
import { type Descriptor, parseDescriptor, unreadDescriptor } from './security-descriptor.js';

const UNREAD = unreadDescriptor('its DACL could not be read');

export function descriptorIn(outcome: SmbOutcome<string>): Descriptor {
  return 'value' in outcome ? parseDescriptor(outcome.value) : UNREAD;
}

export class FolderChain {
  static readonly EMPTY = new FolderChain(new Map());
  readonly #ofFiles = new WeakMap<Descriptor, Rights>();

  /** `folders` are those that refuse someone, by what they demand, so that each demand is made once. */
  private constructor(private readonly folders: ReadonlyMap<string, Descriptor>) {}

  get isEmpty(): boolean {
    return this.folders.size === 0;
  }

  enter(folder: Descriptor): FolderChain {
    const { isPosix, toPass } = folder;
    if (!('nobody' in toPass) && toPass.length === 0) return this;
    return this.and(new FolderChain(new Map([[JSON.stringify([isPosix, toPass]), folder]])));
  }

  /** What both demand. */
  and(other: FolderChain): FolderChain {
    const added = [...other.folders].filter(([demand]) => !this.folders.has(demand));
    return added.length === 0 ? this : new FolderChain(new Map([...this.folders, ...added]));
  }

  /** Files with one descriptor get one object. */
  rightsOf(file: Descriptor): Rights {
    let rights = this.#ofFiles.get(file);
    if (!rights) {
      const counting = [...this.folders.values()].filter(({ isPosix }) => isPosix || file.isPosix);
      rights = allOf(...counting.map(({ toPass }) => toPass), file.toRead);
      this.#ofFiles.set(file, rights);
    }
    return rights;
  }
}

/** Lists a folder, and with `withRights` adds it to the chain of those above it. `root` is that of its area. */
export async function listFolder(
  connection: SmbConnection,
  { url, root, above, withRights }: { url: string; root: string; above: FolderChain; withRights: boolean },
) {
  const { listing, descriptor } = await connection.call('list', root, url, { withRights });
  return { listing, chain: descriptor ? above.enter(descriptorIn(descriptor)) : above };
}

/** The descriptors of the share and of each folder down to the last that `url` names. `root` is that of its area. */
export async function descriptorsDownTo(url: string, root: string, connection: SmbConnection) {
  const folders: string[] = [];
  for (let end = shareUrlOf(url).length; end > 0; end = url.indexOf('/', end) + 1)
    folders.push(url.slice(0, end));
  return (await connection.call('securityDescriptors', root, folders)).map(descriptorIn);
}

export function chainOf(folders: readonly Descriptor[]): FolderChain {
  return folders.reduce((chain, folder) => chain.enter(folder), FolderChain.EMPTY);
}
