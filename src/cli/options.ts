// What `program.ts` hands to each command's `run`: first its arguments, then these options.

import type { UrlState } from '../catalog/url-row.js';

export interface CommonOptions {
  /** The path of the config file. */
  readonly config: string;
  readonly json: boolean;
}

export interface IndexCommandOptions extends CommonOptions {
  /** Names of areas; all of them when absent. */
  readonly area?: readonly string[];
  readonly full: boolean;
  readonly confirmRemoval: boolean;
  readonly watch: boolean;
  readonly dryRun: boolean;
}

export interface ServeOptions extends CommonOptions {
  readonly port?: number;
  readonly host?: string;
}

export interface ExplainOptions extends CommonOptions {
  /** The person to answer for. */
  readonly user?: string;
}

export interface SearchOptions extends ExplainOptions {
  /** Counts from 0, as `p` does over HTTP. */
  readonly page: number;
  readonly numdoc: number;
  readonly how: 'rlv' | 'tm';
  readonly explain: boolean;
  readonly correct: boolean;
  readonly copies: 'fold' | 'all';
  readonly semantic: boolean;
}

export interface HideOptions extends CommonOptions {
  readonly undo: boolean;
  readonly list: boolean;
}

export interface McpOptions extends CommonOptions {
  /** A guest when absent. */
  readonly user?: string;
}

export interface UrlsOptions extends CommonOptions {
  readonly state: UrlState;
}

export interface RobotsOptions extends CommonOptions {
  readonly agent: string;
  readonly dialect: 'Standard' | 'Yandex';
}

export interface ParseOptions extends CommonOptions {
  /** False when `config` is only the default path, which need not exist. */
  readonly configIsExplicit: boolean;
  readonly charset?: string;
}
