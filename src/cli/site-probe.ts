import { load } from 'cheerio/slim';
import { httpOptionsSchema } from '../../config/schema/http-options.js';
import type { LoginForm, StarterArea } from '../../config/starter.js';
import { locationOf } from '../../indexers/web/http/answer.js';
import { Network } from '../../indexers/web/http/network.js';
import { platformRootOf } from '../../indexers/web/presets/platforms.js';
import { isLoginUrl } from '../../indexers/web/url-kinds.js';
import { decodeText } from '../../parsers/decode.js';
import { extractHtml } from '../../parsers/html/extract.js';
import { messageOf } from '../core/errors.js';
import { DEFAULT_LIMITS } from '../core/limits.js';
import { folderUrlOf, normalizeUrl, originOf, splitQuery, targetOf } from '../core/url.js';
import { prefixCovers } from '../core/url-prefix.js';

const TIMEOUT_SECONDS = 15;
const BYTES_TO_READ = 256 * 1024;
const PASSWORD_INPUT = 'input[type="password" i]';
const USER_INPUT = 'input[name]:is(:not([type]), [type="text" i], [type="email" i])';

export interface Probe {
  readonly area: StarterArea;
  /** The rest of the site, where that lies beside the area. */
  readonly companion?: StarterArea;
  /** What the user should know about the site's answer. */
  readonly remark?: string;
}

interface Landing {
  readonly url: string;
  readonly status: number;
  readonly beginning: string;
}

/** Goes as the crawler would, with its cookies and its patience for odd answers. */
async function follow(start: string): Promise<Landing> {
  const options = httpOptionsSchema.parse({ Timeout: TIMEOUT_SECONDS, Retries: 0 });
  const network = new Network([], { retryAfter: 0 });
  const bodyLimit = () => ({ bytes: BYTES_TO_READ });
  try {
    let url = start;
    for (let hop = 0; hop <= DEFAULT_LIMITS.redirects; hop++) {
      const answer = await network.client(originOf(url), options).request({ url, bodyLimit });
      const location = locationOf(answer);
      const next = location && normalizeUrl(location, url);
      if (!next) {
        const beginning = decodeText(answer.body ?? Buffer.alloc(0), { markup: true }).text;
        return { url, status: answer.status, beginning };
      }
      url = next;
    }
    throw new Error('its redirects do not end');
  } finally {
    network.close();
  }
}

/** `/docs` stands for a folder if its page links to `/docs/...`, and `/wiki/Main_Page` does not. */
function areaAround(url: string, page = ''): StarterArea {
  const [address] = splitQuery(url);
  const isFolder = url === folderUrlOf(url) || (url === address && page.includes(`${targetOf(url)}/`));
  return isFolder ? { prefix: url } : { startUrl: url };
}

/** A site that forwards `/` to `/en/start` is still wanted whole, under the name that it prefers. */
function areaAfterRedirect(typed: string, { url, beginning }: Landing): StarterArea {
  // A wiki's files lie beside `index.php/`, and not below it.
  const root = platformRootOf(url, beginning);
  if (root && folderUrlOf(url) === `${root}index.php/`) return { prefix: root, startUrl: url };
  const prefix = originOf(url) + targetOf(typed);
  const wentDeeper = prefix.endsWith('/') && url !== prefix && prefixCovers(prefix, url);
  return wentDeeper ? { prefix, startUrl: url } : areaAround(url, beginning);
}

/** A wiki with its articles in `/wiki/` keeps its files and its list of pages in a folder such as `/w/`. */
function companionOf({ prefix }: StarterArea, { url, beginning }: Landing): StarterArea | undefined {
  const root = platformRootOf(url, beginning);
  const isApart = root && !prefixCovers(root, url) && !prefixCovers(prefix ?? folderUrlOf(url), root);
  return isApart ? { prefix: root } : undefined;
}

/** The form that stands in place of the page. A home page that only has a login box is no such form. */
function loginFormOf(typed: string, { url, beginning }: Landing): LoginForm | undefined {
  const password = load(beginning)(PASSWORD_INPUT).first();
  const willSendBack = url.includes('?') && password.length > 0;
  const wasSentToLogin = url !== typed && (isLoginUrl(url) || willSendBack);
  if (!wasSentToLogin && !extractHtml(beginning, DEFAULT_LIMITS, { withoutBoilerplate: true }).isLoginForm)
    return undefined;
  const userField = password.closest('form').find(USER_INPUT).attr('name');
  return { url, userField, passwordField: password.attr('name') };
}

/** Asks a site where a URL leads, so that the new config does not start outside its own area. */
export async function probeSite(typed: string): Promise<Probe> {
  let landing: Landing;
  try {
    landing = await follow(typed);
  } catch (error) {
    return {
      area: areaAround(typed),
      remark: `could not be checked (${messageOf(error)}), and is kept as typed`,
    };
  }
  const { url, status } = landing;
  const needsLogin = 'asks for a password: fill in its HttpOptions in the config';
  const form = loginFormOf(typed, landing);
  if (form) return { area: { ...areaAround(typed), login: { form } }, remark: needsLogin };
  const area = areaAfterRedirect(typed, landing);
  if (status === 401) return { area: { ...area, login: {} }, remark: needsLogin };
  if (status >= 400) return { area, remark: `answers with status ${status}` };
  return {
    area,
    companion: companionOf(area, landing),
    remark: url === typed ? undefined : `redirects to ${url}`,
  };
}
