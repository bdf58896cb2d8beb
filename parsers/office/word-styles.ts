/** The outline level that Word gives to ordinary text. */
const BODY_LEVEL = 9;
/** In a damaged file, styles may be based on one another in a circle. */
const LONGEST_INHERITANCE = 32;

export function isHeadingLevel(outlineLevel: number): boolean {
  return outlineLevel < BODY_LEVEL;
}

export function isHeadingStyleName(name: string): boolean {
  return /^(heading \d|заголовок \d|title)$/i.test(name);
}

/** The styles that hide text: by their own setting, or else by that of the nearest style they are based on. */
export function hiddenStyles<Id>(hiding: ReadonlyMap<Id, boolean>, bases: ReadonlyMap<Id, Id>): Set<Id> {
  function isHidden(style: Id): boolean {
    let id: Id | undefined = style;
    for (let steps = 0; id !== undefined && steps < LONGEST_INHERITANCE; steps++) {
      const own = hiding.get(id);
      if (own !== undefined) return own;
      id = bases.get(id);
    }
    return false;
  }
  return new Set(hiding.size === 0 ? [] : [...hiding.keys(), ...bases.keys()].filter(isHidden));
}
