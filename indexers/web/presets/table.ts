/** What is known of the programs that intranets run. A new platform is a row here, and a name in the config's schema. */
import type { PresetName } from '../../../config/config.js';
import type { PageLayout } from '../../../parsers/settings.js';
import type { SnapshotOptions } from '../render/page-script.js';

/** A kind of page that is no document. The first rule that fits decides. */
export interface PresetRule {
  /** Completes "it is ...". */
  readonly what: string;
  /** Tested against the decoded URL below the platform's root. */
  readonly url?: RegExp;
  /** Tested against the page's markup, for what a URL does not tell in every language. */
  readonly page?: RegExp;
  /** It is read for its links. */
  readonly isList?: boolean;
  /** The platform marks it `nofollow` by itself, whatever the site's owner wants. */
  readonly isNofollowByDefault?: boolean;
  /** The crawler may not see the page. */
  readonly isRefusal?: boolean;
  /** With OCR, it is a document after all. */
  readonly isPicture?: boolean;
}

export interface Preset {
  /** A page is the platform's if it holds any of these. */
  readonly marks: readonly string[];
  /** Finds the address of the platform's root in a page. The page's own folder counts as a root too. */
  readonly root?: RegExp;
  readonly layout?: PageLayout;
  readonly rules: readonly PresetRule[];
  /** Lists of all pages, below the root. They bring in the pages that nothing links to. */
  readonly entrances?: readonly string[];
  /** Below the root. A site in a subfolder has no robots.txt that would name it. */
  readonly sitemap?: string;
  /** The platform says `noindex` for this many days after an edit, whose date the pattern finds. */
  readonly indexDelay?: { readonly days: number; readonly edited: RegExp };
  /** The script below the root that lists the redirects, as MediaWiki's API does. */
  readonly redirectsApi?: string;
  /** Its pages are built by scripts, and are to be read so. */
  readonly rendering?: SnapshotOptions;
}

const PICTURE = String.raw`\.(?:png|jpe?g|gif|svg|webp|bmp|tiff?|ico)$`;

/** What stands between the root of a MediaWiki and a title. */
export const BEFORE_TITLE = /^(?:index\.php\/|(?:index\.php)?\?(?:.*&)?title=)?/;

/** A page of MediaWiki whose title begins so, in any style of URL. */
function titled(beginning: string): RegExp {
  return new RegExp(`${BEFORE_TITLE.source}(?:${beginning})`, 'i');
}

function withBodyClass(names: string): RegExp {
  return new RegExp(String.raw`<body\b[^<>]*\bclass="(?:[^"]* )?(?:${names})[" ]`);
}

const LISTING: PresetRule = { what: 'the listing of a folder', page: /<title>Index of /, isList: true };

