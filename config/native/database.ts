/**
 * Yandex.Server read a database with two queries: `UrlQuery` listed the keys, and `DocQuery` fetched one
 * record for each. `Sql` has one query, which can be made of the two where both are plain.
 */
import { escapeReferences } from '../environment.js';
import { type ConfigDirective, isNamed, type Section } from './section.js';
import type { Translation } from './translation.js';
import type { Written } from './values.js';

const SELECT = /^select\s+(.+?)\s+from\s+([\w.`]+)(.*?);?$/is;
const COLUMN = /^[\p{L}\w.`]+$/u;
/** All that may follow the table in a `DocQuery` that only picks a record by its key. */
const BY_KEY = /^(?:\s+where(?:\s+(?:and\s+)?[\w.`]+\s*=\s*['"]?\$\d['"]?)+)?\s*$/i;

function hasQuery({ directives }: Section): boolean {
  return directives.some((directive) => isNamed(directive, 'UrlQuery'));
}

export function isDatabase(source: Section): boolean {
  return hasQuery(source) || source.sections.some(hasQuery);
}

/** Undefined unless the query selects bare columns. */
function plainSelect(query: ConfigDirective | undefined) {
  const [, list = '', table, rest] = SELECT.exec(query?.value.trim() ?? '') ?? [];
  const columns = list.split(',').map((column) => column.trim());
  return columns.every((column) => COLUMN.test(column)) ? { columns, table, rest } : undefined;
}

function joinedBy(separator: string, columns: readonly string[]): string {
  return columns.length === 1 ? columns[0] : `CONCAT_WS('${separator}', ${columns.join(', ')})`;
}

function queryOf(section: Section, urlQuery: ConfigDirective, translation: Translation): string {
  const docQuery = translation.directive(section, 'DocQuery');
  const [keys, record] = [plainSelect(urlQuery), plainSelect(docQuery)];
  const isOneTable = keys && record && keys.table === record.table && BY_KEY.test(record.rest);
  const texts = isOneTable ? record.columns.filter((column) => !keys.columns.includes(column)) : [];
  const title = texts.find((column) => /^`?(?:title|subject|name|header)`?$/i.test(column));
  const body = texts.filter((column) => column !== title);
  if (texts.length === 0) {
    const advice = 'select the key AS id, and add columns AS title and AS text to the Query';
    translation.note(docQuery ?? urlQuery, `the two queries could not be made into one: ${advice}`);
  }
  if (!keys) return urlQuery.value;
  const columns = [
    `${joinedBy('/', keys.columns)} AS id`,
    ...(title ? [`${title} AS title`] : []),
    ...(body.length > 0 ? [`${joinedBy('\\n\\n', body)} AS text`] : []),
  ];
  return `SELECT ${columns.join(', ')} FROM ${keys.table}${keys.rest}`;
}

function urlOf(source: Section, name: string, translation: Translation): string {
  const setting = (key: string) => translation.directive(source, key)?.value;
  const [user, port, base = ''] = ['User', 'Port', 'BaseName'].map(setting);
  const password = translation.directive(source, 'Password');
  const secret = password ? `:${translation.secret(password, [name, 'password'])}` : '';
  const login = user ? `${encodeURIComponent(user)}${secret}@` : '';
  const socket = setting('UnixSocket');
  const parameters = socket ? `?socketPath=${encodeURIComponent(socket)}` : '';
  if (base === '')
    translation.note(source, 'it names no MySQL database, and ODBC is not read: put the Url right');
  return `mysql://${login}${setting('HostName') ?? 'localhost'}${port ? `:${port}` : ''}/${encodeURIComponent(base)}${parameters}`;
}

/** One area for the source's own queries, and one for those of each section in it. */
export function databaseAreasOf(
  source: Section,
  id: string | undefined,
  translation: Translation,
): Written[] {
  const name = translation.directive(source, 'Name')?.value ?? id ?? 'database';
  translation.directive(source, 'Module');
  const Url = urlOf(source, name, translation);
  const sectionNames = new Set(source.sections.filter(hasQuery).map((section) => section.name));
  const holders = [
    source,
    ...[...sectionNames].flatMap((sectionName) => translation.sections(source, sectionName)),
  ];
  return holders.filter(hasQuery).flatMap((holder, position, all) => {
    const urlQuery = translation.directive(holder, 'UrlQuery');
    if (!urlQuery) return [];
    const Query = escapeReferences(queryOf(holder, urlQuery, translation));
    return [{ Name: all.length > 1 ? `${name}-${position + 1}` : name, Sql: { Url, Query } }];
  });
}
