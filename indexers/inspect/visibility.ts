/** Who may see a document, and which rule or entry decides. It follows the steps that a search takes. */
import { type Area, type Config, findArea } from '../../config/config.js';
import { exclusionOf } from '../../config/exclusion.js';
import { atFormerPrefixes } from '../../config/former-prefixes.js';
import type { Tables } from '../../src/catalog/tables.js';
import {
  type AccessConfig,
  AclJudge,
  type Caller,
  decodeAcl,
  judgeAccess,
  judgeRights,
  type Ruling,
} from '../../src/core/acl.js';
import { mailboxUrlOf, readableUrl } from '../../src/core/url.js';
import { sourceOf } from '../registry.js';
import { findHidden, listHidden } from './hide.js';
import type { Explanation } from './types.js';

/** The disk can name the folder that decides, which stored rights cannot. Undefined if it has nothing to say. */
function judgeOnDisk(config: Config, area: Area, url: string, caller: Caller): Ruling | undefined {
  const { onDisk, hasOwnRights } = sourceOf(area);
  if (!onDisk || !hasOwnRights?.(area)) return undefined;
  try {
    return judgeRights(caller, onDisk.explainRights(area, mailboxUrlOf(url) ?? url, config));
  } catch {
    return undefined;
  }
}

export function judgeDocument(
  config: Config & AccessConfig,
  { urls }: Tables,
  url: string,
  caller: Caller,
): Ruling {
  const area = findArea({ areas: [...config.areas, ...atFormerPrefixes(config.areas)] }, url);
  const byAccess = area && judgeAccess(caller, area);
  if (byAccess?.visible === false) return byAccess;
  const row = urls.get(url);
  if (!area || !byAccess || !row?.searchable) return { visible: false, reason: 'it is not in the index' };
  if (exclusionOf(config)?.(url)) return { visible: false, reason: 'the config excludes it' };

  const stored = new AclJudge(config).judge(caller, row.acl);
  const byStoredRights = judgeRights(caller, decodeAcl(row.acl)?.rights ?? []);
  const onDisk = judgeOnDisk(config, area, url, caller);
  if (!onDisk || byStoredRights.visible !== stored.visible) return stored;
  if (onDisk.visible === stored.visible) return stored.visible ? stored : onDisk;
  return { ...stored, reason: `${stored.reason}; this changes at the next run, since now ${onDisk.reason}` };
}

/** Adds to an explanation what the catalog does not know: whether the document is hidden. */
export async function withHidden(config: Config, explanation: Explanation): Promise<Explanation> {
  const hidden = findHidden(config, await listHidden(config), explanation.url);
  if (!hidden) return explanation;
  const reason = 'it is hidden from everyone by "yserver hide"';
  return {
    ...explanation,
    reason: `${reason}; apart from that, ${explanation.reason}`,
    rule: `yserver hide ${readableUrl(hidden.url)} (${hidden.since})`,
    searchable: false,
    hidden: true,
    ...(explanation.visible !== undefined && { visible: false, access: reason }),
  };
}
