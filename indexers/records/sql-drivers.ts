/** Streams the rows of one query from each kind of database, over a connection that cannot write. */
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { Database } from '../../src/catalog/database.js';
import { codeOf, networkReasonOf } from '../../src/core/errors.js';
import { loadOptional } from '../../src/core/optional.js';
import type { SourceRecord } from './records.js';

const CONNECT_MILLISECONDS = 30_000;
/** Rows may be large, so few are held at once. */
const BATCH_ROWS = 250;
/** While the indexer catches up, the server waits to send. MySQL would give up after a minute. */
const MYSQL_PATIENCE_SECONDS = 3600;
const FIELDS = new Set(['id', 'title', 'text', 'url', 'modified', 'access']);

export interface SqlConnection {
  readonly driver: 'postgres' | 'mysql' | 'sqlite';
  /** A URL with the password in it, or the path of a file. */
  readonly address: string;
  readonly password: string;
}

type Row = Record<string, unknown>;
type Driver = (address: string, query: string, signal: AbortSignal) => AsyncIterable<Row[]>;

async function* inBatches(rows: AsyncIterable<Row> | Iterable<Row>): AsyncIterable<Row[]> {
  const batch: Row[] = [];
  for await (const row of rows) {
    if (batch.push(row) === BATCH_ROWS) yield batch.splice(0);
  }
  yield batch;
}

async function* queryPostgres(connectionString: string, query: string, signal: AbortSignal) {
  const [{ Client }, { default: Cursor }] = await Promise.all([import('pg'), import('pg-cursor')]);
  const client = new Client({
    connectionString,
    connectionTimeoutMillis: CONNECT_MILLISECONDS,
    fallback_application_name: 'yserver',
  });
  // A lost connection also fails the next read.
  client.on('error', () => {});
  signal.addEventListener('abort', () => client.connection.stream.destroy());
  try {
    await client.connect();
    await client.query('BEGIN READ ONLY');
    const cursor = client.query(new Cursor<Row>(query));
    for (let rows = await cursor.read(BATCH_ROWS); rows.length > 0; ) {
      // The server prepares the next rows while these are indexed.
      const next = cursor.read(BATCH_ROWS);
      next.catch(() => {});
      yield rows;
      rows = await next;
    }
  } finally {
    await client.end();
  }
}

async function* queryMysql(uri: string, query: string, signal: AbortSignal) {
  const { default: mysql } = await loadOptional('mysql2', 'Reading MySQL or MariaDB', () => import('mysql2'));
  const connection = mysql.createConnection({
    uri,
    connectTimeout: CONNECT_MILLISECONDS,
    // By default, a large BIGINT is rounded.
    supportBigNumbers: true,
    flags: ['-LOCAL_FILES'],
  });
  connection.on('error', () => {});
  signal.addEventListener('abort', () => connection.destroy());
  const execute = promisify<string>(connection.query.bind(connection));
  await execute(`SET SESSION net_write_timeout = ${MYSQL_PATIENCE_SECONDS}`);
  await execute('SET SESSION TRANSACTION READ ONLY');
  const rows = connection.query(query).stream({ highWaterMark: BATCH_ROWS });
  // The driver reports a lost connection to the connection alone.
  connection.on('error', (error) => rows.destroy(error));
  yield* inBatches(rows);
  await promisify(connection.end.bind(connection))();
}

async function* querySqlite(file: string, query: string) {
  if (!existsSync(file)) throw new Error(`${file} does not exist`);
  let database: Database | undefined;
  try {
    database = new Database(file, { readOnly: true });
    const statement = database.prepare<Row>(query);
    statement.setReadBigInts(true);
    yield* inBatches(statement.iterate());
  } catch (error) {
    // That message would advise building the index again.
    throw codeOf(error) === 'catalog-damaged'
      ? new Error(`${file} is damaged, or is no SQLite database`)
      : error;
  } finally {
    database?.close();
  }
}

const DRIVERS: Record<SqlConnection['driver'], Driver> = {
  postgres: queryPostgres,
  mysql: queryMysql,
  sqlite: querySqlite,
};

/** Columns are known by their names in any letter case. Those that are no field of a record are its attributes. */
function recordOf(row: Row): SourceRecord {
  const attributes: Row = {};
  const record: Row = { attributes };
  for (const [column, value] of Object.entries(row)) {
    const name = column.toLowerCase();
    (FIELDS.has(name) ? record : attributes)[name] = value;
  }
  if ('id' in record) return record;
  throw new Error(
    `it has no column named id, only ${Object.keys(row).join(', ')}; name the key so with AS id`,
  );
}

export async function* queryRecords({ driver, address }: SqlConnection, query: string, signal: AbortSignal) {
  try {
    for await (const rows of DRIVERS[driver](address, query, signal)) yield rows.map(recordOf);
  } catch (error) {
    const reason = networkReasonOf(error);
    throw reason ? new Error(`${new URL(address).host}: ${reason}`, { cause: error }) : error;
  }
}
