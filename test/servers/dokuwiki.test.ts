// Needs Debian's dokuwiki and php-cli.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawlerFor } from '../support/crawler.js';
import { writeFiles } from '../support/folders.js';
import { freePort, serverFolder, startDaemon } from './daemons.js';

const PASSWORD = 'wiki-key';
const DATA_FOLDERS = 'attic cache index locks log media media_attic media_meta meta pages tmp';

/** Debian's DokuWiki with settings and pages of its own, closed to all but its users. */
async function startWiki() {
  const port = await freePort();
  const folder = serverFolder({
    'prepend.php': "<?php define('DOKU_CONF', __DIR__ . '/');",
    'local.php': "<?php $conf['savedir'] = __DIR__ . '/data'; $conf['useacl'] = 1; $conf['updatecheck'] = 0;",
    'acl.auth.php': '* @ALL 0\n* @user 8\nboard:* @user 0\n',
    'users.auth.php': `robot:${createHash('md5').update(PASSWORD).digest('hex')}:Robot:robot@example.test:user\n`,
    'data/pages/start.txt': '====== Welcome ======\n[[hr:leave]] [[it:vpn]] [[board:plan]] [[unwritten]] ',
    'data/pages/hr/leave.txt': '====== Отпуска ======\nЗаявление на отпуск подают за две недели. [[:start]]',
    'data/pages/it/vpn.txt': '====== Remote access ======\nInstall the tunnel client.',
    'data/pages/board/plan.txt': '====== Plan ======\nThe merger is secret.',
  });
  for (const name of DATA_FOLDERS.split(' ')) mkdirSync(join(folder, 'data', name), { recursive: true });
  const settings = [
    '-d',
    `auto_prepend_file=${folder}/prepend.php`,
    '-d',
    `session.save_path=${folder}/data/tmp`,
  ];
  await startDaemon(port, 'php', [...settings, '-S', `127.0.0.1:${port}`, '-t', '/usr/share/dokuwiki']);
  return { url: `http://127.0.0.1:${port}/`, data: join(folder, 'data') };
}

test('a DokuWiki behind its login is indexed, left untouched, and kept up to date', async () => {
  const wiki = await startWiki();
  const Login = { Url: `${wiki.url}doku.php?do=login`, Fields: { u: 'robot', p: PASSWORD } };
  // DokuWiki marks a page noindex and nofollow for five days after each edit.
  const obedient = crawlerFor({ HttpPrefix: wiki.url, HttpOptions: { Login }, Options: ['AllowMetaRobots'] });
  await obedient.index();
  expect(await obedient.paths()).toEqual([]);
  const crawler = crawlerFor({ HttpPrefix: wiki.url, HttpOptions: { Login } });

  const first = await crawler.index();
  expect(first).toMatchObject({ status: 0 });
  expect(await crawler.find('заявление')).toEqual(['/doku.php?id=hr:leave']);
  expect(await crawler.find('merger')).toEqual([]);
  expect(readdirSync(join(wiki.data, 'locks'))).toEqual([]);

  writeFiles(wiki.data, { 'pages/hr/leave.txt': '====== Отпуска ======\nГрафик утверждают в декабре.' });
  rmSync(join(wiki.data, 'pages/it/vpn.txt'));
  const second = await crawler.index();
  expect(second).toMatchObject({ status: 0 });
  expect(await crawler.find('график')).toEqual(['/doku.php?id=hr:leave']);
  expect(await crawler.find('tunnel')).toEqual([]);
});

test('without its login, or with a wrong password, the run fails and says why', async () => {
  const wiki = await startWiki();
  const Login = { Url: `${wiki.url}doku.php?do=login`, Fields: { u: 'robot', p: 'wrong' } };
  for (const [HttpOptions, said] of [
    [{}, /credentials|login form/],
    [{ Login }, /did not accept/],
  ]) {
    const result = await crawlerFor({ HttpPrefix: wiki.url, HttpOptions }).index();
    expect(result).toMatchObject({ status: 1, report: expect.stringMatching(said) });
  }
});
