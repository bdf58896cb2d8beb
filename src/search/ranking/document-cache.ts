/**
 * Keeps what ranking derives from a document alone, for all searches of one commit. The same documents come
 * up again and again, and reading one costs more than scoring it. A value is only ever looked up by a
 * candidate, so no caller meets that of a hidden document.
 */
import { LRUCache } from 'lru-cache';
import type { Candidate, EngineStatus } from '../../engine/engine.js';
import type { View } from '../view.js';

/** Gives undefined for a document that has gone. */
type Load<Value> = (candidates: readonly Candidate[], view: View) => Promise<(Value | undefined)[]>;

export class DocumentCache<Value extends object> {
  private readonly byCommit = new WeakMap<EngineStatus, LRUCache<Candidate['key'], Value>>();

  constructor(
    private readonly maxDocuments: number,
    private readonly load: Load<Value>,
  ) {}

  async of(candidates: readonly Candidate[], view: View): Promise<(Value | undefined)[]> {
    const known = this.knownIn(view.searcher.status);
    const values = candidates.map(({ key }) => known.get(key));
    if (!values.includes(undefined)) return values;
    const unknown = candidates.filter((_, index) => !values[index]);
    const loaded = await this.load(unknown, view);
    for (const [index, { key }] of unknown.entries()) known.set(key, loaded[index]);
    let next = 0;
    return values.map((value) => value ?? loaded[next++]);
  }

  private knownIn(commit: EngineStatus): LRUCache<Candidate['key'], Value> {
    let known = this.byCommit.get(commit);
    if (!known) {
      known = new LRUCache({ max: this.maxDocuments });
      this.byCommit.set(commit, known);
    }
    return known;
  }
}
