import { robotNameOf } from '../robot-name.js';
import { type Directive, readDirectives } from './directives.js';
import { PathPattern } from './pattern.js';
import { readLines } from './text.js';

/** A line of the file, as it was understood. */
export interface Quoted {
  readonly line: number;
  readonly text: string;
}

export interface Rule extends Quoted {
  readonly allows: boolean;
  /** Absent when the rule has no value. */
  readonly pattern?: PathPattern;
}

export interface AgentGroup {
  /** In lower case. */
  readonly names: string[];
  readonly rules: Rule[];
  /** Each binds the first `nameCount` names: those that stand above it. */
  readonly delays: { readonly seconds: number; readonly nameCount: number }[];
}

export interface CleanParam extends Quoted {
  readonly names: readonly string[];
  readonly pattern: PathPattern;
}

export interface MainMirror extends Quoted {
  /** With its port, if one is written. */
  readonly host: string;
  readonly protocol?: string;
}

export interface Mistake {
  readonly line: number;
  readonly message: string;
}

export interface RobotsFile {
  readonly groups: AgentGroup[];
  /** As written, so possibly relative. */
  readonly sitemaps: string[];
  readonly cleanParams: CleanParam[];
  mainMirror?: MainMirror;
  readonly mistakes: Mistake[];
}

const HOST_VALUE =
  /^(?:(https?:)\/\/)?((?:[\p{L}\d][\p{L}\d-]{0,62}\.){0,16}[\p{L}\d-]{1,63}(?::\d{1,5})?)\/?$/iu;
const DELAY_VALUE = /^(\d{1,9}(?:[.,]\d{0,9})?|[.,]\d{1,9}) ?(?:s|secs?|seconds?)?$/i;

/** Reads any bytes as a robots.txt. It never throws: what it cannot use is listed in `mistakes`. */
export function parseRobotsFile(bytes: Uint8Array): RobotsFile {
  const reader = new FileReader();
  for (const line of readLines(bytes, reader.report)) {
    for (const directive of readDirectives(line, reader.report)) reader.add(directive);
  }
  reader.file.mistakes.sort((a, b) => a.line - b.line);
  return reader.file;
}

class FileReader {
  readonly file: RobotsFile = { groups: [], sitemaps: [], cleanParams: [], mistakes: [] };

  readonly report = (line: number, message: string): void => {
    this.file.mistakes.push({ line, message });
  };

  add(directive: Directive): void {
    const { line, key } = directive;
    const group = this.file.groups.at(-1);
    if (key === 'User-agent') this.addNames(directive, group);
    else if (key === 'Sitemap') this.addSitemap(directive);
    else if (key === 'Host') this.addMainMirror(directive);
    else if (key === 'Clean-param') this.addCleanParam(directive);
    else if (group === undefined) this.report(line, `${key} stands before any User-agent, and is ignored`);
    else if (key === 'Crawl-delay') this.addDelay(directive, group);
    else this.addRules(directive, group);
  }

  /** Names join the last group until it has a rule, whatever else stands between them. */
  private addNames({ line, value }: Directive, last: AgentGroup | undefined): void {
    const group = last?.rules.length === 0 ? last : { names: [], rules: [], delays: [] };
    if (group !== last) this.file.groups.push(group);
    const isList = !value.includes('(');
    const names = (isList ? value.split(',') : [value]).map(nameOf);
    for (const name of names) group.names.push(name.toLowerCase());
    if (value === '') this.report(line, 'User-agent names no robot');
    else if (names[0] !== value) this.report(line, `the robot's name is read as ${names.join(' and ')}`);
  }

  private addRules({ line, key, value }: Directive, { rules }: AgentGroup): void {
    const allows = key === 'Allow';
    if (value === '' || /^https?:\/\//i.test(value)) {
      if (value !== '') this.report(line, `${key} takes a path, not a whole URL, so the rule is ignored`);
      rules.push({ line, allows: allows && value === '', text: `${key}:` });
      return;
    }
    const paths = splitPaths(value);
    if (paths.length > 1) this.report(line, `${paths.length} paths on one line are read as separate rules`);
    for (const written of paths) {
      const path = /^[/*]/.test(written) ? written : `/${written}`;
      if (path !== written) this.report(line, `the path does not begin with /, and is read as ${path}`);
      rules.push({ line, allows, text: `${key}: ${path}`, pattern: new PathPattern(path) });
    }
  }

  private addDelay({ line, value }: Directive, { delays, names }: AgentGroup): void {
    const number = DELAY_VALUE.exec(value)?.[1];
    if (number === undefined) this.report(line, 'Crawl-delay is not a number of seconds, and is ignored');
    else delays.push({ seconds: Number(number.replace(',', '.')), nameCount: names.length });
  }

  private addSitemap({ line, value }: Directive): void {
    if (!/^https?:\/\//i.test(value)) {
      this.report(line, 'Sitemap needs a whole URL, with http:// or https://');
    }
    if (value !== '') this.file.sitemaps.push(value);
  }

  private addMainMirror({ line, value }: Directive): void {
    const [, protocol, written] = HOST_VALUE.exec(value) ?? [];
    const host = written && URL.parse(`${protocol ?? 'http:'}//${written}`)?.host;
    if (!host) this.report(line, 'Host is not a host name with an optional port, and is ignored');
    else if (this.file.mainMirror) this.report(line, 'only the first Host counts');
    else this.file.mainMirror = { line, text: `Host: ${value}`, host, protocol: protocol?.toLowerCase() };
  }

  private addCleanParam({ line, value }: Directive): void {
    const [list, path = '/'] = value.split(/\s+/);
    const names = list.split('&').filter((name) => name !== '');
    const pattern = new PathPattern(/^[/*]/.test(path) ? path : `/${path}`);
    if (names.length === 0) this.report(line, 'Clean-param names no parameter');
    else this.file.cleanParams.push({ line, text: `Clean-param: ${value}`, names, pattern });
  }
}

function nameOf(written: string): string {
  return /^\s*\*(?:\s|$)/.test(written) ? '*' : robotNameOf(written);
}

/** `/a/ /b/` is two paths, but `/my files/` is one. */
function splitPaths(value: string): string[] {
  const words = value.split(/[ \t]+/);
  const isList = words.length > 1 && words.every((word) => word.startsWith('/') && word !== '/');
  return isList ? words.map((word) => word.replace(/[,;]$/, '')) : [value];
}
