import { distance } from 'fastest-levenshtein';
import type { Config } from './config.js';
import { nearest } from './nearest.js';

const MEANS_EVERYONE = /^(?:everybody|anyone|все)$/i;
const MAX_EDITS = 2;
/** The keys of `Server` under which someone else says who is in which group. */
const GROUP_PROVIDERS = ['trustedProxy', 'ldap', 'kerberos', 'oidc'];

function isNear(typed: string, known: string): boolean {
  const edits = distance(typed.toLowerCase(), known.toLowerCase());
  return edits <= Math.min(MAX_EDITS, known.length / 2);
}

/** Undefined when a provider can bring any group. With no users, the admin token is in the group `admin`. */
function possibleGroups({ server }: Config): Set<string> | undefined {
  if (Object.entries(server).some(([key, value]) => value && GROUP_PROVIDERS.includes(key))) return undefined;
  return new Set(server.users.length > 0 ? server.users.flatMap(({ groups }) => groups) : ['admin']);
}

function problemWith(group: string, possible: ReadonlySet<string> | undefined): string | undefined {
  if (possible?.has(group)) return undefined;
  if (isNear(group, 'Everyone') || MEANS_EVERYONE.test(group)) {
    return `Access takes "${group}" for the name of a group. To admit all, write Everyone.`;
  }
  if (!possible) return undefined;
  const meant = nearest(group, [...possible]) ?? '';
  const hint = isNear(group, meant) ? ` Did you mean "${meant}"?` : '';
  return `Access names the group "${group}", but no user is in it.${hint}`;
}

/** Names in `Access` that admit no one. Such a config is safe, so it loads, but it is hardly what was meant. */
export function accessWarnings(config: Config): string[] {
  const possible = possibleGroups(config);
  return config.areas.flatMap(({ access, accessFrom, prefix, location }) => {
    if (access === 'Everyone' || accessFrom !== prefix) return [];
    const problems = access.flatMap((group) => problemWith(group, possible) ?? []);
    return problems.map((problem) => `${location.file}:${location.line}: ${problem}`);
  });
}
