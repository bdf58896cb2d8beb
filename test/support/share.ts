import { execFile, execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { packageFile } from '../../src/core/package.js';
import { lookUpAccount } from '../../src/http/access/accounts.js';
import { openSearcher } from '../../src/search/searcher.js';
import {
  changeDomain,
  domainFile,
  groupDn,
  LDAP,
  newGroup,
  newUser,
  PASSWORD,
  uniqueName,
  userDn,
} from './domain.js';
import { makeConfig } from './folders.js';

const SAMBA_CONFIG = domainFile('etc/smb.conf');

export const SmbOptions = { UserName: 'reader', UserPassword: PASSWORD, Domain: 'CORP' };
/** The domain's own ten files, without the folders that tests make beside them. */
export const WHOLE_SHARE = {
  SmbPrefix: 'smb://127.0.0.1/docs/',
  SmbOptions,
  Access: 'Everyone',
  Exclude: '/test-*',
};

export const READ = '0x1200a9';

export function sidOf(name: string): string {
  return execFileSync('wbinfo', ['--name-to-sid', `CORP\\${name}`], { encoding: 'utf8' }).split(' ')[0];
}

/** See `set-acls.py`. */
export function writeToShare(items: object[]): void {
  const args = [packageFile('test/support/set-acls.py'), SAMBA_CONFIG, PASSWORD];
  execFileSync('/usr/bin/python3', args, { input: JSON.stringify(items) });
}

/** A new folder in the share, with these files. Like the share, it is open to the group staff. */
export function shareFolder(files: Record<string, string> = {}) {
  const name = uniqueName('test-');
  const onDisk = domainFile(`share/${name}`);
  onTestFinished(() => rmSync(onDisk, { recursive: true, force: true }));
  const subfolders = new Set(Object.keys(files).flatMap((path) => path.match(/^[^/]+(?=\/)/) ?? []));
  writeToShare([
    { path: name },
    ...[...subfolders].map((folder) => ({ path: `${name}/${folder}` })),
    ...Object.entries(files).map(([path, text]) => ({ path: `${name}/${path}`, text })),
  ]);
  return { name, onDisk, prefix: `smb://127.0.0.1/docs/${name}/` };
}

/** The server's own answer: those of these files that this user can download with an ordinary client. */
export async function readableBy(user: string, paths: readonly string[], share = 'docs'): Promise<string[]> {
  const args = [`//127.0.0.1/${share}`, '-s', SAMBA_CONFIG, '-U', `CORP/${user}%${PASSWORD}`];
  const running = promisify(execFile)('smbclient', args, { maxBuffer: 2 ** 26 });
  running.child.stdin.end(paths.map((path) => `get ${path} /dev/null\n`).join(''));
  const { stdout, stderr } = await running.catch((error) => error);
  const named = (pattern) =>
    Array.from((stdout + stderr).matchAll(pattern), ([, path]) => path.replaceAll('\\', '/'));
  const read = named(/getting file \\(\S+)/g);
  expect(read.length + named(/ACCESS_DENIED opening remote file \\(\S+)/g).length).toBe(paths.length);
  return read.sort();
}

export function seededRandom(seed: number) {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/** Read, Full control, Modify, Write, and single rights: the data, attributes, extended ones, the DACL, waiting. */
const ALLOWED_MASKS = [
  READ,
  READ,
  READ,
  '0x120089',
  '0x1f01ff',
  '0x1301bf',
  '0x120116',
  '0x1',
  '0x100089',
  '0x20089',
  '0x120009',
  '0x120081',
];
const DENIED_MASKS = [
  '0x1',
  '0x1',
  READ,
  '0x1f01ff',
  '0x116',
  '0x120116',
  '0x80',
  '0x8',
  '0x20000',
  '0x100000',
  '0x10000',
];
const FOLDER_FLAGS = ['OICI', 'OICI', 'OICI', 'OI', 'CI', '', 'OICIIO', 'OICINP', 'OIIO'];
/** Everyone, Authenticated Users, Domain Users, Users, Network, Creator Owner, Owner Rights, Interactive. */
const WELL_KNOWN = ['WD', 'AU', 'DU', 'BU', 'NU', 'CO', 'S-1-3-4', 'IU'];

export function makeAccounts(userCount: number, { below }) {
  const stem = uniqueName('r');
  const users = Array.from({ length: userCount }, (_, number) => `${stem}u${number}`);
  const groups = Array.from({ length: Math.ceil(userCount / 2) }, (_, number) => `${stem}g${number}`);
  const someOf = (names, oneIn) => names.filter(() => below(oneIn) === 0);
  changeDomain(
    ...users.map(newUser),
    ...groups.map((name, number) =>
      newGroup(name, [...someOf(users, 5).map(userDn), ...someOf(groups.slice(0, number), 4).map(groupDn)]),
    ),
  );
  return { users, userSids: users.map(sidOf), groupSids: groups.map(sidOf) };
}

/** Fills a folder with files under seeded random ACLs, and expects each user to find just what Samba lets them read. */
export async function compareWithSamba({ seed, fileCount, userCount }) {
  const random = seededRandom(seed);
  const { below, pick } = random;
  const { users, userSids, groupSids } = makeAccounts(userCount, random);
  const crawlers = sidOf('crawlers');

  function randomAcl(isFolder: boolean) {
    const aces = Array.from({ length: 1 + below(5) }, () => {
      const [type, masks] = below(3) === 0 ? ['D', DENIED_MASKS] : ['A', ALLOWED_MASKS];
      const flags = isFolder ? pick(FOLDER_FLAGS) : pick(['', '', '', '', 'IO']);
      return `(${type};${flags};${pick(masks)};;;${pick(pick([userSids, groupSids, groupSids, WELL_KNOWN]))})`;
    });
    const flags = isFolder ? 'OICI' : '';
    const first = `(A;${flags};0x1f01ff;;;DA)(A;${flags};${READ};;;${crawlers})`;
    return {
      aces: first + aces.join(''),
      isProtected: below(4) === 0,
      owner: below(3) === 0 ? pick(userSids) : undefined,
    };
  }

  const { name, prefix } = shareFolder();
  const folders = [{ path: name }];
  while (folders.length < fileCount / 15) {
    folders.push({ path: `${pick(folders).path}/d${folders.length}`, ...(below(4) > 0 && randomAcl(true)) });
  }
  const files = Array.from({ length: fileCount }, (_, number) => ({
    path: `${pick(folders).path}/f${number}.txt`,
    text: `Budget number ${number}`,
    ...(below(2) === 0 && randomAcl(false)),
  }));
  writeToShare([...folders.slice(1), ...files]);

  const IndexedArea = { SmbPrefix: prefix, SmbOptions, Access: 'Everyone' };
  const config = await makeConfig({ IndexedArea, Server: { Ldap: LDAP } });
  await runIndex(config, {});
  const searcher = await openSearcher(config);
  onTestFinished(() => searcher.close());
  expect((await searcher.search({ text: 'budget' }, 'all')).total).toBe(fileCount);

  let readCount = 0;
  for (const user of users) {
    const caller = await lookUpAccount(config, user);
    const expected = await readableBy(
      user,
      files.map(({ path }) => path),
    );
    const found = [];
    for (const { path } of files) {
      if (await searcher.findIndexed(`smb://127.0.0.1/docs/${path}`, caller)) found.push(path);
    }
    expect(found.sort(), user).toEqual(expected);
    expect((await searcher.search({ text: 'budget' }, caller)).total, user).toBe(expected.length);
    readCount += expected.length;
  }
  // Else the comparison would say little.
  expect(readCount / (fileCount * userCount)).toBeGreaterThan(0.1);
  expect(readCount / (fileCount * userCount)).toBeLessThan(0.9);
}
