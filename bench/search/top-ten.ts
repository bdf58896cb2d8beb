import type { Engine } from '../../src/engine/engine.js';
import type { Principal } from '../../src/engine/principal.js';
import type { Query } from '../../src/query/tree.js';

const TOP = 10;

/** The first pass of `/search`: the best ten with their stored fields, an exact total and facets, copies folded. */
export async function topTen(engine: Engine, principal: Principal, query: Query): Promise<void> {
  const searcher = await engine.acquire(principal);
  const wanted = { order: 'relevance', limit: TOP, withFacets: true, foldsCopies: true } as const;
  const { candidates } = await searcher.retrieve({ ...wanted, query });
  await searcher.read(candidates, [], (document) => document.summary());
  searcher.release();
}
