import { ANALYSIS_VERSION } from '../../../analysis/tokenizer.js';
import { codeOf, YserverError } from '../../../core/errors.js';
import type { Cluster } from '../client/cluster.js';

// The configured name is an alias. The index behind it is named ALIAS-vFORMAT.ANALYSIS-GENERATION, so
// that every answer tells which versions wrote it.

/** Raised when the mappings, or what is written into them, change. That includes the weights of zones. */
const FORMAT_VERSION = 3;

const OWN_NAME = /^(?<alias>.+)-v(?<format>\d+)\.(?<analysis>\d+)-(?<generation>\d+)$/;

export function indexName(alias: string, generation: number): string {
  return `${alias}-v${FORMAT_VERSION}.${ANALYSIS_VERSION}-${generation}`;
}

export function generationOf(name: string): number {
  return Number(OWN_NAME.exec(name)?.groups?.generation);
}

export function isGenerationOf(alias: string, name: string): boolean {
  return OWN_NAME.exec(name)?.groups?.alias === alias;
}

/** Throws for an index that is foreign or newer. An older one can still be read by a rebuild. */
export function checkReadable(name: string): { readonly isOlder: boolean } {
  const versions = OWN_NAME.exec(name)?.groups;
  if (!versions) throw foreignIndex(name);
  const [format, analysis] = [Number(versions.format), Number(versions.analysis)];
  if (format > FORMAT_VERSION || analysis > ANALYSIS_VERSION) {
    const message = `The OpenSearch index "${name}" was written by a newer yserver. Upgrade this one.`;
    throw new YserverError('unavailable', 'newer-index', message);
  }
  return { isOlder: format < FORMAT_VERSION || analysis < ANALYSIS_VERSION };
}

export function checkCurrent(name: string): void {
  if (!checkReadable(name).isOlder) return;
  const message = `The OpenSearch index "${name}" was written by an older yserver, and has to be migrated.`;
  throw new YserverError('unavailable', 'older-index', message);
}

function foreignIndex(name: string): YserverError {
  const message = `"${name}" in OpenSearch is not a yserver index. Set Engine.OpenSearch.Index to another name.`;
  return new YserverError('unavailable', 'foreign-index', message);
}

/** The names of the indexes that an alias or a pattern stands for. */
export async function resolveNames(cluster: Cluster, pattern: string): Promise<string[]> {
  try {
    const path = `/${pattern}/_alias`;
    return Object.keys(await cluster.send<object>({ method: 'GET', path, querystring: { local: true } }));
  } catch (error) {
    if (codeOf(error) === 'no-index') return [];
    throw error;
  }
}

export async function liveIndexName(cluster: Cluster): Promise<string | undefined> {
  const names = await resolveNames(cluster, cluster.index);
  if (names.length > 1) throw foreignIndex(cluster.index);
  return names[0];
}
