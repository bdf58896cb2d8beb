import { cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GUEST } from '../../src/core/acl.js';
import { runIndex } from '../../src/index.js';
import { SHARE, serveIntranet } from '../http/intranet.js';
import { indexShare, namesFound, OLGA, testClosedText } from '../support/closed-text.js';

testClosedText(() => ({}));

test('a share publishes again once its closed folder is back, or has been restored from a copy', async () => {
  const { config, at } = await indexShare({});
  renameSync(at('dept/hr'), at('dept/people'));
  writeFileSync(at('new.txt'), 'memo of today');
  await runIndex(config);

  cpSync(at('dept/people'), at('dept/hr'), { recursive: true });
  rmSync(at('dept/people'), { recursive: true });
  expect((await runIndex(config)).complete).toBe(true);
  expect(await namesFound(config, GUEST)).toEqual(['new.txt', 'open.txt']);
  expect(await namesFound(config, OLGA)).toEqual(['new.txt', 'open.txt', 'pay.html']);
});

test('a closed folder that has been made anew waits for a confirmation', async () => {
  const { config, at } = await indexShare({});
  renameSync(at('dept/hr'), at('../outside'));
  mkdirSync(at('dept/hr'));
  writeFileSync(at('new.txt'), 'memo of today');
  expect((await runIndex(config)).areas[0].problems[0]).toContain('--confirm-removal');
  expect(await namesFound(config, GUEST)).toEqual(['open.txt']);
  await runIndex(config, { confirmRemoval: true });
  expect(await namesFound(config, GUEST)).toEqual(['new.txt', 'open.txt']);
});

test('a closed folder is known wherever it is moved, and /file sends none of its files under an open name', async () => {
  const site = await serveIntranet(
    {
      'share/pub/a.txt': 'memo for all',
      'share/b.txt': 'memo b',
      'share/hr/a.txt': 'memo on pay',
      'board/c.txt': 'memo c',
    },
    { IndexedArea: [SHARE, { FilePrefix: 'share/hr', Access: 'hr' }, { FilePrefix: 'board', Access: 'hr' }] },
  );
  const move = (from, to) => renameSync(join(site.folder, from), join(site.folder, to));
  move('board', 'share/board');
  await runIndex(site.config);
  expect(await namesFound(site.config, GUEST)).toEqual(['a.txt', 'b.txt']);

  move('share/pub', 'share/old');
  move('share/hr', 'share/pub');
  expect((await site.get('/file', { url: site.fileUrl('share/pub/a.txt') })).status).toBe(404);
  expect((await site.get('/file', { url: site.fileUrl('share/b.txt') })).text).toBe('memo b');
});
