import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { parseConfig } from '../../../config/load.js';
import { resolvePath } from '../../../config/paths.js';
import { type StarterArea, starterConfig } from '../../../config/starter.js';
import { sharePermissionsNote, sharePrefixOf } from '../../../indexers/smb/smb-source.js';
import { YserverError } from '../../core/errors.js';
import { normalizeUrl, readableUrl } from '../../core/url.js';
import type { CommonOptions } from '../options.js';
import { log, print, printJson } from '../output.js';

function badSource(message: string): YserverError {
  return new YserverError('usage', 'bad-source', message);
}

/** A folder inside the config's own is written relative to it, so that they can move together. */
function folderArea(source: string, configFolder: string): StarterArea {
  const folder = resolvePath(process.cwd(), source);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw badSource(
      `${source} is not a folder, nor a URL that begins with http:// or https://, nor a share such as '\\\\server\\share' in single quotes`,
    );
  }
  const path = relative(configFolder, folder);
  const isOutside = isAbsolute(path) || path.split(sep)[0] === '..';
  return { folder: isOutside ? folder : `./${path.replaceAll(sep, '/')}` };
}

/** Windows opens a UNC path as a folder, and has no libsmbclient. */
function shareArea(source: string): StarterArea | undefined {
  const prefix = process.platform === 'win32' || existsSync(source) ? undefined : sharePrefixOf(source);
  if (prefix === undefined) return undefined;
  log(`Set SMB_USER, such as CORP\\reader, and SMB_PASSWORD in the environment, and fill in Server.Ldap.`);
  log(sharePermissionsNote(prefix));
  return { share: prefix.includes('%25') ? prefix : readableUrl(prefix) };
}

async function siteAreas(source: string): Promise<StarterArea[]> {
  const url = normalizeUrl(source);
  if (!url) throw badSource(`${source} is not a valid URL`);
  const { probeSite } = await import('../site-probe.js');
  const { area, companion, remark } = await probeSite(url);
  if (remark) log(`${url} ${remark}`);
  return companion ? [area, companion] : [area];
}

export async function run(sources: readonly string[], options: CommonOptions): Promise<void> {
  const file = resolve(options.config);
  if (existsSync(file)) {
    throw new YserverError(
      'usage',
      'config-exists',
      `${file} already exists; edit it, or name another with --config`,
    );
  }
  const areas = new Map<string, StarterArea>();
  for (const source of sources) {
    const found = /^https?:\/\//i.test(source)
      ? await siteAreas(source)
      : [shareArea(source) ?? folderArea(source, dirname(file))];
    for (const area of found) areas.set(JSON.stringify(area), area);
  }
  const text = starterConfig([...areas.values()]);
  const config = await parseConfig(text, file, {
    SMB_USER: 'reader',
    SMB_PASSWORD: 'to be set',
    ...process.env,
  });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: 'wx' });

  if (options.json) printJson({ file, areas: config.areas.map(({ name, prefix }) => ({ name, prefix })) });
  else print(`Wrote ${file}\nNext, run "yserver index" and then "yserver serve".`);
}
