/**
 * The lists that an administrator keeps beside the index: what is hidden, and the curations. Each is a log
 * of changes apart from the index's commits, so it needs no lock and no run can undo it. A list that cannot
 * be read is an error: a server then answers nothing, rather than too much.
 *
 * @example
 * const list = await openList(HIDDEN, config);
 * await list.append([{ url: 'https://wiki.example.test/leak', since: new Date().toISOString() }]);
 */

export interface ListKind<Entry extends object> {
  /** Of its file, and the ending of the name of its index in OpenSearch. */
  readonly name: string;
  /** What it lists, for messages. */
  readonly subject: string;
  /** An entry replaces an earlier one with the same key. */
  keyOf(entry: Entry): string;
}

export type ListChange<Entry> = Entry | { readonly undo: string };

export interface StoredList<Entry> {
  /** At most a second old. It gives the same array for as long as nothing changes. */
  read(): Promise<readonly Entry[]>;
  /** Resolves once the changes are durable. Any number of processes may append at once. */
  append(changes: readonly ListChange<Entry>[]): Promise<void>;
  close(): Promise<void>;
}

/** What is left after these changes, the oldest first. */
export function entriesOf<Entry extends object>(
  kind: ListKind<Entry>,
  changes: readonly ListChange<Entry>[],
): readonly Entry[] {
  const entries = new Map<string, Entry>();
  for (const change of changes) {
    if ('undo' in change) entries.delete(change.undo);
    else entries.set(kind.keyOf(change), change);
  }
  return [...entries.values()];
}
