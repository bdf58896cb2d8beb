import { followConfigFile } from '../../../config/file-changes.js';
import { loadConfig } from '../../../config/load.js';
import { messageOf } from '../../core/errors.js';
import { type RunningServer, startServer } from '../../http/server.js';
import type { ServeOptions } from '../options.js';
import { log, print, printJson } from '../output.js';
import { tuneV8ForServing } from '../v8-tuning.js';

async function reload(server: RunningServer, file: string): Promise<void> {
  try {
    await server.reload(await loadConfig(file));
    server.log.info('Reloaded the config');
  } catch (error) {
    server.log.error({ detail: messageOf(error) }, 'The config was not reloaded; the old one stays');
  }
}

/** A second signal finds no listener, and so ends the process at once. */
function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    const stop = (signal: NodeJS.Signals) => {
      process.off('SIGINT', stop).off('SIGTERM', stop);
      resolve(signal);
    };
    process.on('SIGINT', stop).on('SIGTERM', stop);
  });
}

export async function run({ config: file, host, port, json }: ServeOptions): Promise<void> {
  const config = await loadConfig(file);
  const server = await startServer(config, { host, port });
  const stopped = stopSignal();
  tuneV8ForServing();
  // One after another, so that an older config never comes after a newer one.
  let reloading = Promise.resolve();
  const queueReload = () => {
    reloading = reloading.then(() => reload(server, file));
  };
  process.on('SIGHUP', queueReload);
  const stopFollowing = followConfigFile(config, queueReload);

  if (server.adminToken) {
    const base = config.server.publicUrl?.replace(/\/$/, '') ?? server.url;
    log(`Admin token: ${server.adminToken}`);
    log(`Admin page: ${base}/login?token=${server.adminToken}`);
  }
  if (json) printJson({ url: server.url });
  else print(`Listening on ${server.url}`);

  server.log.info({ signal: await stopped }, 'Stopping');
  stopFollowing();
  await server.close();
}
