import { load } from 'cheerio/slim';
import { request } from 'undici';
import { folderUrlOf } from '../../config/area-roots.js';
import type { LoginForm, StarterArea } from '../../config/starter.js';
import { isLoginUrl } from '../../indexers/web/url-kinds.js';
import { decodeText } from '../../parsers/decode.js';
import { extractHtml } from '../../parsers/html/extract.js';
import { messageOf } from '../core/errors.js';
import { DEFAULT_LIMITS } from '../core/limits.js';
import { VERSION } from '../core/package.js';
import { normalizeUrl, originOf, splitQuery, targetOf } from '../core/url.js';
import { prefixCovers } from '../core/url-prefix.js';

const TIMEOUT_MS = 15_000;
const BYTES_TO_READ = 256 * 1024;
const PASSWORD_INPUT = 'input[type="password" i]';
const USER_INPUT = 'input[name]:is(:not([type]), [type="text" i], [type="email" i])';

export interface Probe {
  readonly area: StarterArea;
  /** What the user should know about the site's answer. */
  readonly remark?: string;
}

interface Landing {
  readonly url: string;
  readonly status: number;
  readonly beginning: string;
}

async function readBeginning(body: AsyncIterable<Buffer>): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= BYTES_TO_READ) break;
  }
  return decodeText(bytes, { markup: true }).text;
}

async function follow(start: string): Promise<Landing> {
  const options = {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    headers: { 'user-agent': `yserver/${VERSION}` },
  };
  let url = start;
  for (let hop = 0; hop <= DEFAULT_LIMITS.redirects; hop++) {
    const { statusCode: status, headers, body } = await request(url, options);
    const beginning = await readBeginning(body);
    const isRedirect = status >= 300 && status < 400 && typeof headers.location === 'string';
    const next = isRedirect && normalizeUrl(Buffer.from(String(headers.location), 'latin1').toString(), url);
    if (!next) return { url, status, beginning };
    url = next;
  }
  throw new Error('its redirects do not end');
}

/** `/docs` stands for a folder if its page links to `/docs/...`, and `/wiki/Main_Page` does not. */
function areaAround(url: string, page = ''): StarterArea {
  const [address] = splitQuery(url);
  const isFolder = url === folderUrlOf(url) || (url === address && page.includes(`${targetOf(url)}/`));
  return isFolder ? { prefix: url } : { startUrl: url };
}

/** A site that forwards `/` to `/en/start` is still wanted whole, under the name that it prefers. */
function areaAfterRedirect(typed: string, { url, beginning }: Landing): StarterArea {
  const prefix = originOf(url) + targetOf(typed);
  const wentDeeper = prefix.endsWith('/') && url !== prefix && prefixCovers(prefix, url);
  return wentDeeper ? { prefix, startUrl: url } : areaAround(url, beginning);
}

/** The form that stands in place of the page. A home page that only has a login box is no such form. */
function loginFormOf(typed: string, { url, beginning }: Landing): LoginForm | undefined {
  const password = load(beginning)(PASSWORD_INPUT).first();
  const willSendBack = url.includes('?') && password.length > 0;
  const wasSentToLogin = url !== typed && (isLoginUrl(url) || willSendBack);
  if (!wasSentToLogin && !extractHtml(beginning, DEFAULT_LIMITS, { withoutFurniture: true }).isLoginForm)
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
  return { area, remark: url === typed ? undefined : `redirects to ${url}` };
}
