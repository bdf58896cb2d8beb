import type { SiteLogin } from '../../config/config.js';
import { readableUrl, splitQuery, targetOf } from '../../src/core/url.js';

const LOGIN = /^(?:\w+ )?(?:log ?[io]n|sign ?in)$|^вход$/;
/** Without a query, these are as likely pages about signing in. */
const SINGLE_SIGN_ON = /^(?:auth|authorize|authenticate|sso|saml|oauth2?)$/;
const LOGOUT = /^(?:\S+ ){0,2}?(?:user|do|auto)?(?:log|sign) ?(?:out|off)$|^(?:\S+ )?(?:выход|выйти)$|^exit$/;
const CHANGING_VERBS =
  'delete|del|remove|destroy|erase|purge|trash|revert|rollback|reset|unsubscribe|subscribe|unwatch|' +
  'approve|reject|cancel|disable|deactivate|revoke|удалить';
const IS_VERB = new RegExp(`^(?:${CHANGING_VERBS})$`);
const HAS_VERB = new RegExp(`(?:^| )(?:${CHANGING_VERBS})(?: |$)|^(?:delete|remove)`);
/** Opening an editor locks the page in many wikis. */
const CHANGING_COMMAND = /^(?:edit|save|watch|lock|unlock|move|restore|publish|vote|mark ?read)$/;
const COMMAND_PARAMETER = /^(?:do|act|action|op|operation|cmd|command|task|mode|method|event|a)$/;
/** Sites guard the links that change something with such a token. */
const GUARD_PARAMETER =
  /^(?:sectok|wpnonce|nonce|sesskey|atl token|authenticity token|[cx]srf\w*(?: token)?)$/;
const SCRIPT_EXTENSION = /\.(?:php|aspx?|ashx|jspa?|action|do|cgi|pl)$/i;
const EXTENSION = /\.[a-z]{2,6}$/i;
const MAX_NAME_LENGTH = 60;

/** Whether a URL looks like a page for signing in, or is the one that the config names. */
export function isLoginUrl(url: string, login?: SiteLogin): boolean {
  const [address, query] = splitQuery(url);
  if (login) {
    const [loginAddress, loginQuery] = splitQuery(login.url);
    const pairs = query.split('&');
    const hasItsQuery = loginQuery === '' || loginQuery.split('&').every((pair) => pairs.includes(pair));
    if (address === loginAddress && hasItsQuery) return true;
  }
  const { segments, parameters } = partsOf(url);
  const namesLogin = (words: string) => LOGIN.test(words) || words.endsWith('user login');
  const isCommand = (name: string) => COMMAND_PARAMETER.test(name) || name === 'title';
  const pageName = wordsOf(segments.at(-1)?.replace(EXTENSION, '') ?? '');
  return (
    namesLogin(pageName) ||
    (query !== '' && SINGLE_SIGN_ON.test(pageName)) ||
    parameters.some(([name, value]) => isCommand(name) && namesLogin(value))
  );
}

/**
 * The part of a URL that shows it would log out, delete or otherwise change something, if there is one.
 * A page that is merely about such things, like `/help/how-to-delete-a-file`, has none.
 */
export function findAction(url: string): string | undefined {
  const { segments, parameters } = partsOf(url);
  const namesAnObject = parameters.length > 0 || segments.some((segment) => /^\d+$/.test(segment));
  const actsByPath = (segment: string) => {
    const words = wordsOf(segment.replace(EXTENSION, ''));
    if (LOGOUT.test(words) && !words.includes(' to ')) return true;
    const isShortCall = namesAnObject && words.split(' ').length <= 2 && !EXTENSION.test(segment);
    return (isShortCall || SCRIPT_EXTENSION.test(segment) ? HAS_VERB : IS_VERB).test(words);
  };
  const actsByQuery = ([name, value]: [string, string]) => {
    if (LOGOUT.test(name) || IS_VERB.test(name) || GUARD_PARAMETER.test(name)) return true;
    if (COMMAND_PARAMETER.test(name) && (HAS_VERB.test(value) || CHANGING_COMMAND.test(value))) return true;
    // In other parameters, several words are more likely the name of a wiki page.
    const isCommand = COMMAND_PARAMETER.test(name) || /^(?:\w+|special .*|служебная .*)$/.test(value);
    return isCommand && LOGOUT.test(value);
  };
  return segments.find(actsByPath) ?? parameters.find(actsByQuery)?.[0];
}

function partsOf(url: string): { segments: string[]; parameters: [name: string, value: string][] } {
  const [path, query] = splitQuery(targetOf(url));
  const segments = path.split('/').filter((segment) => segment !== '');
  return {
    segments: segments.map(readableUrl),
    parameters: [...new URLSearchParams(query)].map(([name, value]) => [wordsOf(name), wordsOf(value)]),
  };
}

/** `deleteUser`, `delete_user` and `Delete-User` are all `delete user`. */
function wordsOf(name: string): string {
  return name
    .slice(0, MAX_NAME_LENGTH)
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim()
    .toLowerCase();
}
