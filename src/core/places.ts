import type { Place } from './document.js';

/** Such as `[attachment plan.pdf, page 3]`. */
export function describePlaces(places: readonly Place[]): string {
  return `[${places.map(({ kind, name }) => `${kind} ${name}`).join(', ')}]`;
}
