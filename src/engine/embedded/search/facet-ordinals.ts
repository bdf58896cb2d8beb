/**
 * Each segment numbers its own labels. This numbers the facets' values across the segments of one commit, as
 * Lucene's global ordinals do, so that a search counts in an array and compares no strings. A value gets its
 * ordinal when a search first meets it, so a commit costs nothing here.
 */
import { isFacetField, type Label } from '../../fields.js';

/** In a mapping, for a label that no search has met, and for one whose field is no facet. */
export const UNMET = 0;
export const NO_FACET = -1;

function isCounted(field: string): boolean {
  return field === 'area' || field === 'folder' || isFacetField(field);
}

export class FacetOrdinals {
  /** By ordinal. The first only keeps the place of `UNMET`. */
  readonly labels: Label[] = [['', '']];
  private readonly byFieldAndValue = new Map<string, Map<string, number>>();
  private readonly mappings = new WeakMap<readonly Label[], Int32Array>();

  /** For each of a dimension's labels, its ordinal. The caller fills in those that it meets. */
  mappingOf(labels: readonly Label[]): Int32Array {
    const mapping = this.mappings.get(labels) ?? new Int32Array(labels.length);
    this.mappings.set(labels, mapping);
    return mapping;
  }

  of(label: Label): number {
    const [field, value] = label;
    if (!isCounted(field)) return NO_FACET;
    const byValue = this.byFieldAndValue.get(field) ?? new Map<string, number>();
    this.byFieldAndValue.set(field, byValue);
    const ordinal = byValue.get(value) ?? this.labels.push(label) - 1;
    byValue.set(value, ordinal);
    return ordinal;
  }
}
