import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { manyFiles, SHARE, send } from '../http/intranet.js';
import { runCli, runJson, startServer } from '../support/cli.js';
import { tempFolder, writeConfig, writeFiles } from '../support/folders.js';
import { page, startSite } from '../support/site.js';

const PATIENTLY = { timeout: 90_000, interval: 100 };

function share(settings = {}) {
  const cwd = tempFolder(manyFiles('share', 30, 'Parking'));
  writeConfig(cwd, { IndexedArea: SHARE, Workers: 1, ...settings });
  return { cwd };
}

async function indexedShare(settings = {}) {
  const options = share(settings);
  await runJson(['index'], options);
  return options;
}

const totalOf = async (server, text, headers = {}) =>
  (await send(`${server.url}/search?text=${text}`, { headers })).json().total;

test('with no index, serve says what to run', async () => {
  expect(await runCli(['serve', '--port', '0'], share())).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('yserver index'),
  });
});

test('serve answers as search --json does, prints a working admin token, and stops cleanly', async () => {
  const options = await indexedShare();
  const server = await startServer(options);
  expect((await send(`${server.url}/search?text=parking`)).json()).toEqual(
    await runJson(['search', 'parking'], options),
  );
  const [, token] = /Admin token: (\S+)/.exec(server.output.stderr);
  expect((await send(`${server.url}/admin`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(
    200,
  );
  const second = await runCli(['serve', '--port', new URL(server.url).port], options);
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining('the port is in use') });
  expect(await server.stop('SIGTERM')).toMatchObject({ status: 0, stdout: `Listening on ${server.url}\n` });
});

test('a hash from "password" signs in after SIGHUP; a broken config changes nothing; logs hold no secret', async () => {
  const options = await indexedShare();
  const server = await startServer(options);
  const PasswordHash = (await runCli(['password'], { input: '\ufeffopen sesame\r\n' })).stdout.trim();
  async function reload(settings, message) {
    writeConfig(options.cwd, settings);
    server.child.kill('SIGHUP');
    await expect.poll(() => server.output.stderr, PATIENTLY).toContain(message);
  }

  const Server = { LogLevel: 'debug', Users: { Name: 'olga', PasswordHash, Groups: 'hr' } };
  await reload({ IndexedArea: { ...SHARE, Access: 'hr' }, Server }, 'Reloaded');
  await reload({ IndexedArea: SHARE, Sever: {} }, 'not reloaded');
  const credentials = Buffer.from('olga:open sesame').toString('base64');
  expect(await totalOf(server, 'parking')).toBe(0);
  expect(await totalOf(server, 'parking', { authorization: `Basic ${credentials}` })).toBe(30);

  const { stderr } = await server.stop();
  const records = stderr
    .trim()
    .split('\n')
    .filter((line) => !line.startsWith('Admin '))
    .map((line) => JSON.parse(line));
  expect(records).toContainEqual(expect.objectContaining({ level: 'debug', route: '/search', status: 200 }));
  for (const secret of ['sesame', credentials, PasswordHash, 'parking']) expect(stderr).not.toContain(secret);
});

test('an empty password is refused', async () => {
  expect(await runCli(['password'], { input: '\n' })).toMatchObject({ status: 2, stdout: '' });
});

test('a full rebuild under 20 busy clients fails no request, and is searchable within two seconds', async () => {
  const options = await indexedShare({ Limits: { RequestsPerSecond: 0 } });
  const server = await startServer(options);
  const answers = new Set();
  let isLoaded = true;
  const clients = Array.from({ length: 20 }, async () => {
    while (isLoaded) {
      const response = await fetch(`${server.url}/search?text=parking`);
      answers.add(`${response.status} ${(await response.json()).total}`);
    }
  });

  writeFiles(options.cwd, { 'share/new.txt': 'Zeppelin' });
  await runJson(['index', '--full'], options);
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const total = await totalOf(server, 'zeppelin');
  isLoaded = false;
  await Promise.all(clients);
  expect(total).toBe(1);
  expect([...answers]).toEqual(['200 30']);
});

test.runIf(process.platform === 'linux')(
  'a server lets go of replaced segments, even with no further query',
  async () => {
    const options = await indexedShare();
    const server = await startServer(options);
    const descriptors = `/proc/${server.child.pid}/fd`;
    const openFiles = () => spawnSync('ls', ['-l', descriptors], { encoding: 'utf8' }).stdout;
    expect(await totalOf(server, 'parking')).toBe(30);
    const [oldSegment] = /[\w-]+\.yseg/.exec(openFiles());

    await runJson(['index', '--full'], options);
    await expect.poll(openFiles, PATIENTLY).not.toContain(oldSegment);
    expect(readdirSync(join(options.cwd, 'workindex', 'segments'))).not.toContain(oldSegment);
  },
);

test('with a Schedule, serve builds the first index and follows changes by itself', async () => {
  const options = share({ Schedule: '* * * * * *' });
  const server = await startServer(options);
  await expect.poll(() => totalOf(server, 'parking'), PATIENTLY).toBe(30);
  writeFiles(options.cwd, { 'share/new.txt': 'Zeppelin' });
  await expect.poll(() => totalOf(server, 'zeppelin'), PATIENTLY).toBe(1);
  expect((await server.stop()).status).toBe(0);
});

test('the indexer of a killed server dies with it', async () => {
  let hold;
  const held = new Promise((resolve) => {
    hold = (request) => new Promise(() => resolve(request.socket));
  });
  const site = await startSite({ '/': page('Welcome', '/slow'), '/slow': hold });
  const server = await startServer(
    share({ IndexedArea: { HttpPrefix: site.url('/') }, Schedule: '0 3 * * *' }),
  );
  const socket = await held;
  await server.stop('SIGKILL');
  await expect.poll(() => socket.destroyed, PATIENTLY).toBe(true);
});

test('in front of an OpenSearch that is down, serve starts with no local state and answers 503', async () => {
  const cluster = createServer((socket) => socket.destroy());
  await new Promise((resolve) => cluster.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void cluster.close());
  const options = share({ Engine: { OpenSearch: { Url: `http://127.0.0.1:${cluster.address().port}` } } });
  const server = await startServer(options);
  for (const path of ['/healthz', '/search?text=parking'])
    expect((await send(server.url + path)).status).toBe(503);
  const headers = { authorization: `Bearer ${/Admin token: (\S+)/.exec(server.output.stderr)[1]}` };
  expect((await send(`${server.url}/admin`, { headers })).text).toContain('This server only searches');
  expect((await server.stop()).status).toBe(0);
  expect(readdirSync(options.cwd).sort()).toEqual(['server.config.yml', 'share']);
});
