import type { Location } from '../config.js';

export interface ConfigDirective {
  readonly name: string;
  readonly value: string;
  readonly location: Location;
}

/** A `<Section>` of a native config, or the file itself. Names match in any letter case. */
export interface Section {
  readonly name: string;
  readonly location: Location;
  readonly attributes: ConfigDirective[];
  readonly directives: ConfigDirective[];
  readonly sections: Section[];
}

export function emptySection(name: string, location: Location): Section {
  return { name, location, attributes: [], directives: [], sections: [] };
}

export function isNamed(item: { readonly name: string }, name: string): boolean {
  return item.name.toLowerCase() === name.toLowerCase();
}

/** The items of a list, which blanks and commas separate. */
export function itemsOf(directive: ConfigDirective | undefined): string[] {
  return directive?.value.split(/[\s,]+/).filter(Boolean) ?? [];
}
