import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Config } from '../../../config/config.js';
import { messageOf } from '../../core/errors.js';
import { type EndedSession, openSignOutStore, type SignOutStore } from '../../engine/sign-out-store.js';

const REMEMBERED_SESSIONS = 100_000;

/** The sessions that were signed out, so that a copy of such a cookie is refused wherever it is shown. */
export class SignOuts {
  private readonly known = new LRUCache<string, true>({ max: REMEMBERED_SESSIONS });
  private readonly store: Promise<SignOutStore>;

  constructor(
    config: Config,
    private readonly log: Logger,
  ) {
    this.store = openSignOutStore(config);
  }

  /** `isShared` tells that a restarted or another server would accept the session too. */
  async add(session: EndedSession, isShared: boolean): Promise<void> {
    this.known.set(session.id, true);
    if (!isShared) return;
    await (await this.store).add(session).catch((error) => {
      this.log.error(
        { detail: messageOf(error) },
        'A sign-out was not stored, so only this server knows of it',
      );
    });
  }

  async has(session: EndedSession, isShared: boolean): Promise<boolean> {
    return this.known.has(session.id) || (isShared && (await this.store).has(session));
  }

  async close(): Promise<void> {
    await (await this.store).close?.();
  }
}
