/**
 * What the model test acts on: a share or a site, and the areas of a config. It also says who may read each
 * text as things stand, in the manual's words and with none of the product's code.
 */
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, join } from 'node:path';

export const CRAWLER_TOKEN = 'token-of-the-crawler';
const OWNING_GROUP = execFileSync('id', ['-gn'], { encoding: 'utf8' }).trim();

/** `rank` is how near each is to the files: 0 their owner, 1 in their group, 2 anyone else. */
export const PEOPLE = [
  { name: undefined, groups: [], rank: 2 },
  { name: 'olga', groups: ['hr'], rank: 2 },
  { name: 'ivan', groups: ['it', OWNING_GROUP], rank: 1 },
  { name: userInfo().username, groups: ['hr', 'it'], rank: 0 },
];

/** By the farthest rank that they admit. */
export const MODES = { file: [0o600, 0o640, 0o644], folder: [0o700, 0o750, 0o755] };

/** `path` is below the share or the site, and is empty or ends in a slash. */
export interface AreaSetting {
  path: string;
  access?: 'Everyone' | string[];
  signsIn?: boolean;
  exclude?: string;
}

export function admits(access, person): boolean {
  return access === 'Everyone' || access.some((group) => person.groups.includes(group));
}

export function admitsMore(access, than): boolean {
  return PEOPLE.some((person) => admits(access, person) && !admits(than, person));
}

/** The innermost area that covers a path, with what it inherits. */
export function areaAt(areas: AreaSetting[], path: string) {
  const covering = areas
    .filter((area) => path.startsWith(area.path))
    .sort((a, b) => b.path.length - a.path.length);
  const setter = covering.find((area) => area.access);
  return {
    path: covering[0].path,
    access: setter.access,
    setter: setter.path,
    signsIn: covering.some((area) => area.signsIn),
    excludes: covering.some((area) => area.exclude === basename(path)),
  };
}

/** A text is one word that no other has, so an answer that holds it shows where it came from. */
export const SECRET = /zq[a-z]{4}/g;

class Texts {
  #count = 0;

  next(): string {
    const digits = String(this.#count++).padStart(4, '0');
    return `zq${[...digits].map((digit) => 'bcdfghjklm'[Number(digit)]).join('')}`;
  }
}

export function pageOf(text: string, links: string[] = []): string {
  const anchors = links.map((link) => `<a href="${link}">${text}</a>`).join(' ');
  return `<!doctype html><meta charset="utf-8"><title>Topic ${text}</title><p>memo ${text}</p>${anchors}`;
}

/** A file or a folder. It stays the same object when it is renamed. */
interface Node {
  reach: number;
  text?: string;
}

export class Share {
  /** By path. That of a folder is empty or ends in a slash. */
  readonly nodes = new Map<string, Node>();
  readonly base: string;
  readonly #texts = new Texts();

  constructor(readonly root: string) {
    this.base = `file://${root}/`;
    for (const folder of ['', 'pub/', 'dept/', 'dept/hr/', 'dept/hr/pay/']) {
      this.makeFolder(folder);
      this.write(`${folder}a.html`);
    }
  }

  get folders(): string[] {
    return [...this.nodes.keys()].filter((path) => !this.nodes.get(path).text);
  }

  get documents(): string[] {
    return [...this.nodes.keys()].filter((path) => this.nodes.get(path).text);
  }

  textAt(path: string) {
    return this.nodes.get(path)?.text;
  }

  settingsOf({ path, access, exclude }: AreaSetting) {
    return { FilePrefix: join(this.root, path), Access: access, Exclude: exclude };
  }

  makeFolder(path: string): void {
    mkdirSync(join(this.root, path));
    this.nodes.set(path, { reach: 2 });
    this.chmod(path, 2);
  }

