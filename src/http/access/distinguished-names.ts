import { unescapeBytes } from '../../core/url.js';

/** `TYPE=VALUE` or a plain name, and the separator after it. A backslash escapes a separator (RFC 4514). */
const COMPONENT = /\s*(?:([a-z][\w-]*)\s*=)?((?:\\.|[^\\,;])*)([,;]|$)/gis;
const HAS_DISTINGUISHED_NAME = /(?:^|[,;])\s*(?:cn|uid|ou)\s*=[^=]*,\s*[a-z]+\s*=/i;
/** Some proxies put these between names. Only after a domain component can they not be part of a name. */
const OTHER_SEPARATOR = /(?<=[^\\],\s?dc=[\w-]{1,63})[|^]/gi;
/** The types that a name ends with. Any other after one of them begins the next name. */
const ROOT_TYPES = new Set(['dc', 'o', 'c']);

function unescapeValue(value: string): string {
  const escaped = value.replace(/\\([0-9a-f]{2})|\\?(.)/gisu, (_, hex, character) =>
    hex ? `%${hex}` : encodeURIComponent(character.toWellFormed()),
  );
  return unescapeBytes(escaped).toString();
}

/**
 * The groups in a list that a proxy or an identity provider wrote. A distinguished name gives its first
 * value alone: `CN=hr,CN=Users,DC=corp,DC=test;CN=staff,DC=corp,DC=test` names hr and staff, and not Users.
 */
export function parseGroupList(list: string): { plain: string[]; fromDirectory: string[] } {
  const cleaned = (names: string[]) => names.map((name) => name.trim()).filter(Boolean);
  if (!HAS_DISTINGUISHED_NAME.test(list)) return { plain: cleaned(list.split(',')), fromDirectory: [] };

  const plain: string[] = [];
  const fromDirectory: string[] = [];
  let previousType: string | undefined;
  for (const [, written, value, separator] of list.replace(OTHER_SEPARATOR, ';').matchAll(COMPONENT)) {
    const type = written?.toLowerCase();
    const continuesName = previousType && (ROOT_TYPES.has(type) || !ROOT_TYPES.has(previousType));
    if (type === undefined) plain.push(value);
    else if (!continuesName) fromDirectory.push(unescapeValue(value));
    previousType = separator === ',' ? type : undefined;
  }
  return { plain: cleaned(plain), fromDirectory: cleaned(fromDirectory) };
}

/** The short name of one group, which may be given by its distinguished name. */
export function shortNameOf(group: string): string {
  return parseGroupList(group).fromDirectory[0] ?? group;
}
