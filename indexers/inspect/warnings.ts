import { accessWarnings } from '../../config/access-warnings.js';
import type { Config } from '../../config/config.js';

/** What `check` and `serve` have to say about access under a config that is valid. */
export async function findAccessWarnings(config: Config): Promise<string[]> {
  return accessWarnings(config);
}
