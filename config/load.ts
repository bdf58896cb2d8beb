import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { resolveAreas } from './areas.js';
import { resolveBestBets } from './best-bets.js';
import type { Area, Config } from './config.js';
import { resolvePath, resolveProgram, TLS_FILES, withPaths } from './paths.js';
import { withModelFolder } from './schema/semantic.js';
import { readSettings } from './settings.js';
import { ConfigSource, configError } from './source.js';
import { readTextFile } from './text-file.js';

const NATIVE_SECTION = /^ *<(Server|Collection|IndexedArea)\b[^>\n]*> *$/im;

/**
 * Reads and checks a config file. A mistake in it is a `YserverError` with the code `invalid-config`,
 * whose message names the file, the line and the key.
 */
export async function loadConfig(file: string, environment = process.env): Promise<Config> {
  const path = resolve(file);
  // The time is taken first: a config that seems older than it is can only show less.
  const stats = await stat(path).catch(() => undefined);
  const text = await readTextFile(
    path,
    'Write one with "yserver init URL_OR_FOLDER", or name it with --config.',
  );
  if (NATIVE_SECTION.test(text)) {
    throw configError(
      `${path}: this is a config of Yandex.Server; translate it with "yserver import-config"`,
    );
  }
  return { ...(await parseConfig(text, path, environment)), editedAt: Math.floor(stats?.mtimeMs ?? 0) };
}

/** A copy may get other line ends. The environment may give the same text another `Access`. */
function digestOf(text: string, areas: readonly Area[]): string {
  const facts = [text.trim().split(/\s*[\r\n]/), areas.map(({ access }) => access)];
  return createHash('sha256').update(JSON.stringify(facts)).digest('base64url');
}

/** As `loadConfig`, for the text of a file at this absolute path. */
export async function parseConfig(text: string, file: string, environment = process.env): Promise<Config> {
  const source = new ConfigSource(file, text, environment);
  const settings = await readSettings(source);
  const folder = dirname(file);
  const areas = resolveAreas(settings, source);
  const { server, engine, ocr } = settings;
  return {
    file,
    editedAt: Date.now(),
    digest: digestOf(text, areas),
    indexDir: resolvePath(folder, settings.indexDir),
    areas,
    workers: settings.workers,
    docFormats: settings.docFormat.map((format) => withPaths(folder, format, ['module'])),
    ocr: ocr && { ...ocr, command: resolveProgram(folder, ocr.command) },
    browser: settings.browser && resolveProgram(folder, settings.browser),
    synonyms: settings.synonyms,
    bestBets: resolveBestBets(settings, areas, source),
    semantic: settings.semantic && withModelFolder(folder, settings.semantic),
    schedule: settings.schedule,
    server: {
      ...withPaths(folder, server, ['logo', 'stylesheet']),
      ldap: server.ldap && withPaths(folder, server.ldap, ['caFile']),
      kerberos: server.kerberos && withPaths(folder, server.kerberos, ['keytab']),
      tls: server.tls && withPaths(folder, server.tls, TLS_FILES),
    },
    openSearch: engine.openSearch && withPaths(folder, engine.openSearch, TLS_FILES),
    limits: settings.limits,
  };
}