export const PRESETS: Readonly<Record<PresetName, Preset>> = {
  MediaWiki: {
    marks: ['<meta name="generator" content="MediaWiki'],
    redirectsApi: 'api.php',
    root: /(?:href|src)="([^"]*\/)load\.php\?/,
    layout: {
      content: ['#firstHeading', '#mw-content-text'],
      remove: [
        '.mw-editsection',
        '#toc',
        '.printfooter',
        '.mw-cite-backlink',
        '.navbox',
        '.noprint',
        'noscript',
      ],
    },
    entrances: [
      'index.php?title=Special:AllPages&namespace=0',
      'index.php?title=Special:AllPages&namespace=6',
    ],
    rules: [
      {
        what: 'the list of all pages',
        url: titled('[^&]*:[^&]*&(?:from|namespace)=[^&]*(?:&namespace=\\d+)?$'),
        isList: true,
        isNofollowByDefault: true,
      },
      {
        what: 'an action, a revision or another view of a page',
        url: /^(?:index\.php)?[^?/]*\?(?:.*&)?(?:action|veaction|oldid|diff|curid|printable|redirect|returnto|useskin|uselang|mobileaction)=/,
      },
      {
        what: 'a special page',
        url: titled('(?:Special|Служебная|Спеціальна|Spezial|Spécial|Especial|Арнайы):'),
      },
      { what: 'a talk page', url: titled('(?:(?:[^:/]+_)?talk|Обсуждение[^:/]*|[^:/]*Diskussion):') },
      {
        what: 'a template or a system message',
        url: titled('(?:Template|Шаблон|Vorlage|Module|Модуль|MediaWiki):'),
      },
      {
        what: 'a page that the footer links to, whether or not it exists',
        url: titled(
          '[^:/]+:(?:Privacy_policy|About|General_disclaimer|Политика_конфиденциальности|Описание|Отказ_от_ответственности|Datenschutz|Über_[^/]+|Impressum)$',
        ),
      },
      {
        what: 'a script of the wiki',
        url: /^(?:api|load|rest|thumb|opensearch_desc)\.php|^(?:resources|skins)\//,
      },
      {
        what: 'a thumbnail or an old version of a file',
        url: /^(?:images|img_auth\.php)\/(?:thumb|archive)\//,
      },
      { what: 'a picture', url: titled(`(?:images/|[^:/]+:).*${PICTURE}`), isPicture: true },
      { what: 'closed to the crawler', page: withBodyClass('mw-special-Badtitle'), isRefusal: true },
      { what: 'a special page', page: withBodyClass('ns-special') },
      { what: 'a talk page, a template or a system message', page: withBodyClass('ns-talk|ns-8|ns-10') },
      { what: 'a page that does not exist', page: /<div class="noarticletext / },
      { what: 'a category, or the description of a file', page: withBodyClass('ns-6|ns-14'), isList: true },
    ],
  },

  DokuWiki: {
    marks: ['<meta name="generator" content="DokuWiki'],
    root: /(?:href|src)="([^"]*\/)lib\/exe\/(?:css|js)\.php/,
    layout: { content: ['div.page', 'div.dw-content'], remove: ['#dw__toc', '.secedit', '.docInfo'] },
    entrances: ['doku.php?do=index'],
    indexDelay: { days: 5, edited: /class="docInfo">.{0,500}?(\d{4}\/\d\d\/\d\d \d\d:\d\d)/s },
    rules: [
      {
        what: 'the list of all pages',
        url: /^doku\.php\?do=index$|^[^/]*\?(?:id=[^&]*&)?idx=[^&]*$/,
        isList: true,
        isNofollowByDefault: true,
      },
      {
        what: 'an action or a revision of a page',
        url: /^(?:[^/]*|lib\/exe\/fetch\.php)\?(?:.*&)?(?:do|rev)=/,
      },
      { what: 'a script of the wiki', url: /^(?:feed\.php|_export\/|_detail\/|lib\/(?!exe\/fetch\.php))/ },
      { what: 'a picture', url: new RegExp(`^(?:lib/exe/fetch|_media/).*${PICTURE}`, 'i'), isPicture: true },
      { what: 'closed to the crawler', page: /class="[^"]*\bdokuwiki mode_denied\b/, isRefusal: true },
      { what: 'a page that does not exist', page: /class="[^"]*\bdokuwiki mode_show [^"]*\bnotFound\b/ },
    ],
  },

  WordPress: {
    marks: ['<meta name="generator" content="WordPress', '<link rel="https://api.w.org/"'],
    root: /rel="https:\/\/api\.w\.org\/" href="([^"]*?\/)(?:index\.php|wp-json|\?rest_route)/,
    // Themes agree on the names of their noise, but not on where the content is.
    layout: {
      content: [],
      remove: [
        ...['.comment-respond', '.comment-metadata', '.reply', '.screen-reader-text', '.widget-area'],
        ...['.entry-meta', '.entry-footer', '.post-navigation', '.wp-block-template-part'],
        ...['.wp-block-post-terms', '.wp-block-post-navigation-link', '.wp-block-comment-reply-link'],
      ],
    },
    entrances: ['?post_type=post'],
    sitemap: '?sitemap=index',
    rules: [
      {
        what: 'a feed or a script of the site',
        url: /^(?:wp-(?:json|admin|includes)\/|(?:wp-\w+|xmlrpc)\.php)/,
      },
      {
        what: 'a feed or a script of the site',
        url: /(?:^|\/)(?:feed|embed|trackback)\/$|[?&](?:feed|rest_route)=/,
      },
      { what: 'another view of a post', url: /[?&](?:replytocom|share|attachment_id)=/ },
      {
        what: 'an archive that repeats the list of posts',
        url: /^(?:index\.php\/)?(?:(?:tag|author)\/|\d{4}\/(?:\d\d\/){0,2}(?:page\/\d+\/)?$|\?(?:tag|author|m|s)=)/,
      },
      { what: 'a picture', url: new RegExp(`^wp-content/.*${PICTURE}`, 'i'), isPicture: true },
      {
        what: 'a list of posts',
        page: withBodyClass('blog|archive|search-results|attachment'),
        isList: true,
      },
    ],
  },

  Apache: {
    marks: ['\n  <title>Index of /'],
    rules: [
      { what: 'a listing in another order', url: /(?:^|\/)\?(?:C=[NMSD](?:[;&]|$)|[NMSD]=[AD]$)/ },
      LISTING,
    ],
  },

  Nginx: { marks: ['<head><title>Index of /'], rules: [LISTING] },

  Cgit: {
    marks: ["<meta name='generator' content='cgit", '/</title></head>\n<body>\n<h2>/'],
    root: /<td class='main'><a href='([^']*\/)'>index</,
    rules: [
      { what: 'another revision or order', url: /\?(?:.*&)?(?:id|id2|h|s|q)=/ },
      {
        what: 'a further page of the repositories',
        url: /^\?ofs=\d+$/,
        isList: true,
        isNofollowByDefault: true,
      },
      {
        what: 'the history of a repository',
        url: /^(?:(?!(?:tree|plain)\/)[^/]+\/)+(?:about|atom|blame|blob|commit|diff|log|patch|rawdiff|refs|snapshot|stats|tag)(?:[/?]|$)/,
      },
      // Its folder links to the plain file too.
      { what: 'a decorated view of a file', url: /^(?:(?!(?:tree|plain)\/)[^/]+\/)+tree\/.*\.\w+$/ },
      { ...LISTING, page: /<body>\n<h2>\// },
      { what: 'a view of a repository', page: /<div id='cgit'>/, isList: true, isNofollowByDefault: true },
    ],
  },

  Sphinx: {
    marks: [
      '_static/documentation_options.js"',
      '_static/documentation_options.js?',
      'var DOCUMENTATION_OPTIONS = {',
    ],
    root: /(?:href|src)="([^"]*)_static\//,
    layout: {
      content: ['[role=main]', 'div.body'],
      remove: ['.headerlink', '.viewcode-link', '.linenos', '.related-pages', '.prev-next-area'],
    },
    rules: [
      {
        what: 'a generated index, or the search form',
        url: /^(?:genindex[^/]*|py-modindex|search)(?:\.html|\/)(?:\?|$)/,
      },
      { what: 'the source of a page', url: /^_(?:sources|modules|static)\// },
      { what: 'a picture', url: /^_images\//, isPicture: true },
    ],
  },

  MkDocs: {
    marks: [
      '<meta name="generator" content="mkdocs-',
      '<!--\nMkDocs version : ',
      'var mkdocs_page_name = ',
      'id="mkdocs_keyboard_modal"',
    ],
    root: /href="([^":]*?)(?:assets\/stylesheets\/main|css\/(?:base|theme)\.css)/,
    layout: {
      content: ['[role=main]', 'article.md-content__inner'],
      remove: ['.headerlink', '.md-source-file'],
    },
    rules: [{ what: 'the search form, or the page for errors', url: /^(?:search|404)\.html/ }],
  },

  Docsify: {
    marks: ['window.$docsify'],
    layout: {
      content: ['.markdown-section', '.cover-main'],
      remove: ['.docsify-pagination-container', 'button'],
    },
    // It names a page after the nearest item of the sidebar.
    rendering: { anchorParameter: 'id', titleSelector: '.markdown-section h1' },
    rules: [],
  },
};
