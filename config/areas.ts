import { dirname } from 'node:path';
import type { Attributes } from '../src/core/document.js';
import { readableUrl } from '../src/core/url.js';
import { defaultName, findRoots, type Root } from './area-roots.js';
import type { Area, HttpOptions, UrlRule } from './config.js';
import { withExcludeKeys } from './exclusion.js';
import { hintFor } from './nearest.js';
import { findNestings, type Nesting } from './nesting.js';
import { TLS_FILES, withPaths } from './paths.js';
import { AREA_DEFAULTS, type AreaOptions, MODES } from './schema/area.js';
import { httpOptionsSchema } from './schema/http-options.js';
import type { Settings } from './schema/root.js';
import type { ConfigSource, Path } from './source.js';

/** What an area hands down to those nested in it. */
type Inherited = Omit<
  Area,
  | 'prefix'
  | 'folder'
  | 'origin'
  | 'startUrls'
  | 'sitemaps'
  | 'source'
  | 'sourceOptions'
  | 'signsIn'
  | 'excludeKey'
  | 'location'
>;

/** Options as written at one path of the file, for the area with this prefix. */
interface Layer {
  readonly options: AreaOptions;
  readonly path: Path;
  readonly prefix: string;
}

function withoutUnset<T extends object>(values: T): { [Key in keyof T]?: Exclude<T[Key], undefined> } {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as never;
}

function addAttributes(inherited: Attributes, own: Attributes = {}): Attributes {
  const sum = new Map(Object.entries(inherited));
  for (const [written, values] of Object.entries(own)) {
    const name = written.toLowerCase();
    sum.set(name, [...new Set([...(sum.get(name) ?? []), ...values])]);
  }
  return Object.fromEntries(sum);
}

function accessOf(groups: readonly string[]): Area['access'] {
  return groups.some((group) => group.toLowerCase() === 'everyone') ? 'Everyone' : groups;
}

/** Appends a path to a display prefix, with the kind of slash that the prefix uses. */
function extendDisplayPrefix(displayPrefix: string, pathBelow: string): string {
  const slash = /\\|^[a-z]:$/i.test(displayPrefix) ? '\\' : '/';
  const segments = readableUrl(pathBelow).split('/').filter(Boolean);
  return [displayPrefix.replace(/[/\\]$/, ''), ...segments, ''].join(slash);
}

class AreaResolver {
  private readonly defaultHttp = httpOptionsSchema.parse({});
  private readonly areas = new Map<Root, Area>();

  constructor(
    private readonly settings: Settings,
    private readonly source: ConfigSource,
    private readonly nestings: ReadonlyMap<Root, Nesting>,
  ) {}

  areaAt(root: Root): Area {
    const area = this.areas.get(root) ?? this.resolve(root);
    this.areas.set(root, area);
    return area;
  }

  private resolve(root: Root): Area {
    const { prefix, folder, sitemaps, path, sourceType } = root;
    const nesting = this.nestings.get(root);
    const inherited = nesting ? this.handDown(nesting, prefix) : this.defaultsFor(root);
    const startUrls = folder ? [] : [...new Set(root.startUrls)];
    const options = this.apply(inherited, root);
    const outer = nesting && this.areaAt(nesting.outer);
    return {
      ...options,
      excludeKey: '',
      source: sourceType.name,
      // A change that has been acknowledged is never left aside.
      ...(sourceType.isLive && { update: 'Changed' }),
      sourceOptions: {
        ...(outer?.source === sourceType.name && outer.sourceOptions),
        ...withoutUnset(root.sourceOptions),
      },
      signsIn: sourceType.signsIn?.(options) ?? false,
      prefix,
      folder,
      origin: root.origin,
      startUrls,
      sitemaps,
      location: this.source.locate(path),
    };
  }

