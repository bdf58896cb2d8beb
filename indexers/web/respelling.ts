import type { Area } from '../../config/config.js';
import { closedSpellingOf } from '../../config/respelling.js';
import type { Verdict } from '../verdict.js';

/** A link that is another spelling of a closed area's page counts as a redirect to that page. */
export function respellingVerdict(url: string, area: Area, areas: readonly Area[]): Verdict | undefined {
  const target = closedSpellingOf(url, area, areas);
  if (target === undefined) return undefined;
  const reason = `it is another spelling of ${target}, whose area has an Access of its own`;
  return { state: 'redirect', cause: 'other-spelling', reason, target, evidence: 'config' };
}
