/**
 * Tells a page that answers 200 but only says that it does not exist. Its words make it a suspect. Unless they
 * leave no doubt, the site must give the same text for a made-up URL, so an article about errors is kept.
 */
import { randomBytes } from 'node:crypto';
import { originOf, readableUrl, splitQuery, targetOf } from '../../src/core/url.js';
import type { Verdict } from '../verdict.js';

const MAX_TEXT_LENGTH = 1500;
const MAX_BARE_LENGTH = 300;
const MAX_PROBES = 100;
const UNUSED_ID = '999999999';
const THING =
  '(?:page|file|document|article|resource|url|страница|файл|документ|статья|материал|раздел|элемент)';
const MISSING =
  '(?:was |is )?not found|(?:could not|cannot|can.t|couldn.t) be found|(?:does not|doesn.t|no longer) exists?|не найден[аоы]?|не существует';
const SAYS_MISSING = new RegExp(
  `${MISSING}|^404\\b|(?:error|ошибка|http) 404|(?:can.?t|cannot|couldn.t) find|no such |нет такой|такой страницы нет|nicht gefunden|introuvable|no encontrad`,
  'imu',
);
/** A whole line, such as "404: Page not found". */
const ERROR_LINE = new RegExp(
  `^(?:(?:error|ошибка|http|404|oops|sorry)[\\s:,.!—–-]*){0,3}(?:(?:the |this )?${THING} )?(?:${MISSING})(?:$|[.!:]| [(/|—–-])`,
  'iu',
);

export interface PageText {
  readonly title: string;
  readonly text: string;
}

/** Gives the text of a page as the crawler would index it; undefined unless it answers 200. */
export type ReadText = (url: string) => Promise<PageText | undefined>;

export class Soft404s {
  /** The wording that each made-up URL has brought, by the place where it was made up. */
  private readonly probes = new Map<string, Promise<string | undefined>>();

  async verdict(url: string, page: PageText, read: ReadText): Promise<Verdict | undefined> {
    const { title, text } = page;
    if (text.length > MAX_TEXT_LENGTH || !SAYS_MISSING.test(`${title}\n${text.slice(0, MAX_BARE_LENGTH)}`))
      return undefined;
    if (leavesNoDoubt(url, page)) return soft404('it says that the page is not found');
    // Many sites answer any URL with their front page.
    if (targetOf(url) === '/') return undefined;
    const wording = await this.probe(url, read);
    const isSame = wording !== undefined && wording === wordingOf(url, (await read(url)) ?? page);
    return isSame ? soft404('it gives the same "not found" text as a made-up URL') : undefined;
  }

  private probe(url: string, read: ReadText): Promise<string | undefined> | undefined {
    const place = renamed(url, '');
    if (!this.probes.has(place) && this.probes.size < MAX_PROBES) {
      const madeUp = renamed(url, `yserver-no-such-page-${randomBytes(4).toString('hex')}`);
      this.probes.set(
        place,
        read(madeUp).then((page) => page && wordingOf(madeUp, page)),
      );
    }
    return this.probes.get(place);
  }
}

function soft404(how: string): Verdict {
  const reason = `it is a soft 404: it answers 200, but ${how}`;
  return { state: 'failed', cause: 'not-found', reason, evidence: 'gone' };
}

/** The page is nothing but the error, or the error and its own address. */
function leavesNoDoubt(url: string, { title, text }: PageText): boolean {
  const lines = text.split('\n');
  const isOnlyError = lines.length === 1 && ERROR_LINE.exec(text)?.[0].length === text.length;
  const [path] = splitQuery(targetOf(url));
  const namesItself = path !== '/' && [path, readableUrl(path)].some((spelling) => text.includes(spelling));
  const isHeadedByError = [title, lines[0]].some((line) => ERROR_LINE.test(line));
  return isOnlyError || (isHeadedByError && namesItself && text.length <= MAX_BARE_LENGTH);
}

/**
 * Puts another name in place of the parameters' values, or else of the last segment but its extension.
 * An id in the path goes too, since many sites ignore the words after it.
 */
function renamed(url: string, name: string): string {
  const [address, query] = splitQuery(url);
  if (query.includes('=')) return `${address}?${query.replace(/=[^&]*/g, `=${name}`)}`;
  const target = targetOf(address).replace(/(?<=\/)\d+(?=\/.)/g, UNUSED_ID);
  return originOf(address) + target.replace(/(?<=\/)[^/]+?(?=(?:\.\w+|\/)?$)/, name);
}

/** A text without what it may echo of the request: numbers, paths, and the name in its URL. */
function wordingOf(url: string, { text }: PageText): string {
  const wordsOf = (written: string) => written.toLowerCase().match(/\p{L}+/gu) ?? [];
  const [, name = ''] = /([^/=]+)\/?$/.exec(readableUrl(url)) ?? [];
  const echoes = new Set([name, name.replace(/\.\w+$/, '')]);
  const isEcho = (token: string) =>
    token.includes('/') || echoes.has(token.replace(/^\p{P}|\p{P}{1,2}$/gu, ''));
  return text
    .split(/\s/)
    .filter((token) => !isEcho(token))
    .flatMap(wordsOf)
    .join(' ');
}
