import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Config } from '../../../config/config.js';
import { OWNER_ONLY_FOLDER } from '../../catalog/database.js';
import { messageOf } from '../../core/errors.js';

/** All that is kept of a session that has ended. It is of no use after `expiry`. */
export interface EndedSession {
  readonly id: string;
  readonly expiry: number;
}

/** A place that outlasts a restart, and that the other servers of an index can read. */
interface SignOutStore {
  add(session: EndedSession): Promise<void>;
  has(session: EndedSession): Promise<boolean>;
  close?(): Promise<void>;
}

const REMEMBERED_SESSIONS = 100_000;

/** An empty file for each session, so that several servers can write with no lock. */
function folderStore(folder: string): SignOutStore {
  const fileOf = ({ id, expiry }: EndedSession) => join(folder, `${expiry}-${id}`);
  return {
    async add(session) {
      mkdirSync(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
      writeFileSync(fileOf(session), '', { flush: true });
      for (const name of readdirSync(folder)) {
        if (Number.parseInt(name, 10) < Date.now()) rmSync(join(folder, name), { force: true });
      }
    },
    has: async (session) => existsSync(fileOf(session)),
  };
}

async function openStore({ indexDir, openSearch }: Config): Promise<SignOutStore> {
  if (!openSearch) return folderStore(join(indexDir, 'sign-outs'));
  const { SignOutIndex } = await import('../../engine/opensearch/sign-out-index.js');
  return new SignOutIndex(openSearch);
}

/** The sessions that were signed out, so that a copy of such a cookie is refused wherever it is shown. */
export class SignOuts {
  private readonly known = new LRUCache<string, true>({ max: REMEMBERED_SESSIONS });
  private readonly store: Promise<SignOutStore>;

  constructor(
    config: Config,
    private readonly log: Logger,
  ) {
    this.store = openStore(config);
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
