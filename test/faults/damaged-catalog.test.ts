import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { checkIndex } from '../../indexers/upkeep/check.js';
import { openCatalog } from '../../src/catalog/catalog.js';
import { messageOf } from '../../src/core/errors.js';
import { runCli } from '../support/cli.js';
import { tempFolder } from '../support/folders.js';
import { withFlippedBit } from '../support/forgery.js';
import { seededNumbers } from '../support/kill-moments.js';
import { answersOf, Ordeal } from '../support/ordeal.js';
import { sabotageIndexer } from './support/saboteur.js';

const HOUR = { timeout: 3_600_000 };
const FLIPS = 1000;
const CUTS = 20;
/** A repair takes a whole run, so it is tried for each new kind of outcome and for a sample of the rest. */
const DAMAGES_PER_REPAIR = 50;

/** Every value of every table. */
function contentsOf(indexDir: string) {
  const catalog = openCatalog(indexDir);
  try {
    const tables = catalog.prepare<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'");
    return tables.all().map(({ name }) => catalog.prepare(`SELECT * FROM ${name} NOT INDEXED`).all());
  } finally {
    catalog.close();
  }
}

test(
  'damage to the catalog changes no answer, is found unless it is harmless, and is repaired',
  HOUR,
  async () => {
    const below = seededNumbers();
    const ordeal = await Ordeal.create();
    await ordeal.startIndexer().ended;
    const bytes = readFileSync(join(ordeal.config.indexDir, 'catalog.sqlite'));
    const original = tempFolder();
    cpSync(ordeal.config.indexDir, original, { recursive: true });
    const right = await answersOf(ordeal.config);
    const contents = contentsOf(ordeal.config.indexDir);
    // Most of so small a database is unused, and zero.
    const used = [...bytes.keys()].filter((offset) => bytes[offset] !== 0);

    const outcomes = new Map<string, number>();
    for (let number = 0; number < FLIPS + CUTS; number++) {
      const offset = used[below(used.length)];
      const config = { ...ordeal.config, indexDir: tempFolder() };
      const file = join(config.indexDir, 'catalog.sqlite');
      cpSync(original, config.indexDir, { recursive: true });
      writeFileSync(
        file,
        number < FLIPS ? withFlippedBit(bytes, offset, below(8)) : bytes.subarray(0, offset),
      );

      const story = `damage ${number} at byte ${offset}`;
      const outcomeOf = async (attempt: () => unknown) => {
        try {
          await attempt();
          return 'passes';
        } catch (error) {
          expect.soft(messageOf(error), story).toContain(file);
          return `${error.code}: ${/is damaged: ([a-z* ]*)/.exec(messageOf(error))?.[1].trim()}`;
        }
      };
      const search = await outcomeOf(async () => expect.soft(await answersOf(config), story).toEqual(right));
      const check = await outcomeOf(() => checkIndex(config));
      if (search !== 'passes') expect.soft(check, story).not.toBe('passes');
      // What passes may only have hit bytes that nothing reads, such as those of a deleted row.
      if (check === 'passes') expect.soft(contentsOf(config.indexDir), story).toEqual(contents);

      const outcome = `search ${search}; check ${check}`;
      outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
      // The mark of our files and their version lie in the header too. What may not be ours is left alone.
      const mayBeOurs = !/foreign-index|newer-index/.test(outcome);
      if (mayBeOurs && (outcomes.get(outcome) === 1 || number % DAMAGES_PER_REPAIR === 0)) {
        const report = await runIndex(config, { full: true }).catch(messageOf);
        expect.soft(report, story).toMatchObject({ complete: true });
        expect.soft(await answersOf(config).catch(messageOf), story).toEqual(right);
        expect.soft(await outcomeOf(() => checkIndex(config)), story).toBe('passes');
      }
      rmSync(config.indexDir, { recursive: true });
    }
    console.log(outcomes);
  },
);

test.each([
  ['fails', 'EIO'],
  ['is killed', undefined],
] as const)(
  'a repair that %s while it sets the catalog aside loses no file, and can be run again',
  HOUR,
  async (_, error) => {
    const ordeal = await Ordeal.create();
    const { indexDir } = ordeal.config;
    const file = join(indexDir, 'catalog.sqlite');
    const renamed: string[] = [];
    for (let call = 1; ; call++) {
      ordeal.removeIndex();
      await ordeal.startIndexer().ended;
      const bytes = readFileSync(file);
      // Each place that holds the address, since some lie in rows that were deleted.
      const places = [...bytes.toString('latin1').matchAll(new RegExp(ordeal.editions.site.origin, 'g'))];
      const damaged = places.reduce((flipped, { index }) => withFlippedBit(flipped, index), bytes);
      writeFileSync(file, damaged);

      const plan = { target: 'committing rename', call, error } as const;
      const { status, stderr, struck } = await sabotageIndexer(ordeal, plan, ['--full']);
      if (!struck) break;
      renamed.push(basename(struck.path));
      expect(status).toBe(error ? 1 : null);
      if (error) expect(stderr).toMatch(new RegExp(`^yserver: .*i/o error.*${file}.*\\n$`));
      expect(await runCli(['check', '--config', ordeal.config.file])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(`${file} is damaged`),
      });

      expect(await ordeal.startIndexer(['--full']).ended).toMatchObject({ status: 0 });
      const aside = readdirSync(indexDir).filter((name) => name.includes('.damaged-'));
      expect(aside.map((name) => readFileSync(join(indexDir, name)))).toContainEqual(damaged);
      for (const name of aside) rmSync(join(indexDir, name));
      await ordeal.expectRecovery();
    }
    expect(renamed).toEqual(['catalog.sqlite-shm', 'catalog.sqlite-wal', 'catalog.sqlite']);
  },
);
