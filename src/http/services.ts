import { type Logger, pino } from 'pino';
import type { Config, ServerOptions } from '../../config/config.js';
import { addressMatcher } from '../core/addresses.js';
import { openSearcher } from '../search/searcher.js';
import { ThreadedSearcher } from '../search/threads/threaded-searcher.js';
import { Exposure } from './access/exposure.js';
import { Sessions } from './access/sessions.js';
import { SignIn } from './access/sign-in.js';
import { SignOuts } from './access/sign-outs.js';
import { Background } from './admin/background.js';
import { Indexing } from './admin/indexing.js';
import { Pushing } from './admin/pushing.js';
import { QueryLog } from './admin/query-log.js';
import { type Assets, loadAssets } from './pages/assets.js';

/** All that follows from one config. A reload replaces it whole, or not at all. */
export interface Setup {
  readonly config: Config;
  readonly signIn: SignIn;
  readonly exposure: Exposure;
  readonly assets: Assets;
  readonly isTrustedProxy: (address: string | undefined) => boolean;
}

/** What routes work with. */
export interface Services {
  setup: Setup;
  readonly searcher: ThreadedSearcher;
  readonly sessions: Sessions;
  readonly queryLog: QueryLog;
  readonly indexing: Indexing;
  readonly pushing: Pushing;
  readonly background: Background;
  readonly log: Logger;
}

/** Throws a `usage` error if the config must not be served on this host. */
export function setUp(config: Config, host: string, adminToken: string): Setup {
  return {
    config,
    signIn: new SignIn(config.server, adminToken),
    exposure: new Exposure(config, host),
    assets: loadAssets(config.server),
    isTrustedProxy: addressMatcher(config.server.trustedProxy?.addresses ?? []),
  };
}

function createLog({ logLevel }: ServerOptions): Logger {
  const formatters = { level: (level: string) => ({ level }) };
  return pino(
    { level: logLevel, base: null, formatters, timestamp: pino.stdTimeFunctions.isoTime },
    process.stderr,
  );
}

export async function openServices(setup: Setup): Promise<Services> {
  const log = createLog(setup.config.server);
  const background = new Background();
  const currentConfig = () => services.setup.config;
  const services: Services = {
    setup,
    log,
    background,
    searcher: new ThreadedSearcher(await openSearcher(setup.config), setup.config, log),
    sessions: new Sessions(() => currentConfig().server, new SignOuts(setup.config, log)),
    queryLog: new QueryLog(currentConfig, background, log),
    indexing: new Indexing(currentConfig, log),
    pushing: new Pushing(currentConfig, log),
  };
  return services;
}

export async function closeServices(services: Services): Promise<void> {
  const { indexing, queryLog, background, searcher, sessions } = services;
  await Promise.all([indexing.stop(), services.pushing.close(), queryLog.close()]);
  await Promise.all([background.close(), searcher.close(), sessions.close()]);
}
