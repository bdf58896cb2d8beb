// Needs root, setfacl and setpriv. The ids have no accounts, so they go by their numbers and nothing is left behind.
import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../bench/support/random.js';
import { openSearcher, runIndex } from '../../src/index.js';
import { makeConfig, tempFolder } from '../support/folders.js';

const FILES = 2000;
const FOLDERS = 120;
const PAGE = 100;
const random = seededRandom(Number(process.env.FAULT_SEED ?? 1) * 1_000_003);
const pick = (items) => items[Math.floor(random() * items.length)];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const GROUPS = times(8, (index) => 3_200_000 + index);
const USERS = times(20, (index) => ({
  uid: 3_100_000 + index,
  gids: [...new Set(times(1 + (index % 4), () => pick(GROUPS)))],
}));

/** Most folders let people pass, or few files would be left to differ. */
function giveRandomRights(share: string, paths: string[], folders: Set<string>): void {
  const records = paths.map((path) => {
    const bits = () =>
      pick(
        folders.has(path)
          ? ['rwx', 'r-x', 'r-x', 'r-x', '--x', '--x', 'r--', '---']
          : ['rw-', 'r--', 'r--', '-w-', '---'],
      );
    const named = (kind, ids) =>
      [...new Set(times(pick([0, 0, 1, 3]), () => pick(ids)))].map((id) => `${kind}:${id}:${bits()}`);
    const extra = [
      ...named(
        'user',
        USERS.map(({ uid }) => uid),
      ),
      ...named('group', GROUPS),
    ];
    const entries = [
      `user::${bits()}`,
      `group::${bits()}`,
      `other::${bits()}`,
      ...extra,
      ...(extra.length > 0 ? [`mask::${bits()}`] : []),
    ];
    chownSync(join(share, path), pick(USERS).uid, pick(GROUPS));
    return `# file: ${path}\n${entries.join('\n')}\n`;
  });
  execFileSync('setfacl', ['--restore=-'], { cwd: share, input: records.join('\n') });
}

/** Opens each file as that user. */
function readableBy({ uid, gids }, share: string, files: string[]): string[] {
  const script = 'while read -r path; do if true 2>/dev/null <"$path"; then echo "$path"; fi; done';
  const identity = [`--reuid=${uid}`, `--regid=${gids[0]}`, `--groups=${gids}`];
  const output = execFileSync('setpriv', [...identity, 'bash', '-c', script], {
    cwd: share,
    input: `${files.join('\n')}\n`,
    encoding: 'utf8',
  });
  return output.split('\n').filter(Boolean).sort();
}

async function foundBy({ uid, gids }, searcher, share: string): Promise<string[]> {
  const caller = { name: `${uid}`, groups: gids.map(String) };
  const paths: string[] = [];
  for (let page = 0; paths.length === page * PAGE; page++) {
    const { results } = await searcher.search({ text: 'memo', numdoc: PAGE, page }, caller);
    paths.push(...results.map(({ url }) => url.slice(`file://${share}/`.length)));
  }
  return paths.sort();
}

test('each of 20 users finds exactly the files that the kernel lets them open, also after the rights change', async () => {
  const folders = ['.'];
  while (folders.length <= FOLDERS) folders.push(join(pick(folders.slice(0, 30)), `folder${folders.length}`));
  const files = times(FILES, (index) => join(folders[index % folders.length], `${index}.txt`));
  const share = tempFolder(Object.fromEntries(files.map((path, index) => [path, `memo number${index}`])));
  chmodSync(share, 0o755);
  const config = await makeConfig({ IndexedArea: { FilePrefix: share, Access: 'Everyone' } });
  const all = [...folders.slice(1), ...files];

  for (const [changed, counts] of [
    [all, { added: FILES }],
    [all.filter(() => random() < 0.3), { added: 0, updated: 0, unchanged: FILES }],
  ]) {
    giveRandomRights(share, changed, new Set(folders));
    expect(await runIndex(config)).toMatchObject({ ...counts, complete: true });
    const searcher = await openSearcher(config);
    for (const user of USERS) {
      const readable = readableBy(user, share, files);
      expect(readable.length).toBeGreaterThan(FILES / 20);
      expect(readable.length).toBeLessThan(FILES * 0.9);
      expect(await foundBy(user, searcher, share), `user ${user.uid}`).toEqual(readable);
    }
    await searcher.close();
  }
});
