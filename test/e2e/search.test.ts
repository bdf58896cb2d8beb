import { beforeAll, expect, test } from 'vitest';
import { runCli, runJson } from '../support/cli.js';
import { tempFolder, writeConfig } from '../support/folders.js';

let cwd;
beforeAll(async () => {
  cwd = tempFolder({
    'share/Отпуск.txt': 'Заявление на отпуск подают за две недели.',
    'share/Пропуск.txt': 'Заявление на пропуск подают охране.',
  });
  writeConfig(cwd, {
    IndexedArea: { FilePrefix: 'share', DisplayPrefix: '\\\\server\\share', Access: ['staff'] },
  });
  await runJson(['index'], { cwd });
});

test('search prints the correction, addresses, snippets and missing words, from every area', async () => {
  const { status, stdout } = await runCli(['search', 'заявление', 'jngecr'], { cwd });
  expect(status).toBe(0);
  expect(stdout).toContain('Showing results for: заявление отпуск\n2 documents found, including');
  expect(stdout).toContain(
    '    \\\\server\\share\\Отпуск.txt\n    Заявление на отпуск подают за две недели.\n',
  );
  expect(stdout).toContain('Missing: отпуск');
});

test('--no-correct searches for what was typed', async () => {
  expect(await runJson(['search', 'jngecr', '--no-correct'], { cwd })).toMatchObject({
    total: 0,
    correction: null,
  });
});

test('--json prints the body of /search, page by page', async () => {
  const body = await runJson(['search', 'заявление', '--numdoc', '1', '--page', '1'], { cwd });
  expect(body).toMatchObject({
    total: 2,
    relaxed: false,
    correction: null,
    results: [{ snippets: [{ marks: [[0, 9]] }] }],
  });
});

test('finding nothing is no error, but a query past a limit is bad usage', async () => {
  expect(await runCli(['search', '\\'], { cwd })).toMatchObject({ status: 0, stdout: 'Nothing found.\n' });
  const { status, stderr } = await runCli(['search', 'a'.repeat(5000)], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('4096 characters')]);
});
