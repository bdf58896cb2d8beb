import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openModel } from '../../src/semantic/open-model.js';
import { html, SHARE } from '../http/intranet.js';
import { runCli, runJson } from '../support/cli.js';
import { tempFolder, writeConfig } from '../support/folders.js';

// These download real models from huggingface.co, and need onnxruntime-node.

const PAGES = {
  'share/expenses.html': html(
    'Expense reimbursement',
    '<p>Keep your receipts. Travel costs are paid back within five days.',
  ),
  'share/pay.html': html('Заработная плата', '<p>Выплачивается дважды в месяц на банковскую карту.'),
  'share/fire.html': html('Пожарная безопасность', '<p>При сигнале тревоги покиньте здание по лестнице.'),
  'share/printer.html': html('Printers', '<p>The colour printer is on the second floor.'),
};

function cosine(first: Float32Array, second: Float32Array): number {
  const dot = first.reduce((sum, value, at) => sum + value * second[at], 0);
  return dot / Math.hypot(...first) / Math.hypot(...second);
}

async function find(cwd: string, query: string): Promise<string[]> {
  const { results } = await runJson(['search', query], { cwd });
  return results.map(({ url }) => url.split('/').at(-1));
}

test('the default model finds across languages, and works from a folder with no network', async () => {
  const home = tempFolder();
  const cwd = tempFolder(PAGES);
  writeConfig(cwd, { IndexedArea: SHARE, Semantic: true });
  expect(await runCli(['index'], { cwd, env: { HOME: home, XDG_CACHE_HOME: home } })).toMatchObject({
    status: 0,
  });
  expect(readdirSync(home), 'no trace of telemetry').toEqual([]);
  expect((await find(cwd, 'возмещение расходов'))[0]).toBe('expenses.html');
  for (const query of ['зарплата', 'Зарплата']) expect((await find(cwd, query))[0]).toBe('pay.html');
  expect(await find(cwd, 'fire alarm')).toEqual(['fire.html']);
  for (const query of ['рецепт борща', 'penguin migration', 'qwxzzy plugh'])
    expect(await find(cwd, query)).toEqual([]);

  const models = join(cwd, 'workindex/semantic/models');
  const offline = tempFolder(PAGES);
  writeConfig(offline, { IndexedArea: SHARE, Semantic: { Model: join(models, readdirSync(models)[0]) } });
  expect(await runCli(['index'], { cwd: offline })).toMatchObject({ status: 0 });
  expect(await find(offline, 'fire alarm')).toEqual(['fire.html']);
});

test('a model of the E5 family, whose cosines are all high, also tells near from unrelated', async () => {
  const cwd = tempFolder(PAGES);
  writeConfig(cwd, { IndexedArea: SHARE, Semantic: { Model: 'intfloat/e5-small-v2' } });
  expect(await runCli(['index'], { cwd })).toMatchObject({ status: 0 });
  expect(await find(cwd, 'refund spending')).toEqual(['expenses.html']);
  expect(await find(cwd, 'penguin migration')).toEqual([]);
});

test('the encoder of the default model gives the cosines that its publisher states', async () => {
  const model = await openModel({}, { indexDir: tempFolder(), threads: 1 });
  onTestFinished(() => model.close());
  const [mountain, capital, berlin] = await model.embed(
    [
      'What is the tallest mountain in Japan?',
      'ドイツの首都はどこですか？',
      'Berlin ist die Hauptstadt und ein Land der Bundesrepublik Deutschland. Die Stadt ist mit rund 3,7 Millionen Einwohnern die bevölkerungsreichste Kommune Deutschlands.',
    ],
    'passage',
  );
  expect(Math.abs(cosine(mountain, berlin) - 0.7213)).toBeLessThan(0.01);
  expect(Math.abs(cosine(capital, berlin) - 0.9112)).toBeLessThan(0.01);
});

test('the encoder that is built from weights agrees with an independent ONNX export', async () => {
  const indexDir = tempFolder();
  const texts = ['Annual leave', 'Travel costs are paid back within five days. '.repeat(60)];
  async function embedWith(model: string) {
    const opened = await openModel({ model }, { indexDir, threads: 1 });
    onTestFinished(() => opened.close());
    return opened.embed(texts, 'passage');
  }
  const built = await embedWith('sentence-transformers/all-MiniLM-L6-v2');
  const exported = await embedWith('Xenova/all-MiniLM-L6-v2');
  for (const [index, vector] of built.entries()) {
    expect(cosine(vector, exported[index])).toBeGreaterThan(0.98);
  }
});
