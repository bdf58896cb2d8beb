import { expect, test } from 'vitest';
import { runJson } from '../support/cli.js';
import { newEngine } from './support/engine-settings.js';
import { machine } from './support/project.js';

test('check tries the cluster', async () => {
  const { cwd } = machine({ IndexedArea: { FilePrefix: '.' }, Engine: newEngine() });
  expect((await runJson(['check'], { cwd })).connections).toEqual([
    { name: 'Engine.OpenSearch', works: true, message: expect.stringContaining('has no index') },
  ]);
});
