import { distance } from 'fastest-levenshtein';

/** A name that differs in a greater share of its letters is another word, and would mislead. */
const MAX_COST = 0.5;

/** The name that was most likely meant, if any is near. One that holds the typed text, or is held by it, comes first. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const wanted = typed.toLowerCase();
  const cost = (name: string) => {
    const known = name.toLowerCase();
    const edits = distance(wanted, known) / Math.max(wanted.length, known.length);
    return known.includes(wanted) || wanted.includes(known) ? edits / 2 : edits;
  };
  return names.filter((name) => cost(name) <= MAX_COST).sort((a, b) => cost(a) - cost(b))[0];
}

/** Ends a message about a name that is not among the known ones. */
export function hintFor(typed: string, names: readonly string[]): string {
  const meant = nearest(typed, names);
  return meant ? `the nearest is ${meant}` : `the known ones are ${names.join(', ')}`;
}
