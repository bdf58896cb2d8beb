import type { Config } from '../../../config/config.js';
import { loadConfig } from '../../../config/load.js';
import { findAccessWarnings } from '../../../indexers/inspect/warnings.js';
import { sourceOf } from '../../../indexers/registry.js';
import { checkIndex, checkParsers, type IndexCheck } from '../../../indexers/upkeep/check.js';
import { noIndex } from '../../catalog/catalog.js';
import { type ConnectionCheck, tryConnection } from '../../core/connection-check.js';
import { SignIn } from '../../http/access/sign-in.js';
import type { CommonOptions } from '../options.js';
import { log, print, printJson } from '../output.js';

export async function run(options: CommonOptions): Promise<void> {
  const config = await loadConfig(options.config);
  await checkParsers(config);
  const warnings = await findAccessWarnings(config);
  for (const warning of warnings) log(`Warning: ${warning}`);
  const index = checkIndex(config);
  const problems = index?.problems ?? [];
  for (const problem of problems) log(problem);
  if (problems.length > 0) process.exitCode = 1;

  // A server that is out of reach from here and now is no mistake in the config, so the exit status stays.
  const connections = await checkConnections(config);
  for (const { name, works, message } of connections) if (!works) log(`Warning: ${name}: ${message}`);

  const documents = index?.documents ?? null;
  if (options.json)
    return printJson({ ok: problems.length === 0, problems, warnings, documents, connections });
  print(`${config.file} is valid.\n${describe(config, index)}`);
  for (const { name, works, message } of connections) if (works) print(`${name}: ${message}`);
}

async function checkConnections({ areas, openSearch, server }: Config): Promise<ConnectionCheck[]> {
  const checks: ConnectionCheck[] = [];
  for (const area of areas) {
    const { check } = sourceOf(area);
    if (check) checks.push(await tryConnection(area.name, () => check(area)));
  }
  if (openSearch) {
    const { checkCluster } = await import('../../engine/opensearch/client/cluster.js');
    checks.push(await tryConnection('Engine.OpenSearch', () => checkCluster(openSearch)));
  }
  return [...checks, ...(await new SignIn(server).checkConnections())];
}

function describe({ indexDir, openSearch }: Config, index?: IndexCheck): string {
  if (!index) return noIndex(indexDir).message;
  const { problems, files, documents } = index;
  if (problems.length > 0) {
    return `The index in ${indexDir} is damaged: ${problems.length} of ${files} segments.`;
  }
  if (openSearch) {
    return `The catalog in ${indexDir} is intact. The documents in OpenSearch were not checked.`;
  }
  return `The index in ${indexDir} is intact. Documents: ${documents}.`;
}
