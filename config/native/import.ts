import { existsSync } from 'node:fs';
import { basename, dirname, resolve, win32 } from 'node:path';
import { Document, isScalar, visit } from 'yaml';
import { messageOf } from '../../src/core/errors.js';
import { parseConfig } from '../load.js';
import { readTextFile } from '../text-file.js';
import {
  areasWithDefaults,
  type DataSource,
  renameClashingSets,
  translateDataSource,
} from './data-source.js';
import { databaseAreasOf, isDatabase } from './database.js';
import { type ConfigDirective, emptySection, type Section } from './section.js';
import { parseNative } from './syntax.js';
import { type Note, Translation } from './translation.js';
import { compact, numberOf, pathOf, textOf, type Written } from './values.js';

export interface ImportedConfig {
  /** The text of `server.config.yml`. */
  readonly config: string;
  /** What has no equivalent or was read one way of several, with its place in the native file. */
  readonly notes: readonly Note[];
  /** What has to be changed in `config` before it loads, with its lines. */
  readonly errors: readonly string[];
}

interface Collection {
  readonly id?: string;
  readonly indexDir?: string;
  readonly sources: DataSource[];
  readonly databaseAreas: Written[];
}

/** One section with the contents of several. */
function joined(parts: readonly Section[]): Section {
  const directives = parts.flatMap((part) => part.directives);
  return { ...parts[0], directives, sections: parts.flatMap((part) => part.sections) };
}

class Importer {
  private readonly translation = new Translation();
  private readonly files: Section[] = [];

  async translate(file: string): Promise<{ settings: Written; notes: Note[] }> {
    const { translation } = this;
    const root = await this.read(file);
    const server = joined([emptySection('Server', root.location), ...translation.sections(root, 'Server')]);
    const collections = await this.collectionsOf(root, translation.directive(server, 'WorkDir'));
    const settings = {
      Server: this.serverOf(server, collections[0]?.id),
      IndexDir: collections[0]?.indexDir,
      ...contentOf(collections),
    };
    for (const parsed of this.files) translation.noteLeftovers(parsed);
    const notes = translation.notes.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
    return { settings: compact(settings) ?? {}, notes };
  }

  private async read(file: string): Promise<Section> {
    const root = parseNative(await readTextFile(file), file);
    this.files.push(root);
    return root;
  }

  private serverOf(server: Section, collection: string | undefined): Written | undefined {
    const { translation } = this;
    const users = translation.sections(server, 'Authorization').map((login) => {
      const password = translation.directive(login, 'UserPassword');
      return {
        Name: textOf(translation.directive(login, 'UserName')),
        PasswordHash:
          password && translation.secret(password, ['admin password hash'], 'what "yserver password" prints'),
        Groups: ['admin'],
      };
    });
    return compact({
      Host: translation.directive(server, 'IPAddress')?.value,
      Port: numberOf(translation.directive(server, 'Port'), translation),
      Collection: collection,
      Users: users,
    });
  }

  /** In the oldest layout the file itself is the collection. */
  private async collectionsOf(
    root: Section,
    serverWorkDir: ConfigDirective | undefined,
  ): Promise<Collection[]> {
    const { translation } = this;
    const declared = translation.sections(root, 'Collection');
    const sections = declared.length > 1 ? declared : [joined([...declared, root])];
    const collections: Collection[] = [];
    for (const section of sections) {
      const isFirst = collections.length === 0;
      if (!isFirst) {
        translation.note(section, 'this collection joins the first in one index; "area:" tells them apart');
      }
      if (/^(no|false|0)$/i.test(translation.attribute(section, 'autostart') ?? '')) {
        translation.note(section, 'autostart="no" has no equivalent: every area is searchable');
      }
      const workDir = translation.directive(section, 'WorkDir') ?? serverWorkDir;
      const { sources, databaseAreas } = await this.dataSourcesOf(section, workDir);
      collections.push({
        id: translation.attribute(section, 'id') || undefined,
        indexDir: isFirst
          ? pathOf(translation.directive(section, 'IndexDir'), workDir, translation)
          : undefined,
        databaseAreas,
        sources: sources.map((source) => translateDataSource(source, workDir, translation)),
      });
    }
    return collections;
  }

  /** The collection's own keys count as part of its first source. */
  private async dataSourcesOf(collection: Section, workDir: ConfigDirective | undefined) {
    const { translation } = this;
    const withWebds = (section: Section) => [section, ...translation.sections(section, 'Webds')];
    const sources: Section[] = [];
    const databaseAreas: Written[] = [];
    for (const source of ['DataSrc', 'DataSource'].flatMap((name) =>
      translation.sections(collection, name),
    )) {
      const id = translation.attribute(source, 'id');
      const parts = [source, ...(await this.linkedFileOf(source, workDir))];
      if (parts.some(isDatabase)) databaseAreas.push(...databaseAreasOf(joined(parts), id, translation));
      else sources.push(joined(parts.flatMap(withWebds)));
    }
    const first = joined([...withWebds(collection), ...sources.slice(0, 1)]);
    return { sources: [first, ...sources.slice(1)], databaseAreas };
  }

  /** The file that `Config` names. It is also looked for beside the main one, as after a move. */
  private async linkedFileOf(source: Section, workDir: ConfigDirective | undefined): Promise<Section[]> {
    const link = this.translation.directive(source, 'Config');
    if (!link) return [];
    const folder = dirname(link.location.file);
    const candidates = [pathOf(link, workDir, new Translation()) ?? '', win32.basename(link.value)];
    const found = candidates.map((path) => resolve(folder, path)).find(existsSync);
    if (!found) this.translation.note(link, `${link.value} was not found, so its settings are left out`);
    return found ? [await this.read(found)] : [];
  }
}

function contentOf(collections: readonly Collection[]): Written {
  const sources = collections.flatMap((collection) => collection.sources);
  renameClashingSets(sources);
  const hasOneSource = sources.length === 1;
  const areas = collections.flatMap(({ id, sources }) =>
    sources
      .flatMap((source) => (hasOneSource ? source.areas : areasWithDefaults(source)))
      .map((area) => compact({ Name: id, ...area }) ?? {}),
  );
  return {
    HttpOptions: Object.fromEntries(sources.flatMap((source) => source.httpOptions)),
    DefaultAreaOptions: hasOneSource ? sources[0].defaults : undefined,
    IndexedArea: [...areas, ...collections.flatMap(({ databaseAreas }) => databaseAreas)],
    DocFormat: sources.flatMap((source) => source.docFormats),
  };
}

function toYaml(settings: Written, file: string): string {
  const document = new Document(settings, { aliasDuplicateObjects: false });
  document.commentBefore = ` Translated from ${basename(file)} by "yserver import-config".`;
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every((item) => isScalar(item) && /^\w+$/.test(String(item.value)));
    },
  });
  return document.toString({ lineWidth: 0, singleQuote: true, flowCollectionPadding: false });
}

/** Secrets are not at hand, so any text stands in for them. */
async function errorsOf(config: string): Promise<string[]> {
  const names = [...config.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, 'secret']);
  try {
    await parseConfig(config, 'server.config.yml', Object.fromEntries(names));
    return [];
  } catch (error) {
    return messageOf(error).split('\n');
  }
}

/** Translates a native config of Yandex.Server. A mistake in its syntax is a `YserverError`. */
export async function importNativeConfig(file: string): Promise<ImportedConfig> {
  const { settings, notes } = await new Importer().translate(file);
  const config = toYaml(settings, file);
  return { config, notes, errors: await errorsOf(config) };
}
