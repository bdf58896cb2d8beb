import { mean } from '../support/report.js';

export interface TestDocument {
  /** The path of its file, below the collection's folder. */
  readonly name: string;
  readonly title: string;
  readonly text: string;
}

export interface JudgedQuery {
  readonly text: string;
  /** By document name. Higher is better, and a document that is left out is not relevant. */
  readonly grades: ReadonlyMap<string, number>;
}

/** Documents with queries and their right answers. */
export interface Collection {
  readonly name: string;
  readonly documents: readonly TestDocument[];
  readonly queries: readonly JudgedQuery[];
  /** If so, it flatters the ranking. */
  readonly hasChosenWeights?: boolean;
  /** The pages to index, if they exist already. Otherwise they are written from the documents. */
  readonly site?: { readonly folder: string; readonly exclude: readonly string[] };
}

/** The names of the best documents for each query. */
export type Rankings = readonly (readonly string[])[];

export const DEPTH = 10;

function discountedGain(grades: readonly number[]): number {
  return grades.slice(0, DEPTH).reduce((sum, grade, rank) => sum + grade / Math.log2(rank + 2), 0);
}

/** With linear gains, as trec_eval counts it. */
export function ndcg({ queries }: Collection, rankings: Rankings): number {
  return mean(
    queries.map(({ grades }, query) => {
      const ideal = discountedGain([...grades.values()].sort((a, b) => b - a));
      return discountedGain(rankings[query].map((name) => grades.get(name) ?? 0)) / ideal;
    }),
  );
}

/** The share of queries with a right answer anywhere in their ranking: the MRR of its best possible order. */
export function successRate({ queries }: Collection, rankings: Rankings): number {
  return mean(queries.map(({ grades }, query) => Number(rankings[query].some((name) => grades.has(name)))));
}

export function mrr({ queries }: Collection, rankings: Rankings): number {
  return mean(
    queries.map(({ grades }, query) => {
      const rank = rankings[query].slice(0, DEPTH).findIndex((name) => grades.has(name));
      return rank < 0 ? 0 : 1 / (rank + 1);
    }),
  );
}
