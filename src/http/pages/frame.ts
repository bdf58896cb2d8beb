import type { FastifyReply, FastifyRequest } from 'fastify';
import { splitQuery } from '../../core/url.js';
import { ANONYMOUS, type Visitor } from '../access/visitor.js';
import type { Setup } from '../services.js';
import { markUp, render } from '../templates.js';
import { en, type Messages } from './messages/en.js';
import { ru } from './messages/ru.js';

const MESSAGES = { en, ru };
type Language = keyof typeof MESSAGES;

const LANGUAGE_COOKIE = 'yserver_lang';
const YEAR_SECONDS = 365 * 24 * 60 * 60;

export type LinkParameters = Readonly<Record<string, string | number | readonly string[] | undefined>>;

/** Browsers list languages in the order of preference. */
function acceptedLanguage(header = ''): Language {
  return /(?:^|,)\s*(ru|en)\b/i.exec(header)?.[1].toLowerCase() === 'ru' ? 'ru' : 'en';
}

/** The one that the reader chose last, or else the server's. A request that is refused early has no cookies yet. */
function settledLanguage({ cookies }: FastifyRequest, { config }: Setup): Language | undefined {
  const remembered = cookies?.[LANGUAGE_COOKIE];
  if (remembered === 'ru' || remembered === 'en') return remembered;
  return config.server.language === 'Auto' ? undefined : config.server.language;
}

/** The language that the reader has chosen, or else the server's, or else the browser's first. It may be any. */
export function readerLanguageOf(request: FastifyRequest, setup: Setup): string | undefined {
  const { query, headers } = request;
  const { lang } = (query ?? {}) as LinkParameters;
  if (typeof lang === 'string' && /^[a-z]{2}$/.test(lang)) return lang;
  const settled = settledLanguage(request, setup);
  if (settled) return settled;
  return /^\s*([a-z]{2})\b/i.exec(headers['accept-language'] ?? '')?.[1].toLowerCase();
}

export function queryStringOf(parameters: LinkParameters): string {
  let query = '';
  for (const name in parameters) {
    const given = parameters[name];
    for (const value of typeof given === 'object' ? given : [given]) {
      if (value === undefined || value === '') continue;
      const escaped = encodeURIComponent(String(value).toWellFormed());
      query += `${query === '' ? '?' : '&'}${encodeURIComponent(name)}=${escaped}`;
    }
  }
  return query;
}

function unescapeLetters(escaped: string): string {
  return decodeURIComponent(escaped).replace(/[\s\p{Cc}]/gu, encodeURIComponent);
}

/**
 * What every page needs: its language, its header and its links. All links are relative, so pages
 * work under any path prefix.
 */
export class Frame {
  readonly t: Messages;
  /** The way up to `/` from the page. */
  readonly root: string;
  /** Set by `lang=`, which every link then carries on, and a cookie remembers. */
  readonly chosenLanguage?: Language;
  private readonly visitor: Visitor;
  private readonly asked: LinkParameters;
  private readonly path: string;
  private readonly icons: string;

  constructor(
    private readonly request: FastifyRequest,
    private readonly setup: Setup,
  ) {
    // A request that is refused early has neither yet.
    this.visitor = request.visitor ?? ANONYMOUS;
    this.asked = (request.query ?? {}) as LinkParameters;
    const { lang } = this.asked;
    if (lang === 'ru' || lang === 'en') this.chosenLanguage = lang;
    const usual = settledLanguage(request, setup) ?? acceptedLanguage(request.headers['accept-language']);
    this.t = MESSAGES[this.chosenLanguage ?? usual];
    this.path = splitQuery(request.url)[0].slice(1);
    this.root = '../'.repeat(this.path.split('/').length - 1) || './';
    this.icons = this.asset('icons.svg');
  }

  link(page: string, parameters: LinkParameters = {}): string {
    return this.root + page + this.query(parameters);
  }

  /** The end of a link, for links to several pages that share it. */
  query(parameters: LinkParameters): string {
    return queryStringOf(this.withLanguage(parameters));
  }

  /** The hidden fields by which a form sends these parameters. */
  fields(parameters: LinkParameters): [name: string, value: string][] {
    return [...new URLSearchParams(this.query(parameters))];
  }

  /** The preview, and an error in its place, stand inside the search page. */
  get isEmbedded(): boolean {
    return this.path === 'preview';
  }

  asset(name: string): string {
    return `${this.root}assets/${name}?v=${this.setup.assets.get(name)?.version}`;
  }

  /** Markup. The name is one of ours, never a document's. */
  icon(name: string): string {
    return `<svg class="icon" aria-hidden="true"><use href="${this.icons}#${name}"/></svg>`;
  }

  get title(): string {
    return this.setup.config.server.title ?? this.t.defaultTitle;
  }

  get logo(): string {
    return this.asset('logo');
  }

  get stylesheet(): string | undefined {
    return this.setup.assets.has('custom.css') ? this.asset('custom.css') : undefined;
  }

  get otherLanguage(): string {
    return queryStringOf({ ...this.asked, lang: this.t.otherLanguage.code });
  }

  get userName(): string | undefined {
    return this.visitor.name;
  }

  get isAdmin(): boolean {
    return this.visitor.isAdmin === true;
  }

  get canSignOut(): boolean {
    return this.visitor.canSignOut === true;
  }

  /** The sign-in page, which then leads back here. */
  get loginPage(): string {
    const isRepeatable = this.request.method === 'GET';
    // Letters stay unescaped in `next`. Escaped twice, a long Russian query would be too long for proxies.
    const query = queryStringOf(this.asked).replace(/(?:%[89A-F][\dA-F])+/g, unescapeLetters);
    return this.link('login', { next: isRepeatable ? this.path + query : undefined });
  }

  /** `loginPage`, if this visitor has any use for it. */
  get signIn(): string | undefined {
    const isSigningIn = this.path === 'login' || this.path === 'oidc-callback';
    const isUseful = this.setup.signIn.accounts.offersSignIn && this.userName === undefined && !isSigningIn;
    return isUseful ? this.loginPage : undefined;
  }

  private withLanguage(parameters: LinkParameters): LinkParameters {
    return this.chosenLanguage ? { ...parameters, lang: this.chosenLanguage } : parameters;
  }
}

export function sendPage(
  reply: FastifyReply,
  frame: Frame,
  template: string,
  data: object = {},
): FastifyReply {
  const { chosenLanguage } = frame;
  const { cookies } = reply.request;
  if (chosenLanguage && cookies && cookies[LANGUAGE_COOKIE] !== chosenLanguage) {
    reply.setCookie(LANGUAGE_COOKIE, chosenLanguage, { path: '/', maxAge: YEAR_SECONDS, httpOnly: true });
  }
  return reply
    .type('text/html; charset=utf-8')
    .send(render(template, { frame, t: frame.t, markUp, ...data }));
}
