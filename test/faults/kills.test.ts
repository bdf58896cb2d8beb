import { expect, test } from 'vitest';
import {
  afterRequests,
  afterSegmentChanges,
  afterTime,
  killAt,
  seededNumbers,
} from '../support/kill-moments.js';
import { Ordeal } from '../support/ordeal.js';
import { NO_SABOTAGE, type Phase, sabotageIndexer } from './support/saboteur.js';

const HOUR = { timeout: 3_600_000 };
/** `any` is a moment by the clock, and `tidying` is the removal of old segments. */
const KILLS = { crawling: 30, flushing: 30, committing: 40, linking: 20, merging: 30, tidying: 10, any: 20 };
const KILLS_IN_FIRST_RUNS = 20;
const INTERRUPTIONS = 20;

const below = seededNumbers();

/** Runs the indexer unharmed, to learn how far a run goes. */
async function rehearse(ordeal: Ordeal) {
  ordeal.editions.site.requests.length = 0;
  const start = performance.now();
  const { status, calls } = await sabotageIndexer(ordeal, NO_SABOTAGE);
  expect(status).toBe(0);
  return {
    milliseconds: Math.round(performance.now() - start),
    requests: ordeal.editions.site.requests.length,
    callsIn: (phase: Phase) => calls.filter((call) => call.phase === phase).length,
  };
}

test.each(Object.entries(KILLS))(
  'an update is killed while serve answers: %s',
  HOUR,
  async (phase, wanted) => {
    const ordeal = await Ordeal.create();
    await ordeal.expectRecovery();
    await ordeal.serveAndQuery();
    ordeal.changeSources();
    const rehearsal = await rehearse(ordeal);

    const kill = async (args: string[]) => {
      if (phase === 'any') return killAt(afterTime(below(rehearsal.milliseconds)), ordeal, args);
      if (phase === 'crawling') return killAt(afterRequests(1 + below(rehearsal.requests)), ordeal, args);
      const plan = { target: phase as Phase, call: 1 + below(rehearsal.callsIn(phase as Phase)) };
      return (await sabotageIndexer(ordeal, plan, args)).status === null;
    };
    // A run that ends before its moment does not count.
    for (let kills = 0, runs = 0; kills < wanted; runs++) {
      expect(runs, 'runs that reach this phase are too rare').toBeLessThan(4 * wanted);
      ordeal.changeSources();
      if (await kill(below(8) === 0 && phase !== 'merging' ? ['--full'] : [])) kills++;
      await ordeal.expectWholeCommit();
      await ordeal.expectRecovery();
    }
    console.log(`${phase}: ${wanted} kills survived, ${ordeal.answeredQueries} queries answered`);
  },
);

test('Ctrl-C at any moment ends a run in good order', HOUR, async () => {
  const ordeal = await Ordeal.create();
  await ordeal.expectRecovery();
  for (let stops = 0; stops < INTERRUPTIONS; ) {
    ordeal.changeSources();
    const ended = new AbortController();
    const moment = stops % 4 === 0 ? afterRequests(1 + below(15)) : afterSegmentChanges(1 + below(16));
    const indexer = ordeal.startIndexer();
    moment(ordeal, ended.signal).then(
      () => indexer.stop('SIGINT'),
      () => {},
    );
    const { status, stderr } = await indexer.ended;
    ended.abort();
    // A signal that comes when the run is over ends the process as it does any other.
    expect([null, 'SIGINT'], stderr).toContain(indexer.child.signalCode);
    if (status === 1) {
      expect(stderr).toContain('Interrupted');
      stops++;
    }
    await ordeal.expectWholeCommit();
    ordeal.expectNoStrayFiles();
    await ordeal.expectRecovery();
  }
});

test('the first run may be killed, with no other process to keep the catalog open', HOUR, async () => {
  const ordeal = await Ordeal.create();
  const rehearsal = await rehearse(ordeal);
  for (let kills = 0; kills < KILLS_IN_FIRST_RUNS; ) {
    ordeal.removeIndex();
    const call = 1 + below(rehearsal.callsIn('committing'));
    if ((await sabotageIndexer(ordeal, { target: 'committing', call })).status === null) kills++;
    await ordeal.expectWholeCommit();
    await ordeal.expectRecovery();
  }
  console.log(`first runs: ${KILLS_IN_FIRST_RUNS} kills survived`);
});