  private handDown({ outer: outerRoot, prefixInside }: Nesting, prefix: string): Inherited {
    const outer = this.areaAt(outerRoot);
    const displayPrefix =
      outer.displayPrefix &&
      extendDisplayPrefix(outer.displayPrefix, prefixInside.slice(outer.prefix.length));
    if (prefixInside === prefix) return { ...outer, displayPrefix };

    const rebased = (rule: UrlRule): UrlRule => ({
      ...rule,
      base: prefix,
      pathToBase: (rule.pathToBase ?? '') + prefixInside.slice(rule.base.length),
    });
    return {
      ...outer,
      displayPrefix,
      include: outer.include.map(rebased),
      exclude: outer.exclude.map(rebased),
    };
  }

  private defaultsFor(root: Root): Inherited {
    const builtIn = {
      ...AREA_DEFAULTS,
      name: defaultName(root),
      schedule: this.settings.schedule,
      http: this.defaultHttp,
      accessFrom: root.prefix,
    };
    const { defaultAreaOptions: options } = this.settings;
    return this.apply(builtIn, { options, path: ['DefaultAreaOptions'], prefix: root.prefix });
  }

  private apply(inherited: Inherited, layer: Layer): Inherited {
    const { options: own } = layer;
    const { mode, metaRobots } = own.options ?? {};
    const overrides = withoutUnset({
      name: own.name,
      ...(mode && MODES[mode]),
      obeyMetaRobots: metaRobots && metaRobots === 'AllowMetaRobots',
      metaRobotsIsExplicit: metaRobots && true,
      preset: own.preset,
      render: own.render,
      followActionLinks: own.followActionLinks,
      update: own.update,
      schedule: own.schedule,
      fileRights: own.fileRights,
      http: this.httpOptions(layer),
      robotsDialect: own.robotsDialect,
      charset: own.charset,
      metaAttributes: own.metaAttributes?.map((name) => name.toLowerCase()),
      include: this.rules(own.include, 'Include', layer),
      content: own.content,
      remove: own.remove,
      weight: own.weight,
      displayPrefix: own.displayPrefix && extendDisplayPrefix(own.displayPrefix, ''),
      ...(own.access && { access: accessOf(own.access), accessIsExplicit: true, accessFrom: layer.prefix }),
    });
    return {
      ...inherited,
      ...overrides,
      attributes: addAttributes(inherited.attributes, own.attributes),
      exclude: [...inherited.exclude, ...(this.rules(own.exclude, 'Exclude', layer) ?? [])],
    };
  }

  private rules(items: AreaOptions['include'], key: string, { path, prefix }: Layer): UrlRule[] | undefined {
    return items?.map((item, position) => ({
      kind: typeof item === 'string' ? 'pattern' : 'regex',
      text: typeof item === 'string' ? item : item.regex,
      base: prefix,
      location: this.source.locate([...path, key, position]),
    }));
  }

  private httpOptions({ options: { httpOptions }, path }: Layer): HttpOptions | undefined {
    const set = typeof httpOptions === 'string' ? this.namedSet(httpOptions, path) : httpOptions;
    if (!set) return undefined;
    const folder = dirname(this.source.file);
    const authorization = set.authorization && withPaths(folder, set.authorization, ['keytab']);
    return { ...withPaths(folder, set, TLS_FILES), ...(authorization && { authorization }) };
  }

  private namedSet(wanted: string, path: Path): HttpOptions {
    const names = Object.keys(this.settings.httpOptions);
    const found = names.find((name) => name.toLowerCase() === wanted.toLowerCase());
    if (found !== undefined) return this.settings.httpOptions[found];
    const hint = names.length > 0 ? hintFor(wanted, names) : 'there is none under the top-level HttpOptions';
    throw this.source.error({
      path: [...path, 'HttpOptions'],
      message: `names no known set; ${hint}`,
    });
  }
}

/** Gives each area what it inherits from the area around it, or else from `DefaultAreaOptions`. */
export function resolveAreas(settings: Settings, source: ConfigSource): Area[] {
  const roots = findRoots(settings, source);
  const nestings = findNestings(roots);
  const resolver = new AreaResolver(settings, source, nestings);
  const outers = new Map(
    [...nestings].map(([root, { outer }]) => [resolver.areaAt(root), resolver.areaAt(outer)]),
  );
  return withExcludeKeys(
    roots.map((root) => resolver.areaAt(root)),
    (area) => outers.get(area),
  );
}
