import { LRUCache } from 'lru-cache';
import { type Ace, daclRights, nobody, type Rights } from '../../src/core/acl.js';

const ACE = /^ACL:(S-[\d-]+):(\d+)\/(\d+)\/(0x[\da-f]+)$/i;
const DISTINCT_DESCRIPTORS = 10_000;

function parse(descriptor: string): Rights {
  const fields = descriptor.split(',');
  const owner = fields.find((field) => field.startsWith('OWNER:'))?.slice('OWNER:'.length);
  const aces: Ace[] = [];
  for (const field of fields.filter((each) => each.startsWith('ACL:'))) {
    const [, sid, type, flags, mask] = ACE.exec(field) ?? [];
    if (sid === undefined) return nobody('its DACL cannot be understood');
    aces.push({ sid, type: Number(type), flags: Number(flags), mask: Number(mask) });
  }
  // The library writes a null DACL, which admits all, exactly as an empty one, which admits no one.
  return aces.length === 0 ? nobody('its DACL is empty or absent') : daclRights(aces, owner || undefined);
}

const parsed = new LRUCache<string, Rights>({ max: DISTINCT_DESCRIPTORS, memoMethod: parse });

/** Who may read a file, by libsmbclient's text of its security descriptor. Equal texts give one object. */
export function rightsOf(descriptor: string): Rights {
  return parsed.memo(descriptor);
}
