import { expect, test } from 'vitest';
import { startCli } from '../support/cli.js';
import { copyOldIndex } from '../support/old-index.js';
import { type Sabotage, sabotage } from './support/saboteur.js';

const HOUR = { timeout: 3_600_000 };
/** A migration writes its segments on the main thread, which the saboteur calls linking. */
const TARGETS: Sabotage['target'][] = ['linking', 'tidying', 'committing'];
const FAULTS = TARGETS.flatMap((target) => [
  { target, fault: 'a kill', error: undefined },
  { target, fault: 'a full disk', error: 'ENOSPC' as const },
]);

test.each(FAULTS)('a migration survives $fault at any call: $target', HOUR, async ({ target, error }) => {
  let call = 1;
  for (; ; call++) {
    const { cwd, indexDir, expectWhole } = await copyOldIndex();
    const start = (env) => startCli(['search', 'soup'], { cwd, env });
    const { struck, status, stdout, stderr } = await sabotage(indexDir, { target, call, error }, start);
    if (status === 0) expect(stdout).toContain('Canteen');
    else if (error) expect(stderr).toContain(indexDir);
    await expectWhole();
    if (!struck) break;
  }
  console.log(`${target}: ${call - 1} faults injected`);
  expect(call).toBeGreaterThan(3);
});
