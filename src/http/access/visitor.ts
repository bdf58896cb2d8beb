import type { Identity } from '../../core/acl.js';

/** Whoever sent a request. */
export interface Visitor extends Identity {
  /** May open `/admin` and `/metrics`. A directory's group that happens to be named admin does not give this. */
  readonly isAdmin?: boolean;
  /** False for one whom a proxy or a token names with every request. */
  readonly canSignOut?: boolean;
}

export const ANONYMOUS: Visitor = { groups: [] };

/** Makes an admin of a user of the config, and of one whom a proxy gives it by its plain name. */
export const ADMIN_GROUP = 'admin';

/** Names that differ only in letter case or Unicode composition have one key. */
export function keyOfName(name: string): string {
  return name.trim().normalize().toLowerCase();
}
