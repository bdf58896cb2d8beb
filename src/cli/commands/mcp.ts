import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { followConfigFile } from '../../../config/file-changes.js';
import { loadConfig } from '../../../config/load.js';
import { type Caller, GUEST } from '../../core/acl.js';
import { messageOf, YserverError } from '../../core/errors.js';
import { lookUpAccount } from '../../http/access/accounts.js';
import { createMcpServer } from '../../mcp/tools.js';
import { openSearcher } from '../../search/searcher.js';
import type { McpOptions } from '../options.js';
import { log } from '../output.js';

export async function run({ config: file, user }: McpOptions): Promise<void> {
  let config = await loadConfig(file);

  /** An assistant keeps this process for days, so each call asks anew who the user is. */
  async function currentCaller(): Promise<Caller> {
    const caller = user === undefined ? GUEST : await lookUpAccount(config, user);
    if (config.server.requireLogin && caller.name === undefined) {
      throw new YserverError(
        'usage',
        'login-required',
        'With RequireLogin a guest finds nothing. Add --user NAME.',
      );
    }
    return caller;
  }

  async function reload(): Promise<void> {
    try {
      config = await loadConfig(file);
      searcher.useConfig(config);
    } catch (error) {
      log(`The config was not reloaded; the old one stays. ${messageOf(error)}`);
    }
  }

  await currentCaller();
  const searcher = await openSearcher(config);
  const stopFollowing = followConfigFile(config, () => void reload());
  const connection = serveStdio(() =>
    createMcpServer({
      search: async (request) => searcher.search(request, await currentCaller()),
      markedDocument: async (url, text) => searcher.markedDocument(url, text, await currentCaller()),
      reportFailure: (error) => log(messageOf(error)),
    }),
  );
  await once(process.stdin, 'close');
  stopFollowing();
  await connection.close();
  await searcher.close();
}
