import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { ServerOptions } from '../../../config/config.js';
import { YserverError } from '../../core/errors.js';
import { packageFile } from '../../core/package.js';
import { readConfiguredFile } from '../configured-file.js';
import { noSuchRoute } from '../errors.js';
import { FOR_ANYONE } from '../route-options.js';
import { INERT_CONTENT } from '../security-headers.js';
import { en, type Messages } from './messages/en.js';
import { ru } from './messages/ru.js';

const FOLDER = packageFile('assets/public');
const IMPORT = /^import \{[^}]*\} from '\.\/([\w.-]+)';$/gm;

const TYPES: Partial<Record<string, string>> = {
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.avif': 'image/avif',
  '.ico': 'image/x-icon',
};

interface Asset {
  readonly body: Buffer;
  readonly type: string;
  /** Changes with the content, so a link that carries it can be cached for good. */
  readonly version: string;
}

/** By name. `logo` is always there, and `custom.css` with a `Server.Stylesheet`. */
export type Assets = ReadonlyMap<string, Asset>;

function assetOf(body: Buffer, extension: string): Asset {
  return { body, type: TYPES[extension] ?? '', version: crc32(body).toString(36) };
}

function logoOf(path: string): Asset {
  const logo = assetOf(readConfiguredFile('Server.Logo', path), extname(path).toLowerCase());
  if (logo.type.startsWith('image/')) return logo;
  throw new YserverError(
    'usage',
    'invalid-logo',
    `Server.Logo must be an image, such as SVG or PNG: ${path}`,
  );
}

function readAsset(name: string): string {
  return readFileSync(join(FOLDER, name), 'utf8');
}

/** The widget speaks in the page's own words. It puts the query in place of `{text}`. */
function widgetMessages(t: Messages) {
  const { search, queryLabel, suggestions, searching, resultForms, didYouMean, searchAsTyped, relaxed } = t;
  const { missing, pinned, semantic, showMore, allResults, close, errors } = t;
  return {
    ...{ search, queryLabel, suggestions, searching, resultForms, didYouMean, searchAsTyped, relaxed },
    ...{ missing, pinned, semantic, showMore, allResults, close, errors },
    corrected: t.corrected('{text}'),
    nothingFound: t.nothingFound('{text}'),
    unavailable: t.errorTitles[503],
  };
}

/** What the widget imports as `widget-data.js`. */
function widgetData(): string {
  const messages = JSON.stringify({ en: widgetMessages(en), ru: widgetMessages(ru) });
  return `const MESSAGES = ${messages};\nconst STYLES = ${JSON.stringify(readAsset('widget.css'))};`;
}

/**
 * A script with the modules that it imports written into it. So it takes one request, its version covers
 * all its code, and the widget needs no `type="module"` and no more of a site's policy than its own tag.
 */
function scriptOf(name: string): string {
  const script = readAsset(name).replace(IMPORT, (_, imported: string) =>
    imported === 'widget-data.js' ? widgetData() : readAsset(imported).replace(/^export /gm, ''),
  );
  return name === 'widget.js' ? `(() => {\n${script}})();\n` : script;
}

export function loadAssets({ logo, stylesheet }: ServerOptions): Assets {
  const assets = new Map<string, Asset>();
  for (const name of readdirSync(FOLDER)) {
    const body = name.endsWith('.js') ? Buffer.from(scriptOf(name)) : readFileSync(join(FOLDER, name));
    assets.set(name, assetOf(body, extname(name)));
  }
  assets.set('logo', logoOf(logo ?? join(FOLDER, 'logo.svg')));
  if (stylesheet) {
    assets.set('custom.css', assetOf(readConfiguredFile('Server.Stylesheet', stylesheet), '.css'));
  }
  return assets;
}

export function addAssetRoutes(app: FastifyInstance, currentAssets: () => Assets): void {
  function send(reply: FastifyReply, name: string, version?: unknown) {
    const asset = currentAssets().get(name);
    if (asset === undefined) throw noSuchRoute();
    return reply
      .type(asset.type)
      .header('cache-control', version === asset.version ? 'max-age=31536000, immutable' : 'max-age=600')
      .header('cross-origin-resource-policy', 'cross-origin')
      .headers(name === 'logo' ? INERT_CONTENT : {})
      .send(asset.body);
  }

  app.get<{ Params: { name: string }; Querystring: { v?: unknown } }>(
    '/assets/:name',
    FOR_ANYONE,
    (request, reply) => send(reply, request.params.name, request.query.v),
  );
  app.get('/widget.js', FOR_ANYONE, (_, reply) => send(reply, 'widget.js'));
  app.get('/favicon.ico', FOR_ANYONE, (_, reply) => send(reply, 'logo'));
}
