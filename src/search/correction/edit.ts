import type { Span } from '../../core/document.js';

/** A change to the text of a query. */
export interface Edit {
  readonly span: Span;
  readonly replacement: string;
  /**
   * `sure`: make it whatever the query then finds. `likely`: make it if the query then finds something.
   * `doubtful`: what was typed may well be meant, so only offer it.
   */
  readonly confidence: 'sure' | 'likely' | 'doubtful';
  /** It only adds a space, which the typed word's variants have already searched for. */
  readonly isSplit?: boolean;
}

/** The edits must not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  const lastFirst = edits.toSorted((a, b) => b.span[0] - a.span[0]);
  return lastFirst.reduce(
    (edited, { span: [start, end], replacement }) => edited.slice(0, start) + replacement + edited.slice(end),
    text,
  );
}

/** The lengths of what two words share at their start and, in the rest, at their end. */
export function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  while (head < shorter && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return { head, tail };
}

/** Writes the corrected form as the person would have, keeping their capitals and their ё. */
export function respell(typed: string, typedForm: string, corrected: string): string {
  if (typed === typed.toUpperCase()) return corrected.toUpperCase();
  if (typed.length !== typedForm.length) return corrected;
  const { head, tail } = sharedEnds(typedForm, corrected);
  const middle = corrected.slice(head, corrected.length - tail);
  const keepsYo = typed.slice(head, typed.length - tail).includes('ё');
  const word =
    typed.slice(0, head) + (keepsYo ? middle.replace('е', 'ё') : middle) + typed.slice(typed.length - tail);
  const isCapitalized = head === 0 && typed[0] !== typed[0].toLowerCase();
  return isCapitalized ? word[0].toUpperCase() + word.slice(1).toLowerCase() : word;
}
