// Every source imports this file, and the schema of an area imports every source. So this file must not import that one.
import type { Attributes } from '../src/core/document.js';
import type { Limits } from '../src/core/limits.js';
import type { PathRule } from '../src/core/rule-list.js';
import { PrefixTable } from './prefix-table.js';
import type { OpenSearchOptions } from './schema/engine.js';
import type { DocFormat, OcrOptions } from './schema/formats.js';
import type { HttpOptions } from './schema/http-options.js';
import type { SemanticOptions } from './schema/semantic.js';
import type { ServerOptions } from './schema/server.js';

export type { Authorization, SiteLogin } from './schema/http-options.js';
export type { TrustedProxy, User } from './schema/server.js';
export type { DocFormat, HttpOptions, OcrOptions, OpenSearchOptions, ServerOptions };

export const PRESET_NAMES = [
  'MediaWiki',
  'DokuWiki',
  'WordPress',
  'Apache',
  'Nginx',
  'Cgit',
  'Sphinx',
  'MkDocs',
  'Docsify',
] as const;

export type PresetName = (typeof PRESET_NAMES)[number];

/** Where something is written in the config. */
export interface Location {
  readonly file: string;
  readonly line: number;
}

export interface UrlRule extends PathRule {
  readonly location: Location;
}

/** An area with all that it inherits. */
export interface Area {
  /** A URL in normal form, and the area's identity. With a `folder` it ends in a slash. */
  readonly prefix: string;
  /** Not unique: a nested area with no name of its own has that of the area around it. */
  readonly name: string;
  /** The name of the source that reads it, and what that source has made of its keys. */
  readonly source: string;
  readonly sourceOptions: object;
  /** For records, stands for where they come from, whatever the area's name. */
  readonly origin?: string;
  /** The absolute path that `prefix` stands for, when documents are read from disk. */
  readonly folder?: string;
  /** In normal form, with the prefix first if it was written as `HttpPrefix`. Empty with a `folder`. */
  readonly startUrls: readonly string[];
  readonly sitemaps: readonly string[];
  readonly index: boolean;
  readonly follow: boolean;
  readonly obeyMetaRobots: boolean;
  /** False when `obeyMetaRobots` is only the default, which a preset may overrule. */
  readonly metaRobotsIsExplicit: boolean;
  readonly preset: 'Auto' | 'None' | PresetName;
  readonly render: 'Auto' | 'Always' | 'Never';
  readonly followActionLinks: boolean;
  readonly update: 'Changed' | 'New' | 'All' | 'Keep';
  /** Its own cron line, or else the top-level one. */
  readonly schedule?: string;
  readonly http: HttpOptions;
  readonly robotsDialect: 'Standard' | 'Yandex';
  readonly charset?: string;
  readonly attributes: Attributes;
  /** Names of meta tags that become attributes, in lower case. */
  readonly metaAttributes: readonly string[];
  /** Empty means everything. */
  readonly include: readonly UrlRule[];
  /** Those of outer areas come first. */
  readonly exclude: readonly UrlRule[];
  /** Stands for what the config excludes under its prefix: see `exclusion.ts`. Empty for nothing. */
  readonly excludeKey: string;
  /** CSS selectors. */
  readonly content?: readonly string[];
  readonly remove?: readonly string[];
  /** What to show in place of `prefix`. It ends in its own kind of slash. */
  readonly displayPrefix?: string;
  /** Multiplies the scores of its documents. */
  readonly weight: number;
  readonly access: 'Everyone' | readonly string[];
  /** False when `access` is only the default. */
  readonly accessIsExplicit: boolean;
  /** The prefix of the innermost area that sets `Access`, or else of the outermost. */
  readonly accessFrom: string;
  /** Whether the rights of its files count beside `access`. */
  readonly fileRights: 'Obey' | 'Ignore';
  /** Whether its documents are read with credentials. */
  readonly signsIn: boolean;
  readonly location: Location;
}

/** A document that comes first for some queries. */
export interface BestBet {
  readonly queries: readonly string[];
  /** In normal form. */
  readonly url: string;
}

/** Plain data, so it can be sent to a worker. Every path in it is absolute, and times are in seconds. */
export interface Config {
  readonly file: string;
  /** When the file was last written, or else when the text was parsed. In milliseconds since 1970. */
  readonly editedAt: number;
  /** Stands for its text and for the `Access` that this gives, so that a copy is known again. */
  readonly digest: string;
  readonly indexDir: string;
  /** In the order of the file. */
  readonly areas: readonly Area[];
  readonly workers?: number;
  readonly docFormats: readonly DocFormat[];
  /** Absent when switched off. */
  readonly ocr?: OcrOptions;
  /** Chromium's program: a path, or a name on `PATH`. */
  readonly browser?: string;
  /** Each group holds words and phrases that find each other. */
  readonly synonyms: readonly (readonly string[])[];
  /** Absent when switched off. */
  readonly semantic?: SemanticOptions;
  readonly bestBets: readonly BestBet[];
  readonly schedule?: string;
  readonly server: ServerOptions;
  /** Absent for the embedded engine. */
  readonly openSearch?: OpenSearchOptions;
  readonly limits: Limits;
}

export function isSecretHeader(name: string): boolean {
  return /cookie|auth|token|key|secret/i.test(name);
}

/** Whether the crawler signs in to this area, by any means. */
export function hasCredentials({ http }: Pick<Area, 'http'>): boolean {
  const hasSecretHeader = Object.keys(http.headers).some(isSecretHeader);
  return Boolean(http.authorization || http.login || http.certFile || hasSecretHeader);
}

const tables = new WeakMap<readonly Area[], PrefixTable<Area>>();

/** The area with the longest prefix that covers a URL in normal form. */
export function findArea({ areas }: Pick<Config, 'areas'>, url: string): Area | undefined {
  const table = tables.get(areas) ?? new PrefixTable(areas);
  tables.set(areas, table);
  return table.find(url);
}
