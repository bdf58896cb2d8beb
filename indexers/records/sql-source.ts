import { parse } from 'node:path';
import { resolvePath } from '../../config/paths.js';
import { seconds, section, text } from '../../config/schema/values.js';
import { readableUrl, recordPrefix } from '../../src/core/url.js';
import { digest } from '../digest.js';
import { defineSource, inTurn } from '../source.js';
import type { RecordStream } from './records.js';
import type { SqlConnection } from './sql-drivers.js';

/** The password runs to the last `@`, so that one from the environment may hold `@`, `/`, `?` or `#`. */
const SERVER_URL = /^(postgres(?:ql)?|mysql|mariadb):\/\/(?:([^:/]*)(?::(.*))?@)?([^@]*)$/is;
const SQLITE_URL = /^sqlite3?:(?:\/\/)?(.+)$/i;
const CHECK_SECONDS = 15;
const URL_FORMS = 'postgres://USER:PASSWORD@HOST/DATABASE, the same with mysql://, or sqlite:PATH';

const sqlSchema = section({
  Url: text.describe(`The database: ${URL_FORMS}.`),
  Query: text.describe('Selects id, and any of title, text, url, modified, access and attributes.'),
  Timeout: seconds(1).default(300).describe('How long to wait for the next rows, in seconds.'),
});

interface SqlOptions {
  readonly connection: SqlConnection;
  readonly query: string;
  readonly timeout: number;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function connectionOf(written: string, configFolder: string): SqlConnection | undefined {
  const [, path] = SQLITE_URL.exec(written.trim()) ?? [];
  if (path) return { driver: 'sqlite', address: resolvePath(configFolder, path), password: '' };

  const [, scheme, user, typedPassword = '', rest] = SERVER_URL.exec(written.trim()) ?? [];
  if (!scheme) return undefined;
  const driver = /^postgres/i.test(scheme) ? 'postgres' : 'mysql';
  const password = decoded(typedPassword);
  const login = user ? `${encodeURIComponent(decoded(user))}:${encodeURIComponent(password)}@` : '';
  // PostgreSQL's URL of a socket has no host, which no URL with a user may lack.
  const address = `${driver}://${login}${rest.startsWith('/') ? 'localhost' : ''}${rest}`;
  return URL.canParse(address) ? { driver, address, password } : undefined;
}

function databaseName({ driver, address }: SqlConnection): string {
  return (
    (driver === 'sqlite' ? parse(address).name : readableUrl(new URL(address).pathname.slice(1))) || driver
  );
}

async function streamOf({ connection, query, timeout }: SqlOptions): Promise<RecordStream> {
  const { queryRecords } = await import('./sql-drivers.js');
  return {
    subject: 'The query',
    open: (signal) => queryRecords(connection, query, signal),
    timeoutSeconds: timeout,
    secrets: [connection.password, encodeURIComponent(connection.password)],
  };
}

/** The rows of a query to PostgreSQL, MySQL, MariaDB or SQLite. */
export const sqlSource = defineSource({
  name: 'sql',
  keys: { Sql: sqlSchema.optional().describe('Index the rows of a query.') },
  rootsOf({ sql }, { name, configFolder, refuse }) {
    if (!sql) return [];
    const connection =
      connectionOf(sql.url, configFolder) ?? refuse('Sql', `needs a Url such as ${URL_FORMS}`);
    const options = { connection, query: sql.query, timeout: sql.timeout };
    const origin = digest(connection.driver, databaseName(connection), sql.query);
    return [{ prefix: recordPrefix(name ?? databaseName(connection)), origin, options }];
  },
  howRead: 'read from a database',
  hasOwnRights: () => true,
  async check({ sourceOptions }) {
    const { connection, query } = sourceOptions as SqlOptions;
    const { firstRecordsOf } = await import('./records.js');
    const [record] = await firstRecordsOf(await streamOf({ connection, query, timeout: CHECK_SECONDS }));
    if (!record) return 'the query runs, and gives no row';
    const fields = Object.keys(record).filter((name) => name !== 'attributes');
    return `the query gives ${[...fields, ...Object.keys(record.attributes ?? {})].join(', ')}`;
  },
  scan: inTurn<SqlOptions>(async (sink) => {
    const { feedRecords } = await import('./records.js');
    await feedRecords(sink, await streamOf(sink.options));
  }),
});
