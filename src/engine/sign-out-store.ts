/**
 * Where the sessions that were signed out are kept. It is no `StoredList`, since those are read whole and
 * never shrink, while any user can add to this one and each entry expires.
 */
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import { OWNER_ONLY_FOLDER } from '../catalog/database.js';

/** All that is kept of a session that has ended. It is of no use after `expiry`. */
export interface EndedSession {
  readonly id: string;
  readonly expiry: number;
}

/** A place that outlasts a restart, and that the other servers of an index can read. */
export interface SignOutStore {
  add(session: EndedSession): Promise<void>;
  has(session: EndedSession): Promise<boolean>;
  close?(): Promise<void>;
}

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

export async function openSignOutStore({ indexDir, openSearch }: Config): Promise<SignOutStore> {
  if (!openSearch) return folderStore(join(indexDir, 'sign-outs'));
  const { SignOutIndex } = await import('./opensearch/sign-out-index.js');
  return new SignOutIndex(openSearch);
}
