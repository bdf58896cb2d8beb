/** A slice of a string keeps all of that string alive. This gives a copy that does not. */
export function detach(slice: string): string {
  return ` ${slice}`.slice(1);
}
