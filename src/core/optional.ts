import { readFileSync } from 'node:fs';
import { codeOf, YserverError } from './errors.js';
import { packageFile } from './package.js';

/** What to type to add optional peer dependencies, in the versions that package.json asks for. */
export function installCommandOf(...names: readonly string[]): string {
  const manifest: { peerDependencies?: Record<string, string> } = JSON.parse(
    readFileSync(packageFile('package.json'), 'utf8'),
  );
  const specifiers = names.map((name) => `"${name}@${manifest.peerDependencies?.[name] ?? 'latest'}"`);
  // In a checkout of yserver itself, npm would leave an optional peer out unless told to depend on it.
  return `npm install --save-prod --ignore-scripts ${specifiers.join(' ')}`;
}

/**
 * Loads a library that is too large for the base install. If it is absent, the error gives the command
 * that installs it.
 *
 * @example const { PSTFile } = await loadOptional('pst-extractor', 'Reading PST files', () => import('pst-extractor'));
 */
export async function loadOptional<Library>(
  name: string,
  purpose: string,
  load: () => Promise<Library>,
): Promise<Library> {
  try {
    return await load();
  } catch (error) {
    if (!codeOf(error)?.endsWith('MODULE_NOT_FOUND')) throw error;
    const remedy = `Run ${installCommandOf(name)} where yserver is installed, with --global if yserver is global.`;
    const message = `${purpose} needs the package ${name}. ${remedy}`;
    throw new YserverError('unavailable', 'package-missing', message, { cause: error });
  }
}
