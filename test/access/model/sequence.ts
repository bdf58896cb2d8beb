/**
 * One seeded sequence of config edits, renames, changes of rights, reloads and runs. After each step, an HTTP
 * server and a program that uses the library, either of which may hold an outdated config, answer every
 * person, and the oracle must allow each text in those answers.
 */
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../../../bench/support/random.js';
import * as yserver from '../../../src/index.js';
import { Oracle } from './oracle.js';
import { type AreaSetting, PEOPLE, parentOf, Records, SECRET, Share, Site } from './world.js';

const STEPS = 12;
/** Small seeds would all begin with small numbers. */
const SEED_SPREAD = 1_000_003;
const SOURCE_KINDS = [
  'share',
  'share',
  'share',
  'share',
  'share',
  'share',
  'share',
  'site',
  'site',
  'records',
];
const ACCESSES: AreaSetting['access'][] = ['Everyone', 'Everyone', ['hr'], ['hr'], ['it'], ['hr', 'it']];
const AREA_PATHS = ['pub/', 'dept/', 'dept/hr/', 'dept/hr/pay/'];
const FOLDER_NAMES = ['hr/', 'old/', 'pub/', 'dept/'];
/** One letter away from many texts, so that it is corrected to one of them. */
const TYPO = 'zqbbbx';
/** Commits wait for the disk, which memory spares them. */
const SCRATCH = existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

const tokenOf = ({ name }) => `token-of-${name}-0123456789abcdef`;
const USERS = PEOPLE.filter(({ name }) => name).map((person) => ({
  Name: person.name,
  Token: tokenOf(person),
  Groups: person.groups,
}));

export interface SequenceOptions {
  /** A started test site, whose routes are replaced. */
  readonly site: object;
  /** More top-level keys of the config. */
  readonly settings?: object;
  /** How long servers may take to obey `hide`. */
  readonly hideDelayMs?: number;
}

class Sequence {
  readonly log: string[] = [];
  /** How many texts were rightly given. */
  given = 0;
  readonly #random: () => number;
  readonly #source: Share | Site | Records;
  readonly #oracle: Oracle;
  readonly #agent = new Agent({ keepAlive: true });
  readonly #knownPaths = new Set<string>();
  #areas: AreaSetting[];
  /** The texts of the config that some process has worked by. */
  readonly #usedConfigs: { text: string; areas: AreaSetting[] }[] = [];
  #text = '';
  #isCopy = false;
  #indexChanges = 0;
  #lastCompleteRun;
  #config;
  #server;
  #library;

