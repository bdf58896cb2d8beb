// A Samba share on which modes and POSIX ACLs decide. The server's own answers are the measure.
import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { lookUpAccount } from '../../src/http/access/accounts.js';
import { openSearcher } from '../../src/search/searcher.js';
import { serveIntranet } from '../http/intranet.js';
import { domainFile, LDAP, PASSWORD, startDomain, uniqueName } from '../support/domain.js';
import { makeConfig, writeFiles } from '../support/folders.js';
import { makeAccounts, readableBy, SmbOptions, seededRandom, sidOf } from '../support/share.js';

beforeAll(startDomain);

const SHARE = 'smb://127.0.0.1/unix/';
/** Samba makes it root, so that it can read whatever the rights are. */
const ADMINISTRATOR = { ...SmbOptions, UserName: 'Administrator' };

const idOf = (kind) => (sid) =>
  Number(execFileSync('wbinfo', [`--sid-to-${kind}`, sid], { encoding: 'utf8' }));

function unixFolder(files) {
  const name = uniqueName('test-');
  const onDisk = domainFile(`unix/${name}`);
  onTestFinished(() => rmSync(onDisk, { recursive: true, force: true }));
  writeFiles(onDisk, files);
  return { name, onDisk };
}

const settingsFor = (SmbPrefix) => ({
  IndexedArea: { SmbPrefix, SmbOptions: ADMINISTRATOR, Access: 'Everyone' },
  Server: { Ldap: LDAP },
});

test('each user finds exactly what the server lets them read, under random modes and ACLs', async () => {
  const random = seededRandom(Number(process.env.FAULT_SEED ?? 1));
  const { below, pick } = random;
  const { users, userSids, groupSids } = makeAccounts(8, random);
  const [uids, gids] = [userSids.map(idOf('uid')), groupSids.map(idOf('gid'))];
  const folders = ['.'];
  while (folders.length < 30) folders.push(join(pick(folders.slice(0, 8)), `d${folders.length}`));
  const files = Array.from({ length: 300 }, (_, number) => join(folders[number % 30], `f${number}.txt`));
  const { name, onDisk } = unixFolder(Object.fromEntries(files.map((path) => [path, `budget ${path}`])));

  for (const path of [...folders.slice(1), ...files]) {
    const granting = folders.includes(path)
      ? ['rwx', 'rwx', 'r-x', 'r-x', 'r-x', 'r-x', '--x', '--x']
      : ['r--', 'rw-', 'r--'];
    const bits = () => pick([...granting, folders.includes(path) ? 'r--' : '-w-', '---']);
    const owner = pick(uids);
    // A named group that lacks the right is refused ahead of the caller's other groups, so it is tested apart.
    const named = [
      `u:${pick(uids.filter((uid) => uid !== owner))}:${bits()}`,
      `g:${pick(gids)}:${pick(granting)}`,
    ];
    const entries = [`u::${bits()}`, `g::${bits()}`, `o::${bits()}`, ...named.filter(() => below(3) === 0)];
    chownSync(join(onDisk, path), owner, pick(gids));
    execFileSync('setfacl', ['--set', [...entries, 'm::rwx'].join(','), join(onDisk, path)]);
  }

  const config = await makeConfig(settingsFor(`${SHARE}${name}/`));
  expect(await runIndex(config)).toMatchObject({ added: files.length, complete: true });
  const searcher = await openSearcher(config);
  onTestFinished(() => searcher.close());
  const paths = files.map((path) => `${name}/${path}`);
  let readCount = 0;
  for (const user of users) {
    const caller = await lookUpAccount(config, user);
    const found = [];
    for (const path of paths) if (await searcher.findIndexed(SHARE + path, caller)) found.push(path);
    expect(found.sort(), user).toEqual(await readableBy(user, paths, 'unix'));
    readCount += found.length;
  }
  // Else the comparison would say little.
  expect(readCount / (paths.length * users.length)).toBeGreaterThan(0.1);
  expect(readCount / (paths.length * users.length)).toBeLessThan(0.9);
});

test('a closed folder guards its files above the area, through links, and in /file at once', async () => {
  const { name, onDisk } = unixFolder({
    'all/menu.txt': 'budget of the canteen',
    'all/team/notes.txt': 'budget of the team',
    'all/team/private.txt': 'budget without interns',
    'hr/pay.txt': 'budget of salaries',
    'hr/old/2020.txt': 'budget of the past',
  });
  const hr = idOf('gid')(sidOf('hr'));
  chownSync(join(onDisk, 'hr'), 0, hr);
  chmodSync(join(onDisk, 'hr'), 0o750);
  execFileSync('setfacl', [
    '-m',
    `g:${idOf('gid')(sidOf('interns'))}:-`,
    join(onDisk, 'all/team/private.txt'),
  ]);
  symlinkSync('../hr/pay.txt', join(onDisk, 'all/notice.txt'));
  symlinkSync('../hr/old', join(onDisk, 'all/old'));
  symlinkSync('../all', join(onDisk, 'hr/common'));

  const as = (user) => ({ authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}` });
  const find = async (site, user) => {
    const { results } = (await site.get('/search', { text: 'budget' }, as(user))).json();
    return results.map(({ address }) => address.split('\\').at(-1)).sort();
  };
  const open = await serveIntranet({}, settingsFor(`${SHARE}${name}/all/`));
  expect(await find(open, 'eng1')).toEqual(['menu.txt', 'notes.txt', 'private.txt']);
  expect(await find(open, 'intern1')).toEqual(['2020.txt', 'menu.txt', 'notes.txt', 'notice.txt']);
  const below = await serveIntranet({}, settingsFor(`${SHARE}${name}/hr/old/`));
  expect([await find(below, 'eng1'), await find(below, 'hr1')]).toEqual([[], ['2020.txt']]);

  const download = async () =>
    (await open.get('/file', { url: `${SHARE}${name}/all/team/notes.txt` }, as('eng1'))).status;
  expect(await download()).toBe(200);
  chmodSync(join(onDisk, 'all/team'), 0o700);
  expect(await download()).toBe(404);
});