  write(path: string): void {
    const node = { reach: this.nodes.get(path)?.reach ?? 2, text: this.#texts.next() };
    writeFileSync(join(this.root, path), pageOf(node.text, ['../a.html', '../../a.html', 'b.html']));
    this.nodes.set(path, node);
    this.chmod(path, node.reach);
  }

  chmod(path: string, reach: number): void {
    const node = this.nodes.get(path);
    node.reach = reach;
    chmodSync(join(this.root, path), MODES[node.text ? 'file' : 'folder'][reach]);
  }

  remove(path: string): void {
    rmSync(join(this.root, path), { recursive: true });
    for (const inner of [...this.nodes.keys()]) if (inner.startsWith(path)) this.nodes.delete(inner);
  }

  rename(from: string, to: string): void {
    renameSync(join(this.root, from), join(this.root, to));
    for (const [path, node] of [...this.nodes]) {
      if (!path.startsWith(from)) continue;
      this.nodes.delete(path);
      this.nodes.set(to + path.slice(from.length), node);
    }
  }

  /** Whether the file's own rights admit a person, where `Access` speaks for the folder `setter`. */
  rightsAt(path: string, setter: string) {
    let reach = 2;
    for (let step = path; step !== setter; step = parentOf(step))
      reach = Math.min(reach, this.nodes.get(step).reach);
    const followsAccess = reach >= this.nodes.get(setter).reach;
    return (person) => followsAccess || person.rank <= reach;
  }
}

export function parentOf(path: string): string {
  return dirname(path) === '.' ? '' : `${dirname(path)}/`;
}

/** All under `dept/hr/` asks for the crawler's token. Links to it stand on every page. */
export class Site {
  readonly documents = ['', 'pub/', 'pub/a.html', 'dept/', 'dept/hr/', 'dept/hr/a.html', 'dept/hr/pay/'];
  readonly base: string;
  isDown = false;
  readonly #texts = new Texts();
  readonly #pages = new Map<string, string>();

  constructor(server) {
    this.base = server.url('/');
    for (const path of this.documents) this.write(path);
    server.routes['*'] = ({ url, headers }) => {
      const path = url.slice(1);
      if (!this.#pages.has(path)) return { status: 404 };
      if (this.isDown) return { status: 500 };
      if (this.needsToken(path) && headers.authorization !== `Bearer ${CRAWLER_TOKEN}`)
        return { status: 403 };
      return pageOf(
        this.#pages.get(path),
        this.documents.map((link) => `/${link}`),
      );
    };
  }

  needsToken(path: string): boolean {
    return path.startsWith('dept/hr/');
  }

  textAt(path: string) {
    return this.#pages.get(path);
  }

  write(path: string): void {
    this.#pages.set(path, this.#texts.next());
  }

  settingsOf({ path, access, signsIn, exclude }: AreaSetting) {
    const HttpOptions = { Retries: 0, Authorization: signsIn ? { Token: CRAWLER_TOKEN } : undefined };
    const isInherited = path !== '' && !signsIn;
    return {
      HttpPrefix: this.base + path,
      Access: access,
      Exclude: exclude,
      HttpOptions: isInherited ? undefined : HttpOptions,
    };
  }
}

/** What a module yields. Each record links to its path under `base`, and the area's name is its only address. */
export class Records {
  readonly base = 'https://desk.example.test/';
  name = 'desk';
  readonly #texts = new Texts();
  readonly #rows = new Map<string, string>();

  constructor(private readonly folder: string) {
    for (const path of ['a.html', 'pub/a.html', 'dept/hr/a.html', 'dept/hr/pay/a.html']) this.write(path);
  }

  get documents(): string[] {
    return [...this.#rows.keys()];
  }

  textAt(path: string) {
    return this.#rows.get(path);
  }

  write(path: string): void {
    this.#rows.set(path, this.#texts.next());
    const rows = [...this.#rows].map(([id, text]) => ({
      id,
      url: this.base + id,
      title: `Topic ${text}`,
      text: `memo ${text}`,
    }));
    writeFileSync(join(this.folder, 'rows.mjs'), `export default () => ${JSON.stringify(rows)};`);
  }

  settingsOf({ access }: AreaSetting) {
    return { Name: this.name, Source: { Module: 'rows.mjs' }, Access: access };
  }
}