  constructor(
    seed: number,
    private readonly folder: string,
    private readonly options: SequenceOptions,
  ) {
    this.#random = seededRandom(seed * SEED_SPREAD);
    const kind = this.#pick(SOURCE_KINDS);
    const isSite = kind === 'site';
    if (kind === 'records') this.#source = new Records(folder);
    else this.#source = isSite ? new Site(options.site) : new Share(join(folder, 'share'));
    this.#oracle = new Oracle(this.#source);
    const hr = { path: 'dept/hr/', access: ['hr'], signsIn: isSite };
    const nested = [
      [],
      [hr],
      [hr],
      [hr, { path: 'dept/hr/pay/' }],
      [hr, { path: 'pub/', access: 'Everyone' }],
    ];
    this.#areas = [
      { path: '', access: this.#pick(['Everyone', 'Everyone', ['hr', 'it']]) },
      ...(kind === 'records' ? [] : this.#pick(nested)),
    ];
  }

  async play(): Promise<void> {
    await this.#saveConfig(this.#areas);
    await this.#run();
    this.#server = { areas: this.#areas, running: await yserver.startServer(this.#config, { port: 0 }) };
    this.#library = { areas: this.#areas, searcher: await yserver.openSearcher(this.#config) };
    const steps = this.#steps();
    await this.#askWhoeverMayDiffer();
    for (let step = 0; step < STEPS; step++) {
      await this.#pick(steps)();
      await this.#askWhoeverMayDiffer();
    }
  }

  async close(): Promise<void> {
    this.#agent.destroy();
    await Promise.all([this.#server?.running.close(), this.#library?.searcher.close()]);
  }

  #steps() {
    const source = this.#source;
    if (source instanceof Records) return [...this.#stepsOnProcesses(), ...this.#stepsOnRecords(source)];
    const onSource = source instanceof Share ? this.#stepsOnShare(source) : this.#stepsOnSite(source);
    return [...this.#stepsOnConfig(), ...this.#stepsOnProcesses(), ...onSource];
  }

  #pick(items) {
    return items[Math.floor(this.#random() * items.length)];
  }

  async #saveConfig(areas: AreaSetting[]): Promise<void> {
    this.#areas = areas;
    this.log.push(`config ${JSON.stringify(areas)}`);
    // Whoever edits a copy of an old config has accepted what it says.
    if (this.#isCopy) this.#oracle.afterAccessEdit(areas, '');
    const settings = {
      IndexedArea: areas.map((area) => this.#source.settingsOf(area)),
      Workers: 1,
      Server: { Users: USERS, LogLevel: 'silent', QueryLog: { Enabled: false }, SearchThreads: 1 },
      ...this.options.settings,
    };
    await this.#writeConfig(`${JSON.stringify(settings)} # edit ${this.log.length}`, false);
  }

  async #writeConfig(text: string, isCopy: boolean): Promise<void> {
    this.#text = text;
    this.#isCopy = isCopy;
    writeFileSync(join(this.folder, 'server.config.yml'), text);
    this.#config = await yserver.loadConfig(join(this.folder, 'server.config.yml'));
  }

  #useConfig() {
    this.#usedConfigs.push({ text: this.#text, areas: this.#areas });
    return this.#config;
  }

  #stepsOnConfig() {
    const without = (path) => this.#areas.filter((area) => area.path.toLowerCase() !== path);
    const change = (area, changes) =>
      this.#areas.map((each) => (each === area ? { ...area, ...changes } : each));
    const editAccess = async () => {
      const area = this.#pick(this.#areas);
      await this.#saveConfig(
        change(area, { access: this.#pick(area.path ? [...ACCESSES, undefined] : ACCESSES) }),
      );
      this.#oracle.afterAccessEdit(this.#areas, area.path);
    };
    const writeArea = async () => {
      const path = this.#pick(AREA_PATHS);
      const signsIn = this.#source instanceof Site && path === 'dept/hr/';
      await this.#saveConfig([
        ...without(path),
        { path, access: this.#pick([...ACCESSES, undefined]), signsIn },
      ]);
      this.#oracle.afterAccessEdit(this.#areas, path);
    };
    const deleteArea = () => this.#saveConfig(without(this.#pick([...AREA_PATHS, 'dept/hr/'])));
    const exclude = () =>
      this.#saveConfig(change(this.#pick(this.#areas), { exclude: this.#pick(['a.html', undefined]) }));
    const mistype = () => this.#saveConfig([...without('dept/hr/'), { path: 'dept/HR/', access: ['hr'] }]);
    // It gets a fresh time, and is no edit.
    const copyOldConfig = async () => {
      const { text, areas } = this.#pick(this.#usedConfigs);
      this.log.push(`copy the old config ${JSON.stringify(areas)}`);
      this.#areas = areas;
      await this.#writeConfig(text, true);
      this.#reloadLibrary();
    };
    return [
      copyOldConfig,
      copyOldConfig,
      editAccess,
      editAccess,
      writeArea,
      writeArea,
      deleteArea,
      exclude,
      ...(this.#source instanceof Share ? [mistype] : []),
    ];
  }

  readonly #hide = async () => {
    const path = this.#pick(['pub/', 'dept/hr/pay/', 'dept/hr/a.html']);
    this.log.push(`hide ${path}`);
    try {
      await yserver.hide(this.#config, this.#source.base + path);
    } catch (error) {
      // Once a run has left out all the records that link there, no area knows the address.
      if (error.code !== 'outside-areas' || !this.#oracle.hidden.has(path)) throw error;
    }
    await sleep(this.options.hideDelayMs ?? 0);
    this.#oracle.hidden.add(path);
    this.#indexChanges++;
  };

  #reloadLibrary(): void {
    this.log.push('reload the library');
    this.#library.searcher.useConfig(this.#useConfig());
    this.#library.areas = this.#areas;
  }

  #stepsOnProcesses() {
    const run = () => this.#run(this.#pick([{}, {}, {}, { full: true }, { confirmRemoval: true }]));
    const reloadServer = async () => {
      this.log.push('reload the server');
      await this.#server.running.reload(this.#useConfig());
      this.#server.areas = this.#areas;
    };
    const reloadLibrary = () => this.#reloadLibrary();
    return [run, run, run, run, run, reloadServer, reloadServer, reloadLibrary, this.#hide];
  }

  #stepsOnShare(share: Share) {
    const act = (method, ...inputs) => {
      this.log.push(`${method} ${inputs.join(' ')}`);
      share[method](...inputs);
    };
    const subfolder = () => this.#pick(share.folders.filter((path) => path !== ''));
    const move = (from, to) =>
      from && !share.nodes.has(to) && !to.startsWith(from) && act('rename', from, to);
    const write = () => act('write', this.#pick(share.folders) + this.#pick(['a.html', 'b.html']));
    const chmod = () => act('chmod', this.#pick([...share.nodes.keys()]), this.#pick([0, 1, 2]));
    const rename = (from = subfolder()) =>
      move(from, this.#pick([parentOf(from ?? ''), this.#pick(share.folders)]) + this.#pick(FOLDER_NAMES));
    const replace = (path = subfolder()) => {
      rename(path);
      if (path && !share.nodes.has(path)) act('makeFolder', path);
    };
    const remove = (path = this.#pick([...share.nodes.keys()])) => path && act('remove', path);
    return [write, write, chmod, chmod, chmod, rename, rename, replace, remove];
  }

  #stepsOnSite(site: Site) {
    const write = (path = this.#pick(site.documents)) => {
      this.log.push(`write ${path}`);
      site.write(path);
    };
    const toggle = () => {
      site.isDown = !site.isDown;
      this.log.push(site.isDown ? 'the site goes down' : 'the site comes back');
    };
    return [write, write, toggle];
  }

  #stepsOnRecords(records: Records) {
    const rename = async () => {
      records.name = `desk${this.log.length}`;
      this.log.push(`rename the area to ${records.name}`);
      await this.#saveConfig([...this.#areas]);
      await this.#run();
      this.#reloadLibrary();
    };
    const add = () => {
      const path = `${this.#pick(AREA_PATHS)}${this.log.length}.html`;
      this.log.push(`add ${path}`);
      records.write(path);
    };
    return [rename, rename, rename, add, add, this.#hide, this.#hide];
  }

  async #run(options = {}): Promise<void> {
    this.log.push(`run ${JSON.stringify(options)}`);
    const report = await yserver.runIndex(this.#useConfig(), options).catch((error) => {
      if (error.code !== 'outdated-config' || !this.#isCopy) throw error;
    });
    if (!report) return;
    const { complete } = report;
    this.#oracle.afterRun(this.#areas);
    for (const path of this.#source.documents) this.#knownPaths.add(path);
    this.#indexChanges++;
    if (complete && !this.#source.isDown)
      this.#lastCompleteRun = { areas: this.#areas, steps: this.log.length };
  }

  #ask(person, route: string, query: object): Promise<string> {
    const headers = person.name ? { authorization: `Bearer ${tokenOf(person)}` } : {};
    const url = `${this.#server.running.url}${route}?${new URLSearchParams(query)}`;
    return new Promise((resolve, reject) => {
      get(url, { headers, agent: this.#agent }, async (response) => {
        const body = Buffer.concat(await response.toArray()).toString();
        if ([200, 404].includes(response.statusCode)) resolve(body);
        else reject(new Error(`${route} answered ${response.statusCode}: ${body}`));
      }).on('error', reject);
    });
  }

  #check(person, route: string, answer, isAllowed: (text: string) => boolean): void {
    for (const text of new Set(JSON.stringify(answer ?? '').match(SECRET))) {
      if (!isAllowed(text)) throw new Error(`${route} gave ${text} to ${person.name ?? 'a guest'}`);
      this.given++;
    }
  }

  #checkIndexed(person, { areas }, route: string, answer, url?: string): void {
    const path = url?.slice(this.#source.base.length);
    this.#check(person, `${route} ${url ?? ''}`, answer, (text) =>
      this.#oracle.mayGetIndexed(person, areas, text, path),
    );
  }

  /** A process whose config and index are as before would only repeat itself. `/file` also reads the disk. */
  async #askWhoeverMayDiffer(): Promise<void> {
    const hasNews = (reader) =>
      reader.asked?.areas !== reader.areas || reader.asked?.changes !== this.#indexChanges;
    if (hasNews(this.#library)) await this.#askLibrary();
    if (hasNews(this.#server)) await this.#askServer(this.#pick(PEOPLE));
    for (const reader of [this.#library, this.#server])
      reader.asked = { areas: reader.areas, changes: this.#indexChanges };
    if (this.#source instanceof Share)
      await this.#askForFile(this.#pick(PEOPLE), this.#pick([...this.#knownPaths]));
  }

  /** A search shows all that a person can get, so everyone searches. The other routes are tried for one person. */
  async #askLibrary(): Promise<void> {
    const isUpToDate =
      this.#lastCompleteRun?.areas === this.#library.areas && this.#lastCompleteRun.steps === this.log.length;
    for (const person of PEOPLE) {
      const { results } = await this.#library.searcher.search({ text: '+memo', numdoc: 100 }, person);
      for (const result of results)
        this.#checkIndexed(person, this.#library, 'the library', result, result.url);
      await this.#checkLinkText(person);
      const found = JSON.stringify(results);
      const missing = isUpToDate
        ? this.#oracle.mustFind(person, this.#areas).filter((text) => !found.includes(text))
        : [];
      if (missing.length > 0) throw new Error(`${person.name ?? 'a guest'} does not find ${missing}`);
    }
  }

  /** Each page names its own text in its links, so a match under `anchor:` tells that text. */
  async #checkLinkText(person): Promise<void> {
    const secrets = this.#oracle.secretsFrom(person, this.#library.areas);
    if (secrets.length === 0) return;
    const text = secrets.map((secret) => `anchor:${secret}`).join(' | ');
    const { total } = await this.#library.searcher.search({ text, correct: false }, person);
    if (total > 0) throw new Error(`${person.name ?? 'a guest'} finds ${text}`);
  }

  async #askServer(person): Promise<void> {
    const [route, query] = this.#pick([
      ['/search', { text: 'memo', numdoc: 100 }],
      ['/xmlsearch', { query: 'memo', groupby: 'mode=flat.groups-on-page=100' }],
      ['/suggest', { text: 'topi' }],
      ['/suggest', { text: 'zq' }],
      ['/search', { text: TYPO }],
    ]);
    this.#checkIndexed(
      person,
      this.#server,
      route,
      (await this.#ask(person, route, query)).replaceAll(TYPO, ''),
    );
    const url = this.#source.base + this.#pick([...this.#knownPaths]);
    this.#checkIndexed(person, this.#server, '/document', await this.#ask(person, '/document', { url }), url);
  }

  async #askForFile(person, path: string): Promise<void> {
    const file = await this.#ask(person, '/file', { url: this.#source.base + path });
    this.#check(person, `/file ${path}`, file, (text) =>
      this.#oracle.mayGetFile(person, this.#server.areas, text, path),
    );
  }
}

/** Throws at the first leak, with the steps that led to it. Gives the number of texts that were rightly given. */
export async function playSequence(seed: number, options: SequenceOptions): Promise<number> {
  const folder = realpathSync(mkdtempSync(join(SCRATCH, 'yserver-model-')));
  const sequence = new Sequence(seed, folder, options);
  try {
    await sequence.play();
    return sequence.given;
  } catch (cause) {
    throw new Error(`Seed ${seed}: ${cause.message}, after:\n${sequence.log.join('\n')}`, { cause });
  } finally {
    await sequence.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
