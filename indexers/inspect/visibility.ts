import type { Config } from '../../config/config.js';
import { readableUrl } from '../../src/core/url.js';
import { findHidden, listHidden } from './hide.js';
import type { Explanation } from './types.js';

/** Adds to an explanation what the catalog does not know: whether the document is hidden. */
export async function withVisibility(config: Config, explanation: Explanation): Promise<Explanation> {
  const hidden = findHidden(config, await listHidden(config), explanation.url);
  if (!hidden) return explanation;
  return {
    ...explanation,
    reason: `it is hidden from everyone by "yserver hide"; apart from that, ${explanation.reason}`,
    rule: `yserver hide ${readableUrl(hidden.url)} (${hidden.since})`,
    searchable: false,
    hidden: true,
  };
}
