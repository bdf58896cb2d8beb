import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Config, OpenSearchOptions } from '../../../config/config.js';
import { OWNER_ONLY_FOLDER } from '../../catalog/database.js';
import { messageOf } from '../../core/errors.js';
import type { Cluster } from '../../engine/opensearch/client/cluster.js';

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
const ASK_CLUSTER_EVERY_MS = 2000;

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

/** A small index beside that of the documents, since servers on OpenSearch share no disk. */
function clusterStore(options: OpenSearchOptions): SignOutStore {
  const index = `/${options.index}_sign_outs`;
  let connecting: Promise<Cluster> | undefined;
  const cluster = () => {
    connecting ??= import('../../engine/opensearch/client/cluster.js').then(
      (module) => new module.Cluster(options),
    );
    return connecting;
  };
  const answers = new LRUCache<string, boolean>({
    max: REMEMBERED_SESSIONS,
    ttl: ASK_CLUSTER_EVERY_MS,
    async fetchMethod(id) {
      const request = { method: 'POST', path: `${index}/_mget`, body: { ids: [id] } } as const;
      const { docs } = await (await cluster()).send<{ docs: { found?: boolean }[] }>(request);
      return docs[0].found === true;
    },
  });
  return {
    async add({ id, expiry }) {
      const connected = await cluster();
      await connected.send({ method: 'PUT', path: `${index}/_doc/${id}`, body: { expiry } });
      const body = { query: { range: { expiry: { lt: Date.now() } } } };
      const querystring = { conflicts: 'proceed' };
      await connected.send({ method: 'POST', path: `${index}/_delete_by_query`, querystring, body });
    },
    has: async ({ id }) => (await answers.fetch(id)) === true,
    close: async () => (await connecting)?.close(),
  };
}

/** The sessions that were signed out, so that a copy of such a cookie is refused wherever it is shown. */
export class SignOuts {
  private readonly known = new LRUCache<string, true>({ max: REMEMBERED_SESSIONS });
  private readonly store: SignOutStore;

  constructor(
    { indexDir, openSearch }: Config,
    private readonly log: Logger,
  ) {
    this.store = openSearch ? clusterStore(openSearch) : folderStore(join(indexDir, 'sign-outs'));
  }

  /** `isShared` tells that a restarted or another server would accept the session too. */
  async add(session: EndedSession, isShared: boolean): Promise<void> {
    this.known.set(session.id, true);
    if (!isShared) return;
    await this.store.add(session).catch((error) => {
      this.log.error(
        { detail: messageOf(error) },
        'A sign-out was not stored, so only this server knows of it',
      );
    });
  }

  async has(session: EndedSession, isShared: boolean): Promise<boolean> {
    return this.known.has(session.id) || (isShared && this.store.has(session));
  }

  async close(): Promise<void> {
    await this.store.close?.();
  }
}
