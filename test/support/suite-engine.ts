/** The `Engine` section of each new `TestIndex` that names none. A suite sets it to repeat tests on another engine. */
export const suiteEngine: { make?: () => object } = {};
