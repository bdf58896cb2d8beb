/**
 * The areas that have received what the inbox holds. A site or a folder is read again when its URLs pass to
 * a more open area, but the inbox gives the same text to any area. So it remembers each closed area that has
 * left the config, and what that one received is withheld until it is pushed again, or the area is back.
 */
import { type Area, type Config, findArea } from '../../config/config.js';
import { aclOf, decodeAcl, type GuardedArea, hasLostItsAccess, isMoreOpen } from '../../src/core/acl.js';
import { readableUrl } from '../../src/core/url.js';
import { prefixCovers } from '../../src/core/url-prefix.js';
import type { Verdict } from '../verdict.js';
import type { InboxEntry, Receiver } from './inbox.js';

interface FormerReceiver extends Required<Receiver> {
  readonly area: GuardedArea;
}

export class Receivers {
  readonly #former: FormerReceiver[] = [];

  /** `known` is the `list` of the last run. */
  constructor(
    private readonly config: Config,
    /** All the areas of the config that take pushes. */
    private readonly present: readonly Area[],
    known: readonly Receiver[],
    lastSequence: number,
  ) {
    for (const { acl, upTo = lastSequence } of known) {
      const area = decodeAcl(acl)?.stamp;
      if (area && !this.#hasHeir(area)) this.#former.push({ acl, upTo, area });
    }
  }

  list(): Receiver[] {
    return [
      ...this.present.map((area) => ({ acl: aclOf(this.config, area) })),
      ...this.#former.map(({ acl, upTo }) => ({ acl, upTo })),
    ];
  }

  /** Why the area that covers this entry today must not publish it, if so. */
  verdictOn({ url, sequence }: InboxEntry, heir: Area): Verdict | undefined {
    const former = this.#former.find(({ area, upTo }) => {
      const hasReceived = sequence <= upTo && prefixCovers(area.prefix, url);
      return hasReceived && prefixCovers(heir.prefix, area.prefix) && isMoreOpen(heir, area);
    });
    if (!former) return undefined;
    const reason = `it was pushed to the closed area ${readableUrl(former.area.prefix)}, which the config no longer closes; push it again`;
    return { state: 'skipped', cause: 'closed-area-gone', reason, evidence: 'config' };
  }

  /** Whether a present area may have its documents: itself, with its `Access` edited or not, or one as closed. */
  #hasHeir(before: GuardedArea): boolean {
    const heir = findArea(this.config, before.prefix);
    if (!heir || !this.present.includes(heir)) return false;
    const prefixes = new Set(this.config.areas.map(({ prefix }) => prefix));
    const isItself = heir.prefix === before.prefix && !hasLostItsAccess(heir, before, prefixes);
    return isItself || !isMoreOpen(heir, before);
  }
}
