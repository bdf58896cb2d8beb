// Real database servers, each in a folder of its own, on a port that the system chose.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { freePort, serverFolder, startDaemon } from './daemons.js';

export const PASSWORD = 'p@ss/w0rd#1';

export interface DatabaseServer {
  readonly url: string;
  execute(sql: string): string;
  /** Ends the reader's connections from the server's side. */
  cutReader(): void;
}

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });

export async function startPostgres(): Promise<DatabaseServer> {
  const folder = serverFolder({ password: PASSWORD });
  chmodSync(folder, 0o777);
  const programs = `/usr/lib/postgresql/${readdirSync('/usr/lib/postgresql').at(-1)}/bin`;
  // PostgreSQL refuses to run as root.
  const asUser =
    process.getuid?.() === 0 ? ['setpriv', '--reuid=postgres', '--regid=postgres', '--clear-groups'] : [];
  const data = join(folder, 'data');
  const access = [
    '--auth-local=trust',
    '--auth-host=scram-sha-256',
    '-U',
    'reader',
    `--pwfile=${folder}/password`,
  ];
  run(
    'env',
    '-C',
    folder,
    ...asUser,
    `${programs}/initdb`,
    '--no-sync',
    '-E',
    'UTF8',
    '--no-locale',
    ...access,
    data,
  );
  const port = await freePort();
  const listening = ['-h', '127.0.0.1', '-p', `${port}`, '-k', folder];
  await startDaemon(port, 'env', [...asUser, `${programs}/postgres`, '-F', '-D', data, ...listening]);
  const execute = (sql: string) =>
    run(`${programs}/psql`, '-h', folder, '-p', `${port}`, '-U', 'reader', '-Atc', sql, 'postgres');
  await expect.poll(() => execute('SELECT 1'), { timeout: 30_000 }).toBe('1\n');
  return {
    url: `postgres://reader:${PASSWORD}@127.0.0.1:${port}/postgres`,
    execute,
    cutReader: () =>
      execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'yserver'"),
  };
}

export async function startMariaDb(): Promise<DatabaseServer> {
  const folder = serverFolder();
  const user = process.getuid?.() === 0 ? ['--user=root'] : [];
  const common = ['--no-defaults', `--datadir=${folder}/data`, '--innodb-log-file-size=8M', ...user];
  run('mariadb-install-db', ...common, '--auth-root-authentication-method=normal', '--skip-test-db');
  const port = await freePort();
  const socket = `--socket=${folder}/socket`;
  await startDaemon(port, 'mariadbd', [
    ...common,
    socket,
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    '--character-set-server=utf8mb4',
  ]);
  const query = (sql: string) =>
    run('mariadb', '--no-defaults', socket, '-uroot', '--default-character-set=utf8mb4', '-Ne', sql);
  await expect.poll(() => query('SELECT 1'), { timeout: 30_000 }).toBe('1\n');
  query(`CREATE DATABASE desk; GRANT ALL ON desk.* TO reader@'%' IDENTIFIED BY '${PASSWORD}'`);
  return {
    url: `mysql://reader:${PASSWORD}@127.0.0.1:${port}/desk`,
    execute: (sql) => query(`USE desk; ${sql}`),
    cutReader: () => query('KILL USER reader'),
  };
}
