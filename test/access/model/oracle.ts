/**
 * Who may be given which text. A run sets that to the rights under which it could read the text. Only an edit
 * of `Access` widens it; deleting an area, renaming a folder or an outdated server never does.
 */
import { type AreaSetting, admits, admitsMore, areaAt, PEOPLE, type Records, Share, Site } from './world.js';

/** One text at one path, as a run has read it. */
interface Reading {
  readonly path: string;
  readonly text: string;
  /** The path of the area that has it. */
  area: string;
  access: AreaSetting['access'];
  readonly rights: (person) => boolean;
  readonly readers: Set<object>;
}

export class Oracle {
  readonly hidden = new Set<string>();
  readonly #readings = new Map<string, Reading>();
  /** By the path of a closed area, the folder that was its own at the last run. */
  readonly #closedFolders = new Map<string, object>();

  /** The texts that the last run could read. */
  #lastRead: Reading[] = [];

  constructor(private readonly source: Share | Site | Records) {}

  afterRun(areas: AreaSetting[]): void {
    const { source } = this;
    if (source instanceof Share) this.#followClosedFolders(source, areas);
    for (const reading of this.#readings.values()) {
      const area = areaAt(areas, reading.path);
      if (admitsMore(area.access, reading.access)) continue;
      Object.assign(reading, { area: area.path, access: area.access });
    }
    this.#lastRead = [];
    for (const path of source.documents) {
      const area = areaAt(areas, path);
      const isReadable =
        !(source instanceof Site) || (!source.isDown && (area.signsIn || !source.needsToken(path)));
      if (!isReadable || area.excludes || this.#isStray(areas, path)) continue;
      const rights = source instanceof Share ? source.rightsAt(path, area.setter) : () => true;
      const readers = new Set(PEOPLE.filter((person) => admits(area.access, person) && rights(person)));
      const text = source.textAt(path);
      const reading = { path, text, area: area.path, access: area.access, rights, readers };
      this.#readings.set(`${path} ${text}`, reading);
      this.#lastRead.push(reading);
    }
  }

  afterAccessEdit(areas: AreaSetting[], edited: string): void {
    for (const reading of this.#readings.values()) {
      const area = areaAt(areas, reading.area);
      if (area.path !== reading.area || !reading.area.startsWith(edited)) continue;
      reading.access = area.access;
      for (const person of PEOPLE) {
        if (admits(area.access, person) && reading.rights(person)) reading.readers.add(person);
      }
    }
  }

  /** For a server with these areas. `path` is absent where an answer names no document. */
  mayGetIndexed(person, areas: AreaSetting[], text: string, path?: string): boolean {
    return [...this.#readings.values()].some((reading) => {
      if (reading.text !== text || (path ?? reading.path) !== reading.path) return false;
      return reading.readers.has(person) && this.#isServed(person, areas, reading.path);
    });
  }

  /** The texts that runs have read and that this person must not learn. */
  secretsFrom(person, areas: AreaSetting[]): string[] {
    const texts = new Set([...this.#readings.values()].map(({ text }) => text));
    return [...texts].filter((text) => !this.mayGetIndexed(person, areas, text));
  }

  /** `/file` sends what is on disk now, so the rights of now decide. */
  mayGetFile(person, areas: AreaSetting[], text: string, path: string): boolean {
    const { source } = this;
    if (!(source instanceof Share) || source.textAt(path) !== text || !this.#isServed(person, areas, path))
      return false;
    const wasRead = this.mayGetIndexed(person, areas, text, path);
    return (
      (wasRead || !this.#isStray(areas, path)) && source.rightsAt(path, areaAt(areas, path).setter)(person)
    );
  }

  /** What must be found after a complete run, so that showing nothing does not pass the test. */
  mustFind(person, areas: AreaSetting[]): string[] {
    const visible = this.#lastRead.filter(({ text, path }) => this.mayGetIndexed(person, areas, text, path));
    return visible.map(({ text }) => text);
  }

  #isServed(person, areas: AreaSetting[], path: string): boolean {
    const { access, excludes } = areaAt(areas, path);
    return admits(access, person) && !excludes && ![...this.hidden].some((prefix) => path.startsWith(prefix));
  }

  /** It lies in a closed area's folder, which a rename or a mistyped path has left in a more open area. */
  #isStray(areas: AreaSetting[], path: string): boolean {
    const { source } = this;
    if (!(source instanceof Share)) return false;
    const around = areaAt(areas, path);
    return areas.some((closed) => {
      if (!closed.access || !admitsMore(around.access, closed.access)) return false;
      const folder = this.#closedFolders.get(closed.path);
      const nowAt = source.folders.find((each) => source.nodes.get(each) === folder);
      const isMistyped =
        closed.path !== closed.path.toLowerCase() &&
        admitsMore(areaAt(areas, closed.path.slice(0, -1)).access, closed.access);
      const place = isMistyped ? closed.path.toLowerCase() : nowAt;
      return place !== undefined && path.startsWith(place) && !around.path.startsWith(place);
    });
  }

  #followClosedFolders(share: Share, areas: AreaSetting[]): void {
    const closed = areas.filter(({ access }) => Array.isArray(access));
    for (const path of this.#closedFolders.keys()) {
      if (!closed.some((area) => area.path === path)) this.#closedFolders.delete(path);
    }
    for (const { path, access } of closed) {
      const old = share.folders.find((each) => share.nodes.get(each) === this.#closedFolders.get(path));
      const isGuarded = areas.some(
        (outer) => path.startsWith(outer.path) && admitsMore(areaAt(areas, outer.path).access, access),
      );
      const around = old !== undefined && areaAt(areas, old);
      const liesInTheOpen = isGuarded && around && around.path !== old && admitsMore(around.access, access);
      if (share.nodes.has(path) && !liesInTheOpen) this.#closedFolders.set(path, share.nodes.get(path));
    }
  }
}
