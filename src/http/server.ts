import { randomBytes } from 'node:crypto';
import { Server as HttpsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import type { Config } from '../../config/config.js';
import { pushAreasOf } from '../../indexers/push/push-source.js';
import { codeOf, messageOf, YserverError } from '../core/errors.js';
import { relayHidden } from '../engine/list-store.js';
import { followSchedule, schedulesOf } from './admin/schedule.js';
import { createApp } from './app.js';
import { readCertificate } from './certificate.js';
import { closeServices, openServices, type Services, setUp } from './services.js';

/** How long requests under way may take once the server is told to stop. */
const CLOSING_MS = 5000;
const TOKEN_BYTES = 24;

export interface ListenOptions {
  /** In place of `Server.Host`. */
  readonly host?: string;
  /** In place of `Server.Port`. 0 picks a free one. */
  readonly port?: number;
}

export interface RunningServer {
  /** With no final slash. */
  readonly url: string;
  /** Opens `/admin` and `/metrics`. Absent when the config lists users. */
  readonly adminToken?: string;
  readonly log: Logger;
  /** Follows another config, but for its address and its index. If this throws, the old one stays. */
  reload(config: Config): Promise<void>;
  /** Finishes the requests under way, and stops indexing. */
  close(): Promise<void>;
}

function isScheduled(config: Config): boolean {
  return schedulesOf(config).length > 0;
}

/** With no index there is nothing to serve, unless a schedule or pushes build one or a cluster may come back. */
async function checkIndex({
  searcher,
  setup: { config },
  log,
}: Services): Promise<'ready' | 'missing' | 'down'> {
  try {
    await searcher.status();
    return 'ready';
  } catch (error) {
    const isMissing = codeOf(error) === 'no-index';
    if (!config.openSearch && !(isMissing && (isScheduled(config) || pushAreasOf(config).length > 0)))
      throw error;
    if (!isMissing || pushAreasOf(config).length === 0)
      log.warn({ detail: messageOf(error) }, 'The index is not available yet');
    return isMissing ? 'missing' : 'down';
  }
}

async function logAccessWarnings({ setup: { config }, log }: Services): Promise<void> {
  try {
    const { findAccessWarnings } = await import('../../indexers/inspect/warnings.js');
    for (const detail of await findAccessWarnings(config)) {
      log.warn({ detail }, 'Access needs attention');
    }
  } catch (error) {
    log.warn({ detail: messageOf(error) }, 'Access could not be checked');
  }
}

/** Undefined if the changed config names the same index. */
function followMovedIndex(config: Config, changed: Config, log: Logger): (() => void) | undefined {
  const placeOf = ({ openSearch, indexDir }: Config) =>
    openSearch ? [openSearch.urls, openSearch.index] : indexDir;
  if (isDeepStrictEqual(placeOf(config), placeOf(changed))) return undefined;
  log.warn('The config names another index. This server keeps the old one until it is restarted');
  let hasFailed = false;
  return relayHidden(changed, config, (error) => {
    if (!hasFailed) log.warn({ detail: messageOf(error) }, 'What is hidden in the new index cannot be read');
    hasFailed = true;
  });
}

async function listen(app: FastifyInstance, host: string, port: number): Promise<string> {
  await app.listen({ host, port }).catch((error) => {
    const cause =
      codeOf(error) === 'EADDRINUSE' ? 'the port is in use; pick another with --port' : messageOf(error);
    throw new YserverError('failure', 'cannot-listen', `Cannot listen on ${host}:${port}: ${cause}.`);
  });
  const scheme = app.server instanceof HttpsServer ? 'https' : 'http';
  return `${scheme}://${host.includes(':') ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
}

/** Serves the search page and the APIs, and re-indexes if the config has a `Schedule`. */
export async function startServer(config: Config, options: ListenOptions = {}): Promise<RunningServer> {
  const { host = config.server.host, port = config.server.port } = options;
  const adminToken = randomBytes(TOKEN_BYTES).toString('base64url');
  const setup = setUp(config, host, adminToken);
  const certificate = readCertificate(config.server);
  const services = await openServices(setup);
  const { searcher, indexing, log } = services;
  const app = await createApp(services, certificate);

  let url: string;
  try {
    const index = await checkIndex(services);
    const firstRun = services.pushing.follow();
    // That run makes an empty index.
    if (index === 'missing') await firstRun;
    url = await listen(app, host, port);
    if (index === 'missing' && isScheduled(config)) indexing.start({ by: 'schedule', wait: true });
  } catch (error) {
    await closeServices(services);
    throw error;
  }
  const stopSchedule = followSchedule(
    () => schedulesOf(services.setup.config),
    (lines) => {
      const due = services.setup.config.areas.filter(({ schedule }) => schedule && lines.includes(schedule));
      indexing.enqueue(due.map(({ prefix }) => prefix));
    },
  );
  let stopRelay: (() => void) | undefined;
  void searcher.warmUp();
  void logAccessWarnings(services);

  return {
    url,
    adminToken: setup.signIn.accounts.hasUsers ? undefined : adminToken,
    log,

    async reload(changed) {
      const next = setUp(
        { ...changed, indexDir: config.indexDir, openSearch: config.openSearch },
        host,
        adminToken,
      );
      const renewed = readCertificate(changed.server);
      if (renewed && app.server instanceof HttpsServer) app.server.setSecureContext(renewed);
      searcher.useConfig(next.config);
      services.setup = next;
      void services.pushing.follow();
      log.level = changed.server.logLevel;
      stopRelay?.();
      stopRelay = followMovedIndex(config, changed, log);
      void logAccessWarnings(services);
    },

    async close() {
      stopSchedule();
      stopRelay?.();
      const deadline = setTimeout(() => app.server.closeAllConnections(), CLOSING_MS);
      await app.close();
      clearTimeout(deadline);
      await closeServices(services);
    },
  };
}
