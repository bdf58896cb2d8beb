/** A query in OpenSearch's JSON language. Field names come from our code; users' text is only ever a value. */
export type Clause = Readonly<Record<string, unknown>>;

const MATCH_ALL: Clause = { match_all: {} };
export const MATCH_NONE: Clause = { match_none: {} };

export function allOf(filter: readonly Clause[], excluded: readonly Clause[] = []): Clause {
  if (excluded.length === 0 && filter.length <= 1) return filter[0] ?? MATCH_ALL;
  return { bool: { filter, must_not: excluded } };
}

/** The scores of the clauses that match add up. */
export function anyOf(should: readonly Clause[]): Clause {
  return should.length <= 1 ? (should[0] ?? MATCH_NONE) : { bool: { should } };
}

export function term(field: string, value: string): Clause {
  return { term: { [field]: value } };
}

export function terms(field: string, values: readonly (string | number)[]): Clause {
  return { terms: { [field]: values } };
}

export function prefix(field: string, value: string): Clause {
  return { prefix: { [field]: value } };
}

export function exists(field: string): Clause {
  return { exists: { field } };
}
